"""The shipped weights, and the features of a text that they apply to."""

import zlib
from collections.abc import Iterable, Sequence
from importlib import resources
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.modalities.words.lexicon import NEGATORS
from edge.modalities.words.tokens import MARKS, word_class

VALENCE, FELT, FIRST_EMOTION = range(3)
"""The columns of every head: log-odds of high valence, of any feeling, then of each emotion."""
_DENIAL_ENDS = MARKS | word_class("contrasts") | {"i", "and", "because", "believe", "wait", "stop"}
_DENIAL_WORDS = 4


def shipped(name: str) -> Path:
    return Path(str(resources.files("affectd_models") / "words" / name))


def load_arrays(name: str) -> dict[str, NDArray[Any]]:
    path = shipped(f"{name}.npz")
    try:
        with np.load(path) as arrays:
            return dict(arrays)
    except (OSError, ValueError, BadZipFile) as error:
        raise InputError(f"Cannot read the weights {path}: {error}. Reinstall affectd.") from None


def keys_of(features: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(feature.encode()) for feature in features], np.uint32)


def look_up(
    table: NDArray[np.uint32], features: Iterable[str]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each feature's row in a sorted table of keys, and whether it is there at all."""
    keys = keys_of(features)
    rows = np.minimum(table.searchsorted(keys), len(table) - 1)
    return rows, table[rows] == keys


def mark_denied(words: Sequence[str]) -> list[str]:
    marked, left = [], 0
    for word in words:
        left = 0 if word in _DENIAL_ENDS else left
        marked.append(f"-{word}" if left > 0 else word)
        left = _DENIAL_WORDS if word in NEGATORS else left - 1
    return marked


def features_of(words: Sequence[str]) -> list[str]:
    """Words and pairs, once each. Full stops are left out, since speech comes without them."""
    marked = [word for word in mark_denied(words) if word not in ".,"]
    return list(dict.fromkeys([*marked, *map(" ".join, pairwise(marked))]))


class Linear:
    """Logistic regressions over tf-idf."""

    def __init__(self) -> None:
        arrays = load_arrays("linear")
        self._keys, self._idf, self._weights = arrays["keys"], arrays["idf"], arrays["weights"]
        self._scale, self._bias = arrays["scale"], arrays["bias"]

    def scores(self, words: Sequence[str]) -> NDArray[np.float64]:
        rows, known = look_up(self._keys, features_of(words))
        rows = rows[known]
        idf = self._idf[rows].astype(np.float64)
        sums = idf @ self._weights[rows] / max(float(idf @ idf) ** 0.5, 1.0)
        return np.asarray(sums * self._scale + self._bias)
