"""Tracks as the emulated devices' inputs see them, on one clock."""

import itertools
import math
import threading
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.emulation.tape import ABSENT, Tape, is_same_rate
from firmware_bridge.errors import BridgeError
from firmware_bridge.pins import pin_of_site
from firmware_bridge.sites import site_name
from firmware_bridge.sources.shimmer.units import PPG_RAILS_MV
from firmware_bridge.stream import Floats, Signal
from firmware_bridge.tracks import Track

Inputs = Iterator[list[float] | None]
"""Endless: the value at each input (ABSENT if nothing is attached), or None for a lost sample."""

PULSE_LEVEL_MV = 1300.0
_PULSE_SPAN_MV = 600.0
_PULSE_SURVEY_S = 600.0
_CHUNK_S = 0.25


class Playback:
    """Begins when either device first asks for input."""

    def __init__(
        self, tracks: Sequence[Track], *, channels: Sequence[str], daisy: bool, loop: bool = True
    ) -> None:
        self._tracks: dict[Signal, Track] = {}
        for track in tracks:
            if track.stream.signal in self._tracks:
                raise BridgeError(
                    f"There are two {track.stream.signal.upper()} signals to play. "
                    "Give only one recording of each."
                )
            self._tracks[track.stream.signal] = track
        if not tracks:
            raise BridgeError("There is nothing to play. Give a recording with EEG, PPG or EDA.")
        self.has_eeg = "eeg" in self._tracks
        self.has_shimmer = "ppg" in self._tracks or "eda" in self._tracks
        self.notes: list[str] = []
        self._tapes = {signal: Tape(track, loop=loop) for signal, track in self._tracks.items()}
        self._origin_s: float | None = None
        self._origin_lock = threading.Lock()  # Each device may have its own thread.
        self._column_of_pin = self._place_sites(channels, daisy) if self.has_eeg else {}
        self._pulse_gain, self._pulse_shift_mv = self._fit_pulse()
        self._note_rates(daisy)

    def eeg(self, now_s: float, rate_hz: float) -> Inputs:
        """µV at each of 16 pins."""
        pins, columns = [*self._column_of_pin], [*self._column_of_pin.values()]
        for first, n_rows in self._spans(now_s, rate_hz):
            rows = self._tapes["eeg"].read(first, n_rows, rate_hz)
            wired = np.full((n_rows, 16), ABSENT)
            wired[:, pins] = np.where(np.isfinite(rows[:, columns]), rows[:, columns], ABSENT)
            yield from _or_lost(wired, ~np.isfinite(rows).any(axis=1))

    def shimmer(self, now_s: float, rate_hz: float) -> Inputs:
        """PPG in mV and skin conductance in µS."""
        signals: tuple[Signal, ...] = ("ppg", "eda")
        for first, n_rows in self._spans(now_s, rate_hz):
            rows = np.full((n_rows, 2), ABSENT)
            for column, signal in enumerate(signals):
                if signal in self._tapes:
                    rows[:, column] = self._tapes[signal].read(first, n_rows, rate_hz)[:, 0]
            rows[:, 0] = rows[:, 0] * self._pulse_gain + self._pulse_shift_mv
            yield from _or_lost(rows, np.isnan(rows).any(axis=1) | ~np.isfinite(rows).any(axis=1))

    def _spans(self, now_s: float, rate_hz: float) -> Iterator[tuple[int, int]]:
        with self._origin_lock:
            origin_s = self._origin_s = now_s if self._origin_s is None else self._origin_s
        n_rows = math.ceil(_CHUNK_S * rate_hz)
        for first in itertools.count(max(round((now_s - origin_s) * rate_hz), 0), n_rows):
            yield first, n_rows

    def _place_sites(self, channels: Sequence[str], daisy: bool) -> dict[int, int]:
        pins = pin_of_site(channels, 16 if daisy else 8)
        recorded = [site_name(label) or label for label in self._tracks["eeg"].stream.channels]
        lacking = [site for site in pins if site not in recorded]
        if len(lacking) == len(pins):
            raise BridgeError(
                f"The EEG's channels ({', '.join(recorded)}) include none of the board's "
                f"({', '.join(pins)}). Set eeg.channels to sites of the recording."
            )
        if lacking:
            self.notes.append(f"The EEG lacks {', '.join(lacking)}: played as unplugged pins.")
        if spare := [site for site in recorded if site not in pins]:
            self.notes.append(f"Left out of the EEG, having no pin: {', '.join(spare)}.")
        return {pin: recorded.index(site) for site, pin in pins.items() if site in recorded}

    def _fit_pulse(self) -> tuple[float, float]:
        """The gain and shift that put another device's pulse where a Shimmer's would be."""
        track = self._tracks.get("ppg")
        if track is None or track.stream.rails == PPG_RAILS_MV:
            return 1.0, 0.0
        opening = Tape(track, loop=False).read(
            round(track.start_s * track.stream.rate_hz),
            round(_PULSE_SURVEY_S * track.stream.rate_hz),
            track.stream.rate_hz,
        )[:, 0]
        opening = opening[np.isfinite(opening)]
        # Percentiles, so that a knock on the sensor does not flatten every beat.
        low, level, high = np.percentile(opening, [2, 50, 98]) if len(opening) else (0, 0, 0)
        gain = float(_PULSE_SPAN_MV / (high - low)) if high > low else 1.0
        self.notes.append(
            f"The pulse is not a Shimmer's: rescaled by {gain:.3g} and centred on "
            f"{PULSE_LEVEL_MV:g} mV."
        )
        return gain, PULSE_LEVEL_MV - gain * float(level)

    def _note_rates(self, daisy: bool) -> None:
        for signal, track in self._tracks.items():
            usual_hz = 128 if signal != "eeg" else 125 if daisy else 250
            if not is_same_rate(track.stream.rate_hz, usual_hz):
                other = "" if signal == "eeg" else ", or to the rate that the client sets"
                self.notes.append(
                    f"{signal.upper()} is resampled from {track.stream.rate_hz:g} Hz "
                    f"to {usual_hz} Hz{other}."
                )
        if not self.has_eeg:
            self.notes.append("There is no EEG, so no Cyton is served.")
        if not self.has_shimmer:
            self.notes.append("There is no PPG or EDA, so no Shimmer3 is served.")
        elif "ppg" not in self._tracks:
            self.notes.append("There is no PPG, so the Shimmer3's pulse is flat.")
        elif "eda" not in self._tracks:
            self.notes.append("There is no EDA, so the Shimmer3's electrodes read as off.")


def _or_lost(rows: Floats, is_lost: NDArray[np.bool_] | np.bool_) -> Inputs:
    return (None if lost else row for row, lost in zip(rows.tolist(), is_lost.flat, strict=True))
