"""The table of contents of a bundle."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from edge.affect.recipe import Recipe
from edge.common.axes import AXES, Axis
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Signal

FORMAT_VERSION = 3
FILE_NAME = "manifest.json"
CARD_NAME = "CARD.md"

PlainName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class ForestEntry(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    signal: Signal
    axis: Axis
    file: PlainName
    sha256: str
    inputs: tuple[str, ...] = Field(max_length=1024)
    """Feature names, in the order in which the forest's code indexes them."""
    ranges: tuple[tuple[float, float], ...] = ()
    """For each input, the span of all but the outer 1% of the training windows."""
    output: Literal["probability", "log_odds"] = "probability"
    slope: float = 1.0
    """With the intercept, this recalibrates the output's log-odds."""
    intercept: float = 0.0
    trust: float = Field(default=1.0, ge=1e-4, le=1)
    """Scales its weight: the root of the share of a bit that it told about people held out."""
    usual_quality: float | None = Field(default=None, ge=1e-4, le=1)
    """If set, a window has more or less weight as its quality is above or below this."""


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int
    features_version: int = Field(ge=1)
    id: PlainName
    synthetic: bool
    window_s: float
    baseline_s: float | None
    """The length of the baselines in training. A session's may differ."""
    recipe: Recipe
    forests: tuple[ForestEntry, ...] = Field(max_length=64)

    @field_validator("recipe")
    @classmethod
    def _with_its_version(cls, recipe: Recipe, info: ValidationInfo) -> Recipe:
        return recipe.model_copy(update={"features_version": info.data.get("features_version")})


def is_bundle_file(name: str) -> bool:
    models = (f"{signal}_{axis}" for signal in MODALITIES for axis in AXES)
    return name in (FILE_NAME, CARD_NAME) or (name.startswith((*models,)) and name.endswith(".py"))
