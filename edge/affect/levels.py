"""From a probability that is followed over time to a level, or to none."""

import math
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge.common.axes import Level

MARGIN = 0.03
"""Only a probability this far beyond one half can speak for a level."""


class Band(BaseModel):
    """The probabilities at which an axis is unknown. Training sets it on people held out."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    low: float = Field(default=0.4, ge=0, le=0.5)
    high: float = Field(default=0.6, ge=0.5, le=1)
    slope: float = Field(default=1.0, gt=0, le=10)
    """Of the log-odds. Smoothed probabilities are less sure than they should be."""

    @model_validator(mode="after")
    def _is_open(self) -> Self:
        if self.low == self.high:
            raise ValueError("low must be under high")
        return self


def sharpened(p_high: float, slope: float) -> float:
    """With its log-odds multiplied."""
    high, low = math.pow(p_high, slope), math.pow(max(1 - p_high, 0.0), slope)
    return high / (high + low)


class Holding:
    """A level that outlasts a blip.

    The case against it adds up over time (Page 1954, Biometrika 41:100), so a strong one ends it
    at once and a weak one has to last. Odds count against it from halfway back to even, or with no
    band, as in bundles of format 1, only where they speak for the other level.
    """

    def __init__(self, proof_s: float, band: Band | None) -> None:
        self.level: Level | None = None
        self._proof_s, self._against_s, self._yields = proof_s, 0.0, band is not None
        self._low, self._high = (band.low, band.high) if band else (0.5 - MARGIN, 0.5 + MARGIN)
        halfway = (self._high + 0.5) / 2, (self._low + 0.5) / 2
        self._kept = halfway if band else (self._low, self._high)

    def follow(self, p_high: float, step_s: float, *, is_defended: bool = True) -> Level | None:
        """NaN, for no evidence, ends any level."""
        if math.isnan(p_high):
            self.level = None
        if is_defended := is_defended and self.level is not None:
            against = self._kept[0] - p_high if self.level == "high" else p_high - self._kept[1]
            self._against_s = max(0.0, self._against_s + against * step_s)
        if not is_defended or self._against_s >= self._proof_s:
            self._against_s = 0.0
            if p_high >= self._high or p_high <= self._low:
                self.level = "high" if p_high > 0.5 else "low"
            elif self._yields:
                self.level = None
        return self.level
