"""The pulse as the engine knows it."""

from typing import cast

import numpy as np

from edge.dsp.integrity import Mask, dead_channels, is_moving
from edge.dsp.reading import Reading
from edge.modalities.base import NEGLIGIBLE, Cleaning, Fitting, Modality, Tracing
from edge.modalities.ppg import intervals
from edge.modalities.ppg.beats import Detector
from edge.modalities.ppg.evoked import EVOKED
from edge.modalities.ppg.features import FEATURES, RAIL_MARGIN, read
from edge.modalities.ppg.shape import uprightness
from firmware_bridge.stream import Floats, Stream

_COARSE = {"HRV_pNN50": 10.0, "HRV_pNN20": 10.0, "HRV_TINN": 50.0}
_NEGLIGIBLE = np.array([_COARSE.get(name, NEGLIGIBLE) for name in FEATURES])


def _read(x: Floats, unknown: Mask, stream: Stream, how: Cleaning) -> Reading:
    if stream.has_beats:
        return intervals.read(x, unknown, stream)
    detector = cast(Detector, how.detector)
    return read(x, unknown, stream, how.ppg_band_hz, detector, refines=how.refines)


def _check(rows: Floats, stream: Stream) -> Reading:
    if stream.has_beats:
        return intervals.check(rows)
    return Reading(dead_channels(rows, stream, RAIL_MARGIN)[0])


def _heart_rate(reading: Reading, *_: object) -> str | None:
    if reading.features is None:
        return None
    return f"{60_000 / reading.features[FEATURES.index('HRV_MeanNN')]:.0f} beats a minute"


_FITTING = Fitting(
    name="pulse",
    advice={
        "flat": "Flat. Push the probe's plug fully in, and put the probe on a finger or earlobe.",
        "railed": "Railed. Seat the probe again, and shade it from bright light.",
        "noisy": "No pulse is found. Warm the hand, and fit the probe snugly but not tightly. "
        "Wet and tighten a chest strap.",
        "no_contact": "The strap finds no beats. Wet its electrodes, and tighten it.",
        "motion": "Movement spoils it. Rest the hand, and tape down the cable. "
        "Wet and tighten a chest strap.",
    },
    value=_heart_rate,
)
PPG = Modality(
    name="ppg",
    label="Pulse",
    unit="mV",
    features=FEATURES,
    read=_read,
    check=_check,
    is_lively=lambda block, stream: not stream.has_beats and is_moving(block, stream, RAIL_MARGIN),
    uprightness=uprightness,
    least_rate_hz=49.0,
    negligible=lambda _: _NEGLIGIBLE,
    weights={"arousal": 2.0, "valence": 1.0},
    half_life_s=8.0,  # It only confirms, as it jumps about and comes and goes with motion.
    additions={"pulse amplitude": ("pulse_amplitude",)},
    with_arousal={"HRV_MeanNN": -1},
    rival=("heart rate above baseline", "HRV_MeanNN"),
    fitting=_FITTING,
    tracing=Tracing(
        clean=lambda x, stream, _: intervals.joined(x) if stream.has_beats else x,
        note=lambda stream: "time between beats · " * stream.has_beats + "▼ a beat that counts",
    ),
    evoked=EVOKED,
    note="Intervals are in ms.",
)
