"""A session's windows, as a few numbers each."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from edge.common.axes import AXES
from edge.export.csv_file import field
from edge.export.windows import Window
from edge.learn.outcomes import FUSED
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import ROUNDING_S, Floats, Signal

BODY, WORDS = "body", "words"
SOURCES = (*MODALITIES, BODY, WORDS, FUSED)
USABLE = "usable"


class Hops:
    """Each array has a row per window, and NaN where nothing was known."""

    def __init__(self, windows: Iterable[Window], length_s: float) -> None:
        self.verdicts: dict[Signal, Counter[str]] = {signal: Counter() for signal in MODALITIES}
        """USABLE, or why not, from the first sample on."""
        self.models: dict[str, bool] = {}
        """Whether each was trained on simulated data."""
        self._length_s = length_s
        ends_s = array("d")
        said = {
            (axis, source): array("d") for axis in AXES for source in (*MODALITIES, BODY, FUSED)
        }
        measured = {signal: array("d") for signal in MODALITIES}
        for window in windows:
            ends_s.append(window.hop.time_s)
            estimates = {FUSED: window.published, BODY: window.body}
            for (axis, source), column in said.items():
                path = f"{axis}.p_high" if source in estimates else f"modalities.{source}.{axis}"
                column.append(share_at(estimates.get(source, window.published), path))
            for signal, reading in window.hop.readings.items():
                is_usable = reading.fault is None and reading.features is not None
                blank = np.full(len(MODALITIES[signal].features), np.nan)
                measured[signal].frombytes(
                    np.asarray(reading.features if is_usable else blank, float).tobytes()
                )
                if window.hop.end_s:
                    self.verdicts[signal][reading.fault or USABLE] += 1
            if (model := field(window.published, "model.id")) is not None:
                self.models[str(model)] = field(window.published, "model.synthetic") is True
        self.ends_s: Floats = np.frombuffer(ends_s)
        self.p_high = {key: np.frombuffer(column) for key, column in said.items()}
        self.features = {
            signal: np.frombuffer(rows).reshape(-1, len(MODALITIES[signal].features))
            for signal, rows in measured.items()
        }

    def within(self, start_s: float, end_s: float) -> slice:
        """The windows that lie wholly in a span, which is on the clock of `ends_s`."""
        edges_s = start_s + self._length_s - ROUNDING_S, end_s + ROUNDING_S
        first, stop = np.searchsorted(self.ends_s, edges_s).tolist()
        return slice(first, max(first, stop))


def known_mean(values: Floats) -> Floats:
    """Down the rows, of those that are not NaN."""
    is_known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(is_known, values, 0).sum(axis=0) / is_known.sum(axis=0))


def share_at(message: Mapping[str, Any] | None, path: str) -> float:
    value = field(message, path)
    return value if isinstance(value, int | float) and 0 <= value <= 1 else math.nan
