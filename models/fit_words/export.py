"""The files that the reader loads."""

import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer, normalizers

from edge.modalities.words import heads
from edge.modalities.words.encoder import NETWORK, TOKENIZER
from models.fit_words.network import BASE, Network
from models.fit_words.turns import table


def new_tokenizer(data: Path) -> Tokenizer:
    """The base's, whose vocabulary has no emoji: each common one is read as its name."""
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    faces = map(chr, (*range(0x1F600, 0x1F645), *range(0x1F910, 0x1F930), *range(0x1F970, 0x1F97B)))
    swaps = {face: f" {unicodedata.name(face).lower()} " for face in faces}
    swaps |= {row["emoji"]: f" {row['name']} " for row in table(data, "emotag")}
    swaps |= dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'")
    steps = [normalizers.Replace(written, meant) for written, meant in swaps.items()]
    tokenizer.normalizer = normalizers.Sequence([*steps, normalizers.NFKC(), tokenizer.normalizer])
    return tokenizer


def write_norms(data: Path, folder: Path) -> None:
    plain = {row["word"].lower(): row for row in table(data, "glasgow_vad") if not row["sense"]}
    ratings = [[float(row["valence"]), float(row["arousal"])] for row in plain.values()]
    scaled = ((np.array(ratings) - 1) / 8).astype(np.float32)
    np.savez_compressed(folder / "norms.npz", words=np.array(list(plain), "S"), ratings=scaled)


def write_reader(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    ids, roles = heads.framed([2000, 2001], [2002], [2003])
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch) / NETWORK
        torch.onnx.export(
            network.eval(), (torch.tensor([ids]), torch.tensor([roles])), whole, dynamo=False,
            input_names=["ids", "roles"], output_names=["p", "columns", "vector"],
            dynamic_axes={name: {1: "tokens"} for name in ("ids", "roles", "columns")},
            opset_version=17,
        )  # fmt: skip
        model = onnx.load(whole)
        onnx.helper.set_model_props(model, {"labels": " ".join(heads.LABELS)})
        large = [
            node.name
            for node in model.graph.node
            if node.name.startswith(("/encoder/", "/embeddings/word"))
        ]
        # Seven bits, since eight can overflow on x86 processors that lack VNNI.
        quantize_dynamic(
            model, folder / NETWORK, ["MatMul", "Gather"], per_channel=True, reduce_range=True,
            weight_type=QuantType.QInt8, nodes_to_quantize=large,
        )  # fmt: skip
