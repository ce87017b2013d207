"""The trained network on ONNX Runtime: text in, probabilities out."""

import math
from collections.abc import Sequence
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.modalities.words import heads
from edge.modalities.words.types import Context

SHIPPED = Path(str(resources.files("affectd_models") / "words"))
NETWORK, TOKENIZER, LINES = "reader.onnx", "tokenizer.json", "lines.npz"
_SLOWER = ["SkipLayerNormFusion"]
"""Its kernel takes five times as long as the two that it replaces."""
_OVERLAP_TOKENS = 24
_TOKENS_WITH_CONTEXT = 44
"""A longer turn is given less of what came before, which costs time and no longer helps it."""
_EARLIER_CHARACTERS = 400
"""More than the tokens that are kept can span."""
_FIX = "Leave words.encoder out, or name a folder that python -m models.fit_words has written."

Floats = NDArray[np.float32]


class Tagged(NamedTuple):
    """A text, and what the network says of each of its tokens that it saw."""

    text: str
    offsets: Sequence[tuple[int, int]]
    columns: Floats


class Window(NamedTuple):
    """The network's reading of as much text as it takes at once."""

    p: dict[str, float]
    turn: Tagged
    earlier: Tagged
    vector: Floats
    is_first: bool


class Encoder:
    """Safe to call from several threads."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        import onnxruntime  # Late: most commands read no words.
        from tokenizers import Tokenizer

        for name in (NETWORK, TOKENIZER, LINES):
            if not (folder / name).is_file():
                raise InputError(f"The reader's folder {folder} has no {name}. {_FIX}")
        options = onnxruntime.SessionOptions()
        # Two would save a little on idle cores, and cost much more while one of those is busy.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would hold a plan for each length of turn.
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(
                str(folder / NETWORK),
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=_SLOWER,
            )
            with np.load(folder / LINES) as lines:
                self._known = dict(zip(lines["texts"].tolist(), lines["vectors"], strict=True))
        except Exception as error:  # noqa: BLE001  Both libraries raise bare Exceptions.
            raise InputError(f"Cannot load the reader in {folder}: {error}. {_FIX}") from None
        self._labels = self._session.get_modelmeta().custom_metadata_map.get("labels", "").split()
        if set(heads.LABELS) - set(self._labels) - {"unfinished"}:  # The voice asks only ours that.
            raise InputError(f"The reader in {folder} was trained for other labels. {_FIX}")

    def turn(self, text: str, context: Context, *, only_end: bool = False) -> list[Window]:
        """A long turn is read in overlapping windows, of which the first sees the context."""
        ids, offsets = self._tokens(text)
        before = " ".join(context.earlier)[-_EARLIER_CHARACTERS:]
        room = _TOKENS_WITH_CONTEXT - len(ids)
        asked = _last(self._tokens(context.asked)[0], min(heads.MOST_ASKED_TOKENS, room))
        room = min(heads.MOST_EARLIER_TOKENS, room - len(asked))
        earlier, places = (_last(part, room) for part in self._tokens(before))
        spare = max(len(ids) - heads.MOST_TURN_TOKENS, 0)
        count = 1 + math.ceil(spare / (heads.MOST_TURN_TOKENS - _OVERLAP_TOKENS))
        windows = []
        for start in np.linspace(0, spare, count).astype(int)[-1 if only_end else 0 :]:
            if start:
                earlier = places = asked = []
            span = slice(start, start + heads.MOST_TURN_TOKENS)
            p, columns, vector = self._run(*heads.framed(ids[span], earlier, asked))
            end = 1 + len(ids[span])
            said = Tagged(text, offsets[span], columns[1:end])
            told = Tagged(before, places, columns[end + 1 : end + 1 + len(earlier)])
            windows.append(Window(p, said, told, vector, not start))
        return windows

    def reply(self, text: str) -> tuple[dict[str, float], Floats]:
        ids = self._tokens(text)[0][: heads.MOST_TURN_TOKENS]
        p, _, vector = self._run(*heads.framed(ids, role=heads.REPLY))
        return p, vector

    def p_unfinished(self, text: str) -> float:
        ids = self._tokens(heads.ending(text))[0][-heads.MOST_TURN_TOKENS :]
        return self._run(*heads.framed(ids))[0]["unfinished"]

    def vectors(self, lines: Sequence[str]) -> Floats:
        """Those of the shipped bank were worked out in training, which saves seconds at a start."""
        found = [
            self._known[line] if line in self._known else self.reply(line)[1] for line in lines
        ]
        return np.array(found, np.float32).reshape(-1, heads.VECTOR_WIDTH)

    def _tokens(self, text: str) -> tuple[list[Any], list[Any]]:
        # A lone surrogate becomes one question mark, so that the offsets hold.
        found = self._tokenizer.encode(text.encode(errors="replace").decode(), None, False, False)
        return found.ids, found.offsets

    def _run(self, ids: list[int], roles: list[int]) -> tuple[dict[str, float], Floats, Floats]:
        feed = {"ids": np.array([ids], np.int64), "roles": np.array([roles], np.int64)}
        p, columns, vector = self._session.run(None, feed)
        return dict(zip(self._labels, p[0].tolist(), strict=True)), columns[0], vector[0]


def _last(tokens: list[Any], count: int) -> list[Any]:
    return tokens[-count:] if count > 0 else []


@cache
def shipped_encoder() -> Encoder:
    """Loaded once, however many replays a program makes."""
    return Encoder()
