"""Sentence vectors from MiniLM on ONNX Runtime, for those who install the extra."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
PROBE = "Yesterday I was afraid of the storm, but today my neighbour's kindness cheered me up!"
"""Its vector is kept with the weights: a model that gives another is not the one they fit."""
_MOST_TOKENS = 128
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_FIX = f'Give "minilm", or a folder with tokenizer.json and onnx/model.onnx from {HUB_MODEL}.'


class Encoder:
    def __init__(self, source: str) -> None:
        runtime, tokenizers = _extra("onnxruntime"), _extra("tokenizers")
        vocabulary, model = _from_hub() if source.lower() == "minilm" else _from_folder(source)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self._tokenizer.no_padding()
            self._session = runtime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.probe = self.embed([PROBE])[0]
        except Exception as error:  # noqa: BLE001  Both libraries raise bare Exceptions.
            raise InputError(f"Cannot load the encoder {model}: {error}. {_FIX}") from None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text. Texts of like length make the cheapest batch."""
        rows = [self._tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        mask = np.zeros_like(ids)
        for index, row in enumerate(rows):
            ids[index, : len(row)], mask[index, : len(row)] = row, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        sums = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def is_like(self, probe: NDArray[np.float32]) -> bool:
        """Loose enough for another export of the same weights."""
        return self.probe.shape == probe.shape and float(self.probe @ probe) > 0.97


def _extra(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"The encoder needs {name}, which is not installed. In affectd's source folder, run: "
            'pip install ".[encoder]"'
        ) from None


def _from_hub() -> tuple[Path, Path]:
    hub = _extra("huggingface_hub")

    def fetch(name: str) -> Path:
        # Asking the hub first would hold up a lab that is offline.
        if isinstance(kept := hub.try_to_load_from_cache(HUB_MODEL, name), str):
            return Path(kept)
        try:
            return Path(hub.hf_hub_download(HUB_MODEL, name))
        except Exception as error:  # noqa: BLE001  Its HTTP client differs between releases.
            raise InputError(
                f"Cannot fetch {name} of {HUB_MODEL} from the model hub ({type(error).__name__}). "
                "Connect to the internet once, or copy the model to a folder and give its path."
            ) from None

    return fetch("tokenizer.json"), fetch(_MODEL_FILES[0])


def _from_folder(source: str) -> tuple[Path, Path]:
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise InputError(f"The encoder {source} is not a folder. {_FIX}")
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        lacking = "tokenizer.json" if model else _MODEL_FILES[0]
        raise InputError(f"The encoder folder {folder} has no {lacking}. {_FIX}")
    return folder / "tokenizer.json", model
