"""Which way up a signal comes, learnt from its windows."""

import logging
import math
from collections.abc import Callable

from edge.common.axes import Way
from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Floats, Stream

log = logging.getLogger(__name__)

# Both are in a modality's uprightness, summed over windows that do not overlap.
_TURNS_AT = 0.5
_SURE_AT = 5.0


class Polarity:
    """One stream's. It is the sensor's, not a window's, so a spell of movement cannot turn it."""

    def __init__(self, stream: Stream, way: Way = "auto", *, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        self._stream, self._modality = stream, MODALITIES[stream.signal]
        if stream.channels != (stream.signal,):  # Such as a strap's beats, which are no wave.
            way = "up"
        self._uprightness = self._modality.uprightness if way == "auto" else None
        self._is_turned = way == "down"
        self._support = 0.0
        """For the way in which it is being read."""
        self._seen_s = -math.inf

    def read(self, x: Floats, end_s: float, read: Callable[[Floats], Reading]) -> Reading:
        """What `read` makes of the window that ends at `end_s`, the right way up."""
        x = self._turned(x) if self._is_turned else x
        reading = read(x)
        new_share = min(max((end_s - self._seen_s) * self._stream.rate_hz / len(x), 0.0), 1.0)
        self._seen_s = end_s
        if not self._uprightness or (self._support == _SURE_AT and not reading.fault):
            return reading
        vote = new_share * self._uprightness(x, self._stream)
        if vote > 0 and not reading.fault:
            self._support = min(self._support + vote, _SURE_AT)
        elif vote < 0:
            other = read(self._turned(x))
            if not other.fault and (reading.fault or other.quality >= reading.quality):
                self._support += vote
            if self._support < -_TURNS_AT:
                self._is_turned, self._support = not self._is_turned, -self._support
                way = "upside down, and is turned over" if self._is_turned else "upright again"
                if not self._is_quiet:
                    log.info("%s is %s.", self._modality.label, way)
                return other
        return reading

    def _turned(self, x: Floats) -> Floats:
        """The rails change places, so what touched one still does."""
        return sum(self._stream.rails or ()) - x
