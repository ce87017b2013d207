"""Moving through the steps. Each move leaves its records in the progress, to be saved with it."""

from edge.common.axes import AXES
from edge.study.order import Step
from edge.study.progress import Progress, Record, new_id
from edge.study.protocol import Form, Protocol
from edge.wire.client import Fields
from edge.wire.requests import Outcome


class Ledger:
    def __init__(self, protocol: Protocol, steps: list[Step], progress: Progress) -> None:
        self._protocol, self._steps, self._progress = protocol, steps, progress
        if progress.run is None:
            self._open_run()
        if progress.answers is not None and progress.position < len(steps):
            self.answer(progress.answers)

    def begin(self) -> None:
        """A form that is shown again is the same attempt, and keeps what was ticked."""
        progress = self._progress
        if self._steps[progress.position].kind == "talk" and progress.position in progress.attempts:
            progress.attempt = new_id()
        self._note("begun")

    def finish_talk(self, began_at: float, ended_at: float) -> None:
        self._note("done")
        self._progress.position += 1
        self._progress.talk = (began_at, ended_at)

    def answer(self, given: dict[str, int | None]) -> None:
        progress, step = self._progress, self._steps[self._progress.position]
        form: Form = getattr(self._protocol, step.kind)
        stars = {
            axis: 1 + 4 * (value - 1) / (form.points - 1)
            for axis in AXES
            if (value := given.get(axis))
        }
        if stars and progress.talk:
            rating = Record(verb="rating", fields=stars | {"attempt": progress.attempt})
            rating.talk, rating.session_id = progress.talk, progress.session_id
            progress.unsynced.append(rating)
        fields = self._about(step, progress.attempt) | {
            "topic_state": step.topic and step.topic.state,
            "points": form.points,
            "items": [
                item.model_dump(include={"id", "scale", "reverse"}) | {"value": given.get(item.id)}
                for item in form.items
            ],
        }
        progress.unsynced.append(Record(verb="questionnaire", fields=fields))
        self._note("done")
        progress.move_to(progress.position + 1)

    def skip(self) -> None:
        """A talk's questions go with it."""
        progress = self._progress
        if (position := progress.position) < len(self._steps):
            following = position + 1 + (self._steps[position].kind == "talk")
            for skipped in range(position, following):
                self._record(skipped, "skipped", progress.attempt)
            progress.skipped.append(position)
            progress.move_to(following)

    def repeat_from(self, position: int) -> None:
        progress = self._progress
        for reached in sorted(n for n in progress.attempts if n >= position):
            self._record(reached, "repeated", progress.attempts[reached])
            del progress.attempts[reached]
        progress.skipped = [skipped for skipped in progress.skipped if skipped < position]
        progress.move_to(position)

    def end(self) -> None:
        if self._progress.position < len(self._steps):
            self._note("ended")

    def _open_run(self) -> None:
        """Progress of version 1 has steps behind it, whose attempts had no names."""
        progress = self._progress
        progress.run = new_id()
        for position in range(len(self._steps)):
            self._record(position, "planned", None)
        for position, step in enumerate(self._steps[: progress.position]):
            its_talk = position - (step.kind == "after_topic")
            is_skipped = position in progress.skipped or its_talk in progress.skipped
            self._record(position, "skipped" if is_skipped else "done", None)

    def _note(self, outcome: Outcome) -> None:
        self._record(self._progress.position, outcome, self._progress.attempt)

    def _record(self, position: int, outcome: Outcome, attempt: str | None) -> None:
        fields = self._about(self._steps[position], attempt)
        fields |= {"number": position + 1, "outcome": outcome}
        self._progress.unsynced.append(Record(verb="step", fields=fields))
        if outcome != "planned":
            self._progress.attempts[position] = attempt

    def _about(self, step: Step, attempt: str | None) -> Fields:
        return {
            "protocol": self._protocol.name,
            "run": self._progress.run,
            "attempt": attempt,
            "form": None if step.kind == "talk" else step.kind,
            "condition": step.condition,
            "topic": step.topic and step.topic.name,
        }
