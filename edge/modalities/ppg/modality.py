"""The pulse as the engine knows it."""

from typing import cast

import numpy as np

from edge.dsp.integrity import dead_channels, is_moving
from edge.dsp.reading import Reading
from edge.modalities.base import NEGLIGIBLE, Modality
from edge.modalities.ppg.beats import Detector
from edge.modalities.ppg.features import FEATURES, RAIL_MARGIN, read

_COARSE = {"HRV_pNN50": 10.0, "HRV_pNN20": 10.0, "HRV_TINN": 50.0}
_NEGLIGIBLE = np.array([_COARSE.get(name, NEGLIGIBLE) for name in FEATURES])

PPG = Modality(
    name="ppg",
    label="Pulse",
    unit="mV",
    features=FEATURES,
    read=lambda x, unknown, stream, how: read(
        x, unknown, stream, how.ppg_band_hz, cast(Detector, how.detector)
    ),
    check=lambda rows, stream: Reading(dead_channels(rows, stream, RAIL_MARGIN)[0]),
    is_lively=lambda block, stream: is_moving(block, stream, RAIL_MARGIN),
    least_rate_hz=49.0,
    negligible=lambda _: _NEGLIGIBLE,
    weights={"arousal": 2.0, "valence": 1.0},
    half_life_s=8.0,  # It only confirms, as it jumps about and comes and goes with motion.
    additions={"pulse amplitude": ("pulse_amplitude",)},
    note="Intervals are in ms.",
)
