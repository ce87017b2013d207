"""Whether the topics brought about the states that they were meant to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from edge.common.axes import AXES, Axis, Feeling, Level, State
from edge.report.attempts import Person
from edge.report.measures import episodes
from edge.report.paired import Comparison, compare, correct
from edge.report.talks import Episode
from edge.wire.requests import HIGH_ABOVE


@dataclass(frozen=True, slots=True)
class TopicRow:
    topic: str
    intended: State
    rated: Counter[State | None]
    """None where an axis was not rated."""
    mean_stars: dict[Axis, float | None]

    @property
    def share_as_intended(self) -> float | None:
        whole = self.rated.total() - self.rated[None]
        return self.rated[self.intended] / whole if whole else None


@dataclass(frozen=True, slots=True)
class TopicCheck:
    protocol: str | None
    rows: list[TopicRow]
    tests: list[Comparison]
    """For each axis, a person's mean rating of the topics meant to be high against the low."""


def rated_level(episode: Episode, axis: Axis) -> Level | None:
    stars = episode.stars.get(axis)
    return None if stars is None else "high" if stars > HIGH_ABOVE else "low"


def check_topics(people: Sequence[Person], protocol: str | None) -> TopicCheck:
    by_topic: dict[tuple[State, str], list[Episode]] = defaultdict(list)
    stars: dict[tuple[Axis, str, str], list[float]] = defaultdict(list)
    for person in people:
        for (its_protocol, _, topic), episode in episodes(person).items():
            if its_protocol == protocol and topic and episode.intended and episode.stars:
                by_topic[episode.intended, topic].append(episode)
                for axis, given in episode.stars.items():
                    level = getattr(Feeling.of(episode.intended), axis)
                    stars[axis, f"meant {level}", person.name].append(given)
    means: dict[Axis, dict[str, dict[str, float]]] = {axis: defaultdict(dict) for axis in AXES}
    for (axis, level, name), own in stars.items():
        means[axis][level][name] = fmean(own)
    tests = [compare(axis, "meant high", "meant low", means[axis]) for axis in AXES if means[axis]]
    correct(tests)
    rows = [_row(*key, by_topic[key]) for key in sorted(by_topic)]
    return TopicCheck(protocol, rows, tests)


def _row(intended: State, topic: str, found: list[Episode]) -> TopicRow:
    rated = Counter(Feeling(*(rated_level(one, axis) for axis in AXES)).state for one in found)
    given = {axis: [one.stars[axis] for one in found if axis in one.stars] for axis in AXES}
    return TopicRow(topic, intended, rated, {a: fmean(s) if s else None for a, s in given.items()})
