"""Tracks as the emulated devices' inputs see them, on one clock."""

import itertools
import math
import threading
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.emulation.tape import Tape, is_same_rate
from firmware_bridge.errors import BridgeError
from firmware_bridge.stream import Floats, Signal, Track

Inputs = Iterator[list[float] | None]
"""Endless: the value at each input (ABSENT if nothing is attached), or None for a lost sample."""

_CHUNK_S = 0.25


class Playback:
    """Begins when any device first asks for input."""

    def __init__(self, tracks: Sequence[Track], *, loop: bool = True) -> None:
        self.tracks: dict[Signal, Track] = {}
        for track in tracks:
            if track.stream.signal in self.tracks:
                raise BridgeError(
                    f"There are two {track.stream.signal.upper()} signals to play. "
                    "Give only one recording of each."
                )
            self.tracks[track.stream.signal] = track
        if not tracks:
            raise BridgeError("There is nothing to play. Give a recording with EEG, PPG or EDA.")
        self.notes: list[str] = []
        """Sentences for the user on how the tracks were made to fit the devices."""
        self.tapes = {signal: Tape(track, loop=loop) for signal, track in self.tracks.items()}
        self._origin_s: float | None = None
        self._origin_lock = threading.Lock()  # Each device may have its own thread.

    def spans(self, now_s: float, rate_hz: float) -> Iterator[tuple[int, int]]:
        """The first row and the length of each chunk from now on."""
        with self._origin_lock:
            origin_s = self._origin_s = now_s if self._origin_s is None else self._origin_s
        n_rows = math.ceil(_CHUNK_S * rate_hz)
        for first in itertools.count(max(round((now_s - origin_s) * rate_hz), 0), n_rows):
            yield first, n_rows

    def note_rate(self, signal: Signal, usual_hz: float, otherwise: str = "") -> None:
        if not is_same_rate(rate_hz := self.tracks[signal].stream.rate_hz, usual_hz):
            self.notes.append(
                f"{signal.upper()} is resampled from {rate_hz:g} Hz to {usual_hz:g} Hz{otherwise}."
            )


def or_lost(rows: Floats, is_lost: NDArray[np.bool_] | np.bool_) -> Inputs:
    return (None if lost else row for row, lost in zip(rows.tolist(), is_lost.flat, strict=True))
