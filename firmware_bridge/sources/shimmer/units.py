"""The Shimmer3 GSR+'s ADC counts in physical units."""

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.stream import Floats

MAX_COUNT = 4095
PPG_RAILS_MV = (0.0, 3000.0)
MV_PER_COUNT = PPG_RAILS_MV[1] / MAX_COUNT
FEEDBACK_KOHM = (40.2, 287.0, 1000.0, 3300.0)
"""The amplifier's resistor in each range."""
OPEN_COUNT = 500 / MV_PER_COUNT
"""What the amplifier reads with no current: its 0.5 V reference."""
NO_CONTACT_US = 0.03
_BATTERY_V_PER_COUNT = MV_PER_COUNT / 1000 * 1.988
LOW_BATTERY_V = 2570 * _BATTERY_V_PER_COUNT
"""About where the device itself calls its battery low."""

_US_AT_TWICE_OPEN = 1000 / np.array(FEEDBACK_KOHM)
EDA_RAILS_US = (0.0, float((MAX_COUNT / OPEN_COUNT - 1) * _US_AT_TWICE_OPEN[0]))


def battery_v(counts: NDArray[np.int64]) -> float | None:
    """None for a voltage that no running device can have."""
    volts = round(float(np.sort(counts)[len(counts) // 2]) * _BATTERY_V_PER_COUNT, 3)
    return volts if 2.5 < volts < 4.6 else None


def conductance_us(words: NDArray[np.int64]) -> Floats:
    """Each GSR word carries its range in the top two bits. An open circuit is 0."""
    eda_us = ((words & MAX_COUNT) / OPEN_COUNT - 1) * _US_AT_TWICE_OPEN[words >> 14]
    return np.where(eda_us > NO_CONTACT_US, eda_us, 0.0)
