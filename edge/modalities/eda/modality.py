"""Skin conductance as the engine knows it."""

import numpy as np

from edge.dsp.reading import Reading
from edge.modalities.base import Modality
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


EDA = Modality(
    name="eda",
    label="Skin",
    unit="uS",
    features=FEATURES,
    read=lambda x, unknown, stream, _: read(x, unknown, stream),
    check=lambda rows, stream: Reading(contact_fault(rows, stream)),
    is_lively=lambda block, _: all(NO_CONTACT_US < us < SATURATED_US for us in block[:, 0]),
    least_rate_hz=3.9,
    most_channels=2,  # The second is the amplifier's range.
    negligible=_negligible,
    weights={"arousal": 2.0, "valence": 1.0},
    half_life_s=2.0,
    additions={"response rate": ("response_rate",), "skin trend": ("tonic_slope", "rising_share")},
    drifts=True,  # For as long as electrodes are worn.
    note="Levels and responses are in µS.",
)
