"""An electrode's impedance, from the tone that the lead-off current raises in it. No I/O."""

import math

import numpy as np

from firmware_bridge.sources.cyton.protocol import PACKET_RATE_HZ, rails_uv
from firmware_bridge.stream import Floats

DRIVE_HZ = 31.25
DRIVE_NA = 6.0
SERIES_KOHM = 2.2
"""The board's own resistor in front of each input."""
GAIN = 1
"""With the reference taken off, a channel sits volts away from zero."""

_SLICES = 5
_FITTED_HZ = (DRIVE_HZ, 50.0, 60.0)
_RAILED_SHARE = 0.9


def from_tone_kohm(times_s: Floats, values_uv: Floats, *, daisy: bool) -> float:
    """Infinite for an open input, which is railed or flat and so shows no tone at all.

    OpenBCI's GUI takes the size of the whole signal for the tone's. Here the tone alone is fitted,
    so EEG and hum do not count; and in slices, so that the median drops a damaged sample.
    """
    is_railed = np.abs(values_uv) > _RAILED_SHARE * rails_uv(GAIN)[1]
    if is_railed.mean() > 0.5 or np.median(np.abs(np.diff(values_uv))) == 0:
        return math.inf
    slices = zip(np.array_split(times_s, _SLICES), np.array_split(values_uv, _SLICES), strict=True)
    tone_uv = float(np.median([_amplitude_uv(*part) for part in slices]))
    if daisy:  # Each value is the mean of two samples, which weakens the tone.
        tone_uv /= math.cos(math.pi * DRIVE_HZ / PACKET_RATE_HZ)
    return max(tone_uv / DRIVE_NA - SERIES_KOHM, 0.0)


def _amplitude_uv(times_s: Floats, values_uv: Floats) -> float:
    waves = [wave(2 * np.pi * hz * times_s) for hz in _FITTED_HZ for wave in (np.sin, np.cos)]
    basis = np.column_stack([*waves, np.ones_like(times_s), times_s - times_s[0]])
    return math.hypot(*np.linalg.lstsq(basis, values_uv)[0][:2])
