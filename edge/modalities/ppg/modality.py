"""The pulse as the engine knows it."""

from typing import cast

import numpy as np

from edge.dsp.integrity import dead_channels, is_moving
from edge.dsp.reading import Reading
from edge.modalities.base import NEGLIGIBLE, Fitting, Modality, Tracing
from edge.modalities.ppg.beats import Detector
from edge.modalities.ppg.features import FEATURES, RAIL_MARGIN, read

_COARSE = {"HRV_pNN50": 10.0, "HRV_pNN20": 10.0, "HRV_TINN": 50.0}
_NEGLIGIBLE = np.array([_COARSE.get(name, NEGLIGIBLE) for name in FEATURES])


def _heart_rate(reading: Reading, *_: object) -> str | None:
    if reading.features is None:
        return None
    return f"{60_000 / reading.features[FEATURES.index('HRV_MeanNN')]:.0f} beats a minute"


_FITTING = Fitting(
    name="pulse",
    advice={
        "flat": "Flat. Push the probe's plug fully in, and put the probe on a finger or earlobe.",
        "railed": "Railed. Seat the probe again, and shade it from bright light.",
        "noisy": "No pulse is found. Warm the hand, and fit the probe snugly but not tightly.",
        "motion": "Movement spoils it. Rest the hand, and tape down the cable.",
    },
    value=_heart_rate,
)
PPG = Modality(
    name="ppg",
    label="Pulse",
    unit="mV",
    features=FEATURES,
    read=lambda x, unknown, stream, how: read(
        x, unknown, stream, how.ppg_band_hz, cast(Detector, how.detector), refines=how.refines
    ),
    check=lambda rows, stream: Reading(dead_channels(rows, stream, RAIL_MARGIN)[0]),
    is_lively=lambda block, stream: is_moving(block, stream, RAIL_MARGIN),
    least_rate_hz=49.0,
    negligible=lambda _: _NEGLIGIBLE,
    weights={"arousal": 2.0, "valence": 1.0},
    half_life_s=8.0,  # It only confirms, as it jumps about and comes and goes with motion.
    additions={"pulse amplitude": ("pulse_amplitude",)},
    with_arousal={"HRV_MeanNN": -1},
    rival=("heart rate above baseline", "HRV_MeanNN"),
    fitting=_FITTING,
    tracing=Tracing(note="▼ a beat that counts"),
    note="Intervals are in ms.",
)
