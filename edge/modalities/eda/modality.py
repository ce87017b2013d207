"""Skin conductance as the engine knows it."""

import numpy as np

from edge.dsp.reading import Reading
from edge.modalities.base import Fitting, Modality, Tracing
from edge.modalities.eda.evoked import EVOKED
from edge.modalities.eda.features import FEATURES, NO_CONTACT_US, SATURATED_US, contact_fault, read
from firmware_bridge.stream import Floats

# What is negligible in each feature, and the power of the skin's level that this is a share of.
_OWN = {
    "tonic_mean": (1e-3, 0),
    "response_rate": (6.0, 0),
    "rising_share": (0.2, 0),
    "tonic_slope": (0.02, 1),
}
_SIZES, _POWERS = np.array(
    [_OWN.get(name, (4e-6, 2) if name.endswith("_var") else (2e-3, 1)) for name in FEATURES]
).T
_LEVEL = FEATURES.index("tonic_mean")


def _negligible(features: Floats) -> Floats:
    """Responses count as shares of the level, which is far higher at the fingers than the wrist."""
    return np.asarray(_SIZES * max(features[_LEVEL], NO_CONTACT_US) ** _POWERS)


_FITTING = Fitting(
    name="skin conductance",
    advice={
        "no_contact": "No contact. Strap both electrodes to the fingers, and check their leads.",
        "railed": "Short circuit. Keep the two electrodes apart, and dry the skin between them.",
        "flat": "The value is frozen. Switch the device off and on.",
        "noisy": "Noisy. Tighten the straps, and rest the hand.",
        "below_rated_span": "under the device's rated span. Warm the hand, use gel, and give the "
        "electrodes five minutes.",
    },
    value=lambda _, x, stream: f"{np.median(x[-round(stream.rate_hz) :, 0]):.2f} µS",
)
EDA = Modality(
    name="eda",
    label="Skin",
    unit="uS",
    features=FEATURES,
    read=lambda x, unknown, stream, _: read(x, unknown, stream),
    check=lambda rows, stream: Reading(contact_fault(rows, stream)),
    is_lively=lambda block, _: all(
        NO_CONTACT_US < us < SATURATED_US for us in block[:, 0].tolist()
    ),
    least_rate_hz=3.9,
    most_channels=2,  # The second is the amplifier's range.
    negligible=_negligible,
    weights={"arousal": 2.0, "valence": 1.0},
    half_life_s=2.0,
    additions={"response rate": ("response_rate",), "skin trend": ("tonic_slope", "rising_share")},
    with_arousal=dict.fromkeys(
        ("tonic_mean", "tonic_slope", "rising_share", "phasic_std", "response_rate"), 1
    ),
    drifting=("tonic_mean",),  # Sweat gathers under the electrodes.
    rival=("skin responses above baseline", "response_rate"),
    fitting=_FITTING,
    tracing=Tracing(length_s=20.0, least_span=0.2),
    evoked=EVOKED,
    note="Levels and responses are in µS.",
)
