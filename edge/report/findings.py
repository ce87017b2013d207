"""Everything that is worked out from a cohort, for the page and the tables to show."""

import itertools
from dataclasses import dataclass

from edge.report.agreement import Agreement, agreement_table
from edge.report.measures import Family, Means, Observation, observations, person_means
from edge.report.paired import Comparison, compare, correct
from edge.report.people import Cohort
from edge.report.topic_check import TopicCheck, check_topics

CONDITIONS = ("empathetic", "compassionate", "mirror", "neutral")
"""The control comes last, so that a difference from it reads the usual way round."""

_KINDS = ("scale", "item", "feature")


@dataclass(frozen=True, slots=True)
class Compared:
    family: Family
    conditions: list[str]
    means: dict[str, Means]
    """By measure."""
    tests: list[Comparison]
    """For each measure and pair of conditions."""


@dataclass(frozen=True, slots=True)
class Findings:
    cohort: Cohort
    agreement: list[Agreement]
    observations: list[Observation]
    families: list[Compared]
    topics: list[TopicCheck]
    """For each protocol that has a rated topic with an intended state."""


def analyse(cohort: Cohort) -> Findings:
    observed = [one for person in cohort.people for one in observations(person)]
    families = [_compared(family, means) for family, means in person_means(observed).items()]
    families.sort(key=lambda c: (c.family.protocol or "", _KINDS.index(c.family.kind)))
    protocols = sorted(cohort.protocols, key=lambda name: name or "")
    agreement = [row for protocol in protocols for row in agreement_table(cohort, protocol)]
    checks = (check_topics(cohort.people, protocol) for protocol in protocols)
    return Findings(cohort, agreement, observed, families, [c for c in checks if c.rows])


def _compared(family: Family, means: dict[str, Means]) -> Compared:
    conditions = [name for name in CONDITIONS if any(name in each for each in means.values())]
    tests = [
        compare(measure, first, second, values)
        for measure, values in means.items()
        for first, second in itertools.combinations(conditions, 2)
    ]
    correct(tests)
    return Compared(family, conditions, means, tests)
