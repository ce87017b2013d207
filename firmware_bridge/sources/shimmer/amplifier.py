"""The emulated GSR+ amplifier, with the firmware's automatic choice of range."""

from firmware_bridge.sources.shimmer import units
from firmware_bridge.sources.shimmer.protocol import AUTO_RANGE

_UP_BELOW = (1120, 1490, 1630, 0)
_DOWN_ABOVE = (units.MAX_COUNT, 3960, 3700, 3930)
_SETTLE_S = 0.08


class GsrAmplifier:
    def __init__(self, range_setting: int, rate_hz: float) -> None:
        self._is_auto = range_setting >= AUTO_RANGE
        self._range = 0 if self._is_auto else range_setting
        self._settle_samples = round(_SETTLE_S * rate_hz)
        self._repeats_left = 0
        self._word = 0

    def sample(self, eda_us: float) -> int:
        """The next GSR word. After a switch the last word is repeated, old range bits and all."""
        if self._repeats_left:
            self._repeats_left -= 1
            return self._word
        gain = 1 + max(eda_us, 0) * units.FEEDBACK_KOHM[self._range] / 1000
        count = round(min(units.OPEN_COUNT * gain, units.MAX_COUNT))
        self._word = self._range << 14 | count
        change = (count < _UP_BELOW[self._range]) - (count > _DOWN_ABOVE[self._range])
        if self._is_auto and change:
            self._range += change
            self._repeats_left = self._settle_samples
        return self._word
