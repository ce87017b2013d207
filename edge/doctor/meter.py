"""The daemon's quality gates, on windows short enough to follow a hand at the cap."""

import numpy as np

from edge.affect.recipe import Recipe
from edge.dsp.integrity import bridge_gaps
from edge.dsp.reading import Reading
from edge.dsp.ring import Ring
from edge.modalities.eeg import features as eeg
from edge.modalities.extract import check_alive
from firmware_bridge.stream import Block, Gap, Signal

WINDOW_S: dict[Signal, float] = {"eeg": 5.0, "ppg": 10.0, "eda": 10.0}
_FILTER_SETTLE_S = 0.5


class Meter:
    """One signal, since its device last began to stream."""

    def __init__(self, first: Block, recipe: Recipe, mains_hz: float) -> None:
        self.stream = first.stream
        self._window_s = WINDOW_S[self.stream.signal]
        self._extractor = recipe.extractor(self._window_s, mains_hz)
        self._ring = Ring(self.stream, self._window_s, first.start_s)
        self._ring.write(first)

    @property
    def is_full(self) -> bool:
        return self._ring.received + self._ring.lost >= self._window_s * self.stream.rate_hz

    def feed(self, event: Block | Gap) -> None:
        if isinstance(event, Block):
            self._ring.write(event)
        else:
            self._ring.skip(event.lost_samples)

    def read(self) -> Reading:
        """Silence is not judged here: the device's reader reports that."""
        now = check_alive(self._ring, self._ring.end_s)
        if now.fault:
            return now
        if not self.is_full:
            return Reading("warming_up", bad_channels=now.bad_channels)
        return self._extractor.read(self._ring, self._ring.end_s)

    def sizes_uv(self) -> dict[str, float]:
        """Each EEG channel's rms, cleaned as for the gates."""
        if not self.is_full:
            return {}
        rate_hz = self.stream.rate_hz
        window, _, _ = bridge_gaps(self._ring.read(self._ring.end_s, self._window_s), rate_hz)
        cleaned = eeg.clean(window, rate_hz, self._extractor.cleaning.mains_hz)
        sizes_uv = np.sqrt(np.mean(cleaned[round(_FILTER_SETTLE_S * rate_hz) :] ** 2, axis=0))
        return dict(zip(self.stream.channels, sizes_uv.tolist(), strict=True))

    def level(self) -> float:
        return float(np.median(self._ring.newest[:, 0]))
