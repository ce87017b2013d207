"""Items, scale scores and features as observations, and as each person's mean in a condition."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from edge.modalities.table import MODALITIES
from edge.report.attempts import Person
from edge.report.talks import Episode, keyed, stars_in
from edge.wire.requests import Questionnaire

Kind = Literal["scale", "item", "feature"]


class Family(NamedTuple):
    """Measures whose tests are corrected together."""

    kind: Kind
    source: str
    """A form, or a signal."""
    points: int | None = None
    """Answers on five points and on seven are never pooled."""
    protocol: str | None = None
    """Nor are those of two protocols."""


@dataclass(frozen=True, slots=True)
class Observation:
    person: str
    condition: str
    topic: str | None
    episode: Episode
    family: Family
    measure: str
    value: float


class ScaleScore(NamedTuple):
    scale: str
    score: float | None
    answered: int
    items: int


Means = dict[str, dict[str, float]]
"""By condition, then person."""


def scale_scores(body: Questionnaire) -> Iterator[ScaleScore]:
    """The mean of a scale's keyed items, if at least half were answered."""
    scales = defaultdict(list)
    for item in body.items:
        if item.scale:
            scales[item.scale].append(keyed(item, body.points))
    for scale, values in scales.items():
        given = [value for value in values if value is not None]
        score = fmean(given) if 2 * len(given) >= len(values) else None
        yield ScaleScore(scale, score, len(given), len(values))


def episodes(person: Person) -> dict[tuple[str | None, str, str | None], Episode]:
    """By protocol, condition and topic. The items arousal and valence stand in for a rating."""
    found: dict[tuple[str | None, str, str | None], Episode] = defaultdict(Episode)
    for answers in person.answers:
        if answers.counts and answers.body.topic:
            episode = found[answers.about]
            episode.intended = answers.body.topic_state or episode.intended
            episode.stars |= stars_in(answers.body)
    for talk in person.talks:
        for rated in talk.ratings:
            if rated.counts:
                found[talk.about].stars[rated.axis] = rated.stars
    return dict(found)


def observations(person: Person) -> Iterator[Observation]:
    felt = episodes(person)
    for condition, topic, family, name, value in _values(person):
        if value is not None and math.isfinite(value):
            episode = felt.get((family.protocol, condition, topic)) or Episode()
            yield Observation(person.name, condition, topic, episode, family, name, value)


def _values(person: Person) -> Iterator[tuple[str, str | None, Family, str, float | None]]:
    for body, protocol in ((a.body, a.protocol) for a in person.answers if a.counts):
        scales = Family("scale", body.form, body.points, protocol)
        items = scales._replace(kind="item")
        for score in scale_scores(body):
            yield body.condition, body.topic, scales, score.scale, score.score
        for item in body.items:
            yield body.condition, body.topic, items, item.id, item.value
    for talk in (talk for talk in person.talks if talk.counts):
        for signal, values in talk.features.items():
            family = Family("feature", signal, None, talk.protocol)
            for name, value in zip(MODALITIES[signal].features, values.tolist(), strict=True):
                yield talk.condition, talk.topic, family, name, value


def person_means(found: Iterable[Observation]) -> dict[Family, dict[str, Means]]:
    """Each topic weighs the same, however long its talk."""
    values = defaultdict(list)
    for one in found:
        values[one.family, one.measure, one.condition, one.person].append(one.value)
    means: dict[Family, dict[str, Means]] = {}
    for (family, measure, condition, person), own in values.items():
        by_condition = means.setdefault(family, {}).setdefault(measure, {})
        by_condition.setdefault(condition, {})[person] = fmean(own)
    return means
