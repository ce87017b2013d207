"""What a set of models says about trials, window by window as the daemon would."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from edge.affect.bundle import Bundle
from edge.affect.evidence import Evidence
from edge.affect.fuser import body_fusion
from edge.affect.opinion import Panel
from edge.affect.recipe import Pace
from edge.common.axes import AXES, Axis, Profile
from edge.learn.examples import Example
from edge.learn.forests import Fitted
from edge.trials.read import Trial
from firmware_bridge.stream import Floats, Signal


class Predictor(Protocol):
    @property
    def columns(self) -> tuple[int, ...]: ...
    def p_high(self, inputs: Floats) -> Floats: ...
    def trust(self, quality: float) -> float: ...


Models = Mapping[tuple[Signal, Axis], Predictor]
Said = dict[tuple[Example, Axis, Signal], tuple[Floats, list[float]]]
"""The probability and the trust of each window in which the signal was usable."""
FUSED = "fused"
SIGNS = {"high": 1, "low": -1, None: 0}


@dataclass(frozen=True, slots=True)
class Outcome:
    trial: Trial
    axis: Axis
    source: str
    """A signal, FUSED, or the name of a control or a rival."""
    is_high: bool
    p_high: float | None
    """The mean over the windows that had one, whether or not it was enough for a level."""
    coverage: float
    """The share of the trial's windows that had one."""
    hops: Floats = field(default_factory=lambda: np.empty((0, 2)), compare=False)
    """For each window, if it publishes levels: the probability or NaN, and the level's sign."""


def outcome_of(example: Example, axis: Axis, source: str, hops: Floats) -> Outcome:
    """`hops` are of all the example's windows."""
    inside = hops[example.lead :]
    known = inside[~np.isnan(inside[:, 0]), 0]
    mean = float(known.mean()) if len(known) else None
    is_high = bool(example.label(axis))
    return Outcome(example.trial, axis, source, is_high, mean, len(known) / len(inside), inside)


def at_face_value(example: Example, signal: Signal, p_high: Floats) -> Floats:
    """As hops, of which each with a usable window has the level that its odds favour."""
    hops = np.tile([math.nan, 0.0], (len(example.ends_s), 1))
    hops[example.signals[signal].at] = np.column_stack([p_high, np.sign(p_high - 0.5)])
    return hops


def models_of(forests: Sequence[Fitted]) -> Models:
    return {(forest.signal, forest.axis): forest for forest in forests}


class _Loaded:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self.columns = tuple({int(c): 0 for its in panel.members for c in its.forest.columns})

    def p_high(self, inputs: Floats) -> Floats:
        return np.array([self._panel.judge(row)[0] for row in inputs])

    def trust(self, quality: float) -> float:
        return self._panel.trust(quality)


def models_in(bundle: Bundle) -> Models:
    return {key: _Loaded(panel) for key, panel in bundle.forests.items()}


def each_of(model: Predictor, signal: Signal, examples: Sequence[Example]) -> dict[Example, Floats]:
    """In one call for all that have the signal: scikit-learn's cost is mostly per call."""
    if not (parts := {e: e.signals[signal].inputs for e in examples if signal in e.signals}):
        return {}
    stops = np.cumsum([len(part) for part in parts.values()])
    p_high = model.p_high(np.vstack([*parts.values()]))
    return dict(zip(parts, np.split(p_high, stops[:-1]), strict=True))


def said_by(model: Predictor, signal: Signal, axis: Axis, p_high: Mapping[Example, Floats]) -> Said:
    return {
        (example, axis, signal): (
            its,
            [*map(model.trust, example.signals[signal].quality.tolist())],
        )
        for example, its in p_high.items()
    }


def said_of(examples: Sequence[Example], models: Models) -> Said:
    said: Said = {}
    for (signal, axis), model in models.items():
        said |= said_by(model, signal, axis, each_of(model, signal, examples))
    return said


def outcomes(
    examples: Sequence[Example], models: Models, profile: Profile, pace: Pace
) -> Iterator[Outcome]:
    """Fused for every labelled trial and axis, even with no answer; by signal where it has one."""
    said = said_of(examples, models)
    for example in examples:
        for axis in (axis for axis in AXES if example.label(axis) is not None):
            for signal in example.signals:
                if own := said.get((example, axis, signal)):
                    yield outcome_of(example, axis, signal, at_face_value(example, signal, own[0]))
            yield outcome_of(example, axis, FUSED, fused(example, axis, said, profile, pace))


def fused(example: Example, axis: Axis, said: Said, profile: Profile, pace: Pace) -> Floats:
    """The hops of all the example's windows."""
    ends_s = example.ends_s.tolist()
    evidence: list[list[Evidence]] = [[] for _ in ends_s]
    for signal, windows in example.signals.items():
        if own := said.get((example, axis, signal)):
            for at, p_high, trust in zip(windows.at.tolist(), own[0].tolist(), own[1], strict=True):
                evidence[at].append(pace.evidence(signal, axis, p_high, trust, ends_s[at]))
    fusion, hops = body_fusion(profile, pace, axis), []
    for end_s, its in zip(ends_s, evidence, strict=True):
        verdict = fusion.fuse(end_s, its)
        hops.append((fusion.p_high, SIGNS[verdict.level if verdict else None]))
    return np.array(hops, float)
