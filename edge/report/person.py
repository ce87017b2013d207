"""One participant, over all their sessions."""

from dataclasses import dataclass
from functools import cached_property

from edge.report.attempts import Attempt, marked_attempts, recorded_attempts
from edge.report.summary import SessionSummary
from edge.report.talks import Answers, Talk


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    visits: list[SessionSummary]
    """In the order in which they were recorded."""
    attempts: list[Attempt]

    @classmethod
    def of(cls, name: str, visits: list[SessionSummary]) -> "Person":
        return cls(name, visits, [*marked_attempts(visits), *recorded_attempts(visits)])

    @cached_property
    def protocols(self) -> set[str]:
        """Those whose steps were recorded, so that nothing about them has to be inferred."""
        return {attempt.protocol for attempt in self.attempts if attempt.protocol}

    @property
    def talks(self) -> list[Talk]:
        return [talk for visit in self.visits for talk in visit.talks]

    @property
    def answers(self) -> list[Answers]:
        return [answers for visit in self.visits for answers in visit.answers]

    @property
    def is_in_study(self) -> bool:
        return bool(self.attempts) or any(talk.answers for talk in self.talks)
