"""One participant, over all their sessions."""

from dataclasses import dataclass
from functools import cached_property

from edge.report.attempts import StepAttempt, marked_attempts, recorded_attempts
from edge.report.summary import SessionSummary
from edge.report.talks import Answers, TopicAttempt


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    summaries: list[SessionSummary]
    """In the order in which they were recorded."""
    attempts: list[StepAttempt]

    @classmethod
    def of(cls, name: str, summaries: list[SessionSummary]) -> "Person":
        return cls(name, summaries, [*marked_attempts(summaries), *recorded_attempts(summaries)])

    @cached_property
    def protocols(self) -> set[str]:
        """Those whose steps were recorded, so that nothing about them has to be inferred."""
        return {attempt.protocol for attempt in self.attempts if attempt.protocol}

    @property
    def talks(self) -> list[TopicAttempt]:
        return [talk for summary in self.summaries for talk in summary.talks]

    @property
    def answers(self) -> list[Answers]:
        return [answers for summary in self.summaries for answers in summary.answers]

    @property
    def is_in_study(self) -> bool:
        return bool(self.attempts) or any(talk.answers for talk in self.talks)
