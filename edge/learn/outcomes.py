"""What a set of models says about trials, window by window as the daemon would."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edge.affect.bundle import Bundle
from edge.affect.evidence import Evidence
from edge.affect.fuser import body_fusion
from edge.affect.opinion import Panel
from edge.affect.recipe import Pace
from edge.common.axes import AXES, Axis, Profile, Verdict
from edge.learn.examples import Example
from edge.learn.forests import Fitted
from edge.trials.read import Trial
from firmware_bridge.stream import Floats, Signal


class Predictor(Protocol):
    def p_high(self, inputs: Floats) -> Floats: ...
    def trust(self, quality: float) -> float: ...


Models = Mapping[tuple[Signal, Axis], Predictor]
FUSED = "fused"


@dataclass(frozen=True, slots=True)
class Outcome:
    trial: Trial
    axis: Axis
    source: str
    """A signal, FUSED, or the name of a control."""
    is_high: bool
    p_high: float | None
    """The mean over the windows that had an answer."""
    coverage: float
    """The share of the trial's windows that had one."""


def models_of(forests: Sequence[Fitted]) -> Models:
    return {(forest.signal, forest.axis): forest for forest in forests}


class _Loaded:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    def p_high(self, inputs: Floats) -> Floats:
        return np.array([self._panel.judge(row)[0] for row in inputs])

    def trust(self, quality: float) -> float:
        return self._panel.trust(quality)


def models_in(bundle: Bundle) -> Models:
    return {key: _Loaded(panel) for key, panel in bundle.forests.items()}


def outcomes(
    examples: Sequence[Example], models: Models, profile: Profile, pace: Pace
) -> list[Outcome]:
    """Fused for every labelled trial and axis, even with no answer; by signal where it has one."""
    said: dict[tuple[Example, Axis, Signal], Floats] = {}
    for (signal, axis), model in models.items():
        # One call for all trials: scikit-learn's cost is mostly per call.
        if having := [example for example in examples if signal in example.signals]:
            parts = [example.signals[signal].inputs for example in having]
            split = np.split(
                model.p_high(np.vstack(parts)), np.cumsum([len(part) for part in parts])[:-1]
            )
            said |= {(e, axis, signal): p for e, p in zip(having, split, strict=True)}
    return [
        outcome
        for example in examples
        for axis in AXES
        for outcome in _of_trial(
            example,
            axis,
            {s: said[example, axis, s] for s in example.signals if (example, axis, s) in said},
            models,
            profile,
            pace,
        )
    ]


def _of_trial(
    example: Example,
    axis: Axis,
    said: Mapping[Signal, Floats],
    models: Models,
    profile: Profile,
    pace: Pace,
) -> Iterator[Outcome]:
    if (is_high := example.label(axis)) is None:
        return
    count = len(example.ends_s)
    for signal, p_high in said.items():
        yield Outcome(example.trial, axis, signal, is_high, p_high.mean(), len(p_high) / count)
    verdicts = fuse_windows(example, axis, said, models, profile, pace)
    known = [verdict.p_high for verdict in verdicts if verdict.p_high is not None]
    mean = float(np.mean(known)) if known else None
    yield Outcome(example.trial, axis, FUSED, is_high, mean, len(known) / count)


def fuse_windows(
    example: Example,
    axis: Axis,
    said: Mapping[Signal, Floats],
    models: Models,
    profile: Profile,
    pace: Pace,
) -> list[Verdict]:
    """A verdict for each window, from each signal's probabilities for its usable ones."""
    evidence: list[list[Evidence]] = [[] for _ in example.ends_s]
    for signal, p_high in said.items():
        windows = example.signals[signal]
        for at, p, quality in zip(windows.at, p_high, windows.quality, strict=True):
            trust = models[signal, axis].trust(quality)
            evidence[at].append(pace.evidence(signal, axis, p, trust, example.ends_s[at]))
    verdicts = map(body_fusion(profile, pace.proof_s).fuse, example.ends_s, evidence)
    return [verdict or Verdict(doubt="no_signal") for verdict in verdicts]
