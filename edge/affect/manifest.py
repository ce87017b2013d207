"""The table of contents of a bundle."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from edge.affect.recipe import Recipe
from edge.affect.types import AXES, Axis
from firmware_bridge.samples import SIGNALS, Signal

FORMAT_VERSION = 1
FILE_NAME = "manifest.json"
CARD_NAME = "CARD.md"

PlainName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class ForestEntry(BaseModel):
    model_config = ConfigDict(frozen=True)

    signal: Signal
    axis: Axis
    file: PlainName
    sha256: str
    inputs: tuple[str, ...]
    """Feature names, in the order in which the forest's code indexes them."""


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int
    features_version: int
    id: PlainName
    synthetic: bool
    window_s: float
    baseline_s: float | None
    """The length of the baselines in training. A session's may differ."""
    recipe: Recipe
    forests: tuple[ForestEntry, ...]


def forest_file(signal: Signal, axis: Axis) -> str:
    return f"{signal}_{axis}.py"


def is_bundle_file(name: str) -> bool:
    return name in (FILE_NAME, CARD_NAME, *(forest_file(s, a) for s in SIGNALS for a in AXES))
