"""How a bundle wants its signals cleaned, its features presented and its opinions followed."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge.affect.evidence import Evidence
from edge.affect.levels import Band
from edge.affect.references import REFERENCES, References
from edge.common.axes import AXES, Axis
from edge.modalities.base import HALF_LIFE_S, Cleaning
from edge.modalities.extract import FEATURES_VERSION, Extractor
from edge.modalities.ppg.beats import Detector
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Signal

RecipeName = Literal["default", "paper"]


class Pace(BaseModel):
    """How soon the default fusion follows. A bundle keeps its own, so a session replays as it ran.

    Each signal's half-life is an extra field, such as eda_half_life_s.
    """

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)
    __pydantic_extra__: dict[str, Annotated[float, Field(gt=0, le=3600)]] = Field(init=False)

    proof_s: float = Field(default=0.0, ge=0)
    """What it takes to end a level: the probability beyond its limit, times its seconds."""
    linger_s: float = Field(default=0.0, ge=0, le=3600)
    """How long a signal that has become unusable still counts, ever less, beside usable ones."""
    adds_up: bool = False
    """Whether signals that agree are surer than one alone. If not, their mean is taken."""
    bands: dict[Axis, Band] = Field(default_factory=dict)

    def half_life_s(self, signal: Signal) -> float:
        return self.__pydantic_extra__.get(f"{signal}_half_life_s", HALF_LIFE_S)

    def no_faster_than(self, half_life_s: float) -> Self:
        slowed = {f"{s}_half_life_s": max(half_life_s, self.half_life_s(s)) for s in MODALITIES}
        return self.model_copy(update=slowed)

    def evidence(
        self, signal: Signal, axis: Axis, p_high: float, trust: float, time_s: float
    ) -> Evidence:
        weight = MODALITIES[signal].weights[axis]
        return Evidence(signal, p_high, weight, time_s, self.half_life_s(signal), trust)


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
        refines = self.rejects_artefacts and self.features_version > 1
        choices = self.ppg_band_hz, self.detector, self.rejects_artefacts, refines
        return Extractor(length_s, Cleaning(mains_hz, *choices))

    @property
    def references(self) -> References:
        return REFERENCES[self.features_version]

    def inputs(self, signal: Signal) -> tuple[str, ...]:
        """The names of the values that the engine offers a forest.

        Against a baseline, a feature's own name is its difference from that. With a suffix, it is
        the difference from a reference that follows drift.
        """
        suffixes = self.references.suffixes if self.uses_baseline else ("",)
        return tuple(name + suffix for suffix in suffixes for name in MODALITIES[signal].features)


RECIPES: dict[RecipeName, Recipe] = {
    "default": Recipe(
        name="default",
        ppg_band_hz=(0.8, 7.0),
        detector="upstroke",
        rejects_artefacts=True,
        uses_baseline=True,
        pace=Pace.model_validate(
            {f"{name}_half_life_s": its.half_life_s for name, its in MODALITIES.items()}
            | {"proof_s": 0.2, "linger_s": 30.0, "adds_up": True}
            | {"bands": dict.fromkeys(AXES, Band())}
        ),
    ),
    "paper": Recipe(
        name="paper",
        ppg_band_hz=(0.5, 4.0),
        detector="peak",
        rejects_artefacts=False,
        uses_baseline=False,
    ),
}
