"""The published estimates against the participants' own ratings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge.common.axes import AXES, Axis
from edge.learn.outcomes import Outcome
from edge.learn.scores import Interval, credit, score
from edge.report.hops import SOURCES, WORDS
from edge.report.people import Cohort
from edge.report.summary import SessionSummary
from edge.report.talks import Rated
from edge.trials.trial import Trial, TrialSource
from edge.wire.requests import HIGH_ABOVE

CHANCE = 0.5


@dataclass(frozen=True, slots=True)
class Agreement:
    """Counted by rating. The rates are of the ratings that had an estimate."""

    protocol: str | None
    axis: Axis
    source: str
    ratings: int
    answered: int
    people: int
    agreement: float | None
    majority_rate: float | None
    """What always guessing the more common level would score."""
    balanced_accuracy: float | None
    """None unless both levels were rated."""
    balanced_accuracy_95: Interval | None

    @property
    def unknown_share(self) -> float:
        return 1 - self.answered / self.ratings


def agreement_table(cohort: Cohort, protocol: str | None) -> Iterator[Agreement]:
    counted = [
        (name, s, r)
        for name, s in cohort.summaries
        for r in s.ratings
        if r.counts and r.protocol == protocol
    ]
    has_words = any(WORDS in rated.estimates for _, _, rated in counted)
    for axis in AXES:
        for source in SOURCES:
            found = [_outcome(*one, source) for one in counted if one[2].axis == axis]
            if found and (has_words or source != WORDS):
                yield _agreement(protocol, found)


def _outcome(person: str, summary: SessionSummary, rated: Rated, source: str) -> Outcome:
    samples = TrialSource((summary.path,), ())
    trial = Trial(
        person, samples, rated.start_s, rated.end_s, "rated", None, None, summary.path, ""
    )
    p_high, coverage = rated.estimates.get(source, (None, 0.0))
    return Outcome(trial, rated.axis, source, rated.stars > HIGH_ABOVE, p_high, coverage)


def _agreement(protocol: str | None, outcomes: list[Outcome]) -> Agreement:
    answered = [outcome for outcome in outcomes if outcome.p_high is not None]
    is_high = np.array([outcome.is_high for outcome in answered], bool)
    right = credit(is_high, np.array([outcome.p_high for outcome in answered]))
    scored = score(outcomes, "published", len(outcomes))
    return Agreement(
        protocol,
        outcomes[0].axis,
        outcomes[0].source,
        len(outcomes),
        len(answered),
        len({outcome.trial.person for outcome in answered}),
        float(right.mean()) if answered else None,
        float(max(is_high.mean(), 1 - is_high.mean())) if answered else None,
        scored.balanced_accuracy if scored else None,
        scored.balanced_accuracy_95 if scored else None,
    )
