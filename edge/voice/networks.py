"""Loading a network into ONNX Runtime, with small edits to the file as it was published."""

import ctypes
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

Edit = Callable[[Any], None]
_malloc_trim = getattr(ctypes.pythonapi, "malloc_trim", lambda _: 0)  # Only glibc has it.


def load(path: Path, *edits: Edit, threads: int = 1) -> Any:
    """It takes no CPU while it waits, and gives back the memory that a long input took."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    # Signed weights would overflow on x86 processors that have no instruction for them.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Given bytes, the session would keep a copy of them for as long as it lives.
    with os.fdopen(os.memfd_create(path.name), "wb") as edited:
        edited.write(_edited(path, edits))
        edited.flush()
        place = f"/proc/self/fd/{edited.fileno()}"
        session = onnxruntime.InferenceSession(place, options, ["CPUExecutionProvider"])
    _malloc_trim(0)  # Loading leaves holes in this thread's heap, which no other thread would use.
    return session


def _edited(path: Path, edits: tuple[Edit, ...]) -> bytes:
    model = onnx.load(path)
    for edit in edits:
        edit(model)
    return bytes(model.SerializeToString())


def signed_weights(model: Any) -> None:
    """Shifting the weights and their zero points alike gives the same result, twice as fast."""
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.UINT8:
            signed = (onnx.numpy_helper.to_array(tensor) ^ 0x80).view(np.int8)
            tensor.CopyFrom(onnx.numpy_helper.from_array(signed, tensor.name))
    del model.graph.value_info[:]  # It has the old types.


def moonshine_memory(model: Any) -> None:
    """Of the decoder's branch for a first step, only each layer's keys and values of the sound."""
    _take_branch(model, "else_branch")
    cached = re.findall(r"present\.(\d+)\.encoder\.(k|v)", str(model.graph.output))
    name = "/model/decoder/layers.{}/encoder_attn/{}_proj/MatMul_output_0"
    _keep(model, [name.format(*its) for its in cached])


def moonshine_step(model: Any) -> None:
    """The branch for later steps can take the first too. Each would keep its own weights."""
    _take_branch(model, "then_branch")
    makers = {node.output[0]: node for node in model.graph.node}
    # It would spend most of its time turning its vocabulary into floats.
    product = makers["logits"]
    product.op_type, product.domain = "DynamicQuantizeMatMul", "com.microsoft"
    product.input[1:] = makers[product.input[1]].input
    model.opset_import.add(domain="com.microsoft", version=1)
    _keep(model, [its.name for its in model.graph.output if ".encoder." not in its.name])


def piper_plan(model: Any) -> None:
    """From phonemes to a frame for each step of sound, and to how many steps each lasts."""
    (rounding,) = (node for node in model.graph.node if node.op_type == "Ceil")
    _keep(model, [_vocoder_of(model)[0].input[0], rounding.output[0]])


def piper_vocoder(model: Any) -> None:
    """From `frames` to sound. They are a picture one row high, for which x86 has faster kernels."""
    graph, nodes = model.graph, _vocoder_of(model)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in (node for node in nodes if node.op_type.startswith("Conv")):
        weights[node.input[1]].dims.insert(2, 1)
        for its in (its for its in node.attribute if its.ints):
            its.ints[:] = [0, its.ints[0], 0, its.ints[1]] if its.name == "pads" else [1, *its.ints]
    nodes[0].input[0], shape = "frames", (1, weights[nodes[0].input[1]].dims[1], 1, "steps")
    graph.input.append(onnx.helper.make_tensor_value_info("frames", onnx.TensorProto.FLOAT, shape))
    _keep(model, nodes[-1].output[:])


def _vocoder_of(model: Any) -> list[Any]:
    return [node for node in model.graph.node if node.name.startswith("/dec/")]


def _take_branch(model: Any, name: str) -> None:
    choice = model.graph.node.pop()
    model.graph.node.extend(onnx.helper.get_node_attr_value(choice, name).node)


def _keep(model: Any, outputs: list[str]) -> None:
    """Makes these the outputs, and drops all that they do not need."""
    graph, needed = model.graph, set(outputs)
    for at in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[at].output):
            del graph.node[at]
        else:
            needed.update(graph.node[at].input)
    for named in (graph.input, graph.initializer):
        for at in reversed(range(len(named))):
            if named[at].name not in needed:
                del named[at]
    del graph.output[:], graph.value_info[:]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
