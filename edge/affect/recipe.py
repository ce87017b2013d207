"""How a bundle wants its signals cleaned and its features presented."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from edge.signals.beats import Detector
from edge.signals.eda import NO_CONTACT_US
from edge.signals.extract import FEATURES, Extractor
from firmware_bridge.samples import Floats, Signal

RecipeName = Literal["default", "paper"]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: RecipeName
    ppg_band_hz: tuple[float, float]
    detector: Detector
    uses_baseline: bool

    @model_validator(mode="after")
    def _band_is_sane(self) -> Self:
        if not 0 < self.ppg_band_hz[0] < self.ppg_band_hz[1] <= 20:
            raise ValueError("ppg_band_hz must rise, from above 0 to at most 20")
        return self

    def extractor(self, length_s: float, mains_hz: float) -> Extractor:
        return Extractor(length_s, mains_hz, self.ppg_band_hz, self.detector)

    def inputs(self, signal: Signal) -> tuple[str, ...]:
        """The features that a new forest is given."""
        if not self.uses_baseline:
            return FEATURES[signal]
        # On a logarithmic scale a variance only repeats its standard deviation.
        return tuple(name for name in FEATURES[signal] if not name.endswith("_var"))


RECIPES: dict[RecipeName, Recipe] = {
    "default": Recipe(
        name="default", ppg_band_hz=(0.8, 7.0), detector="upstroke", uses_baseline=True
    ),
    "paper": Recipe(name="paper", ppg_band_hz=(0.5, 4.0), detector="peak", uses_baseline=False),
}


def _negligible(name: str) -> float:
    """The size under which a feature's differences count as such, and no longer as ratios."""
    if name.startswith("HRV_"):
        return {"pNN50": 10.0, "pNN20": 10.0, "TINN": 50.0}.get(name[4:], 1e-3)
    if name.startswith("psd_") or name == "tonic_mean":
        return 1e-3
    return 4e-6 if name.endswith("_var") else 2e-3  # Shares of the skin's level, or its square.


_NEGLIGIBLE = {signal: np.array([*map(_negligible, names)]) for signal, names in FEATURES.items()}
_EDA_LEVEL = FEATURES["eda"].index("tonic_mean")
_EDA_POWERS = np.array(
    [0 if name == "tonic_mean" else 2 if name.endswith("_var") else 1 for name in FEATURES["eda"]]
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
