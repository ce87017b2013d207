"""How a bundle wants its signals cleaned, its features presented and its opinions followed."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge.affect.baseline import RUNNING_S
from edge.affect.fusion import Pace
from edge.modalities.eda.features import NO_CONTACT_US
from edge.modalities.extract import EXTRACTORS, FEATURES, FEATURES_VERSION, Extractor
from edge.modalities.ppg.beats import Detector
from firmware_bridge.stream import Floats, Signal

RecipeName = Literal["default", "paper"]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: RecipeName
    ppg_band_hz: tuple[float, float]
    detector: Detector
    rejects_artefacts: bool
    uses_baseline: bool
    pace: Pace = Pace()
    features_version: int = Field(default=FEATURES_VERSION, exclude=True)
    """A manifest stores this beside its recipe."""

    @model_validator(mode="after")
    def _band_is_sane(self) -> Self:
        if not 0 < self.ppg_band_hz[0] < self.ppg_band_hz[1] <= 20:
            raise ValueError("ppg_band_hz must rise, from above 0 to at most 20")
        return self

    def extractor(self, length_s: float, mains_hz: float) -> Extractor:
        return EXTRACTORS[self.features_version](
            length_s, mains_hz, self.ppg_band_hz, self.detector, self.rejects_artefacts
        )

    def inputs(self, signal: Signal) -> tuple[str, ...]:
        """The names of the values that the engine offers a forest.

        Against a baseline, a feature's own name is its difference from that. With a suffix of
        RUNNING_S, it is the difference from that running mean, which follows drift.
        """
        suffixes = ("", *RUNNING_S) if self.uses_baseline else ("",)
        return tuple(name + suffix for suffix in suffixes for name in FEATURES[signal])


RECIPES: dict[RecipeName, Recipe] = {
    "default": Recipe(
        name="default",
        ppg_band_hz=(0.8, 7.0),
        detector="upstroke",
        rejects_artefacts=True,
        uses_baseline=True,
        # The skin leads and the pulse confirms, as it jumps about and comes and goes with motion.
        pace=Pace(eda_half_life_s=2.0, ppg_half_life_s=8.0, proof_s=0.5),
    ),
    "paper": Recipe(
        name="paper",
        ppg_band_hz=(0.5, 4.0),
        detector="peak",
        rejects_artefacts=False,
        uses_baseline=False,
    ),
}


def _negligible(name: str) -> float:
    """The size under which a feature's differences count as such, and no longer as ratios."""
    own = {
        "HRV_pNN50": 10.0,
        "HRV_pNN20": 10.0,
        "HRV_TINN": 50.0,
        "frontal_asymmetry": 1.0,
        "response_rate": 6.0,
        "rising_share": 0.2,
        "tonic_slope": 0.02,
        "tonic_mean": 1e-3,
    }
    if name in own or name not in FEATURES["eda"]:
        return own.get(name, 1e-3)
    return 4e-6 if name.endswith("_var") else 2e-3  # Shares of the skin's level, or its square.


_NEGLIGIBLE = {signal: np.array([*map(_negligible, names)]) for signal, names in FEATURES.items()}
_EDA_LEVEL = FEATURES["eda"].index("tonic_mean")
_EDA_OWN_SCALE = ("tonic_mean", "response_rate", "rising_share")
_EDA_POWERS = np.array(
    [0 if name in _EDA_OWN_SCALE else 2 if name.endswith("_var") else 1 for name in FEATURES["eda"]]
)


def scale_free(signal: Signal, features: Floats) -> Floats:
    """Features on a logarithmic scale, so that subtracting a baseline cancels a device's gain.

    Skin responses are first taken as shares of the skin's level, which is many times higher at the
    fingers than at the wrist. arcsinh is the logarithm that also takes zero and negative values.
    """
    negligible = _NEGLIGIBLE[signal]
    if signal == "eda":
        negligible = negligible * max(features[_EDA_LEVEL], NO_CONTACT_US) ** _EDA_POWERS
    scaled: Floats = np.arcsinh(features / negligible)
    return scaled
