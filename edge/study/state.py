"""Where a participant is in a study, and what they and the operator may do there."""

import logging
from collections.abc import Callable
from typing import Literal

from edge.common.errors import AffectdError
from edge.study.ledger import Ledger
from edge.study.order import Step, steps
from edge.study.progress import Store, progress_path
from edge.study.protocol import Form, Protocol

log = logging.getLogger(__name__)

Stage = Literal[
    "waiting", "welcome", "baseline", "ready", "talk", "closing", "form", "saving", "held", "over"
]
Answers = dict[str, int | None]
_MOVED_ON = "The study has moved on. Look again."


class Study:
    def __init__(self, protocol: Protocol, pseudonym: str, *, restart: bool = False) -> None:
        self.protocol, self.pseudonym = protocol, pseudonym
        self.steps = steps(protocol, pseudonym)
        path = progress_path(pseudonym, protocol.name)
        self.store = Store(path, [str(step) for step in self.steps], restart=restart)
        self.progress = self.store.progress
        self.ledger = Ledger(protocol, self.steps, self.progress)
        self.stage: Stage = "waiting"
        self.problem: str | None = None
        self.on_change: Callable[[], None] = lambda: None
        self.may_proceed = False
        self.ordered: str | None = None
        """The operator's action, until the runner has carried it out."""
        self._ticks: tuple[str, Answers] = ("", {})
        """An attempt, and what is ticked on its form so far."""

    @property
    def step(self) -> Step:
        return self.steps[min(self.progress.position, len(self.steps) - 1)]

    @property
    def form(self) -> Form:
        form: Form = getattr(self.protocol, self.step.kind)
        return form

    @property
    def screen(self) -> str:
        """A button names the screen that it was on, so that a second press does nothing."""
        return f"{self.progress.attempt}-{self.stage}"

    @property
    def actions(self) -> list[str]:
        """What the operator may do now."""
        if self.stage == "over":
            return []
        found = ["continue"] * (self.stage in ("welcome", "baseline", "ready", "talk", "held"))
        if self.stage in ("ready", "talk", "form", "held"):
            found += ["skip", "repeat"] if self.topic_to_repeat() is not None else ["skip"]
        return [*found, "end"]

    def order(self, screen: object, action: object) -> None:
        if screen != self.screen or action not in self.actions or self.ordered:
            raise AffectdError(_MOVED_ON)
        if action == "continue":
            self.may_proceed = True
        else:
            self.ordered = str(action)

    def proceed(self, screen: object) -> None:
        """The participant is ready."""
        if screen != self.screen or self.stage not in ("welcome", "ready"):
            raise AffectdError(_MOVED_ON)
        self.may_proceed = True

    def answer(self, attempt: object, values: object) -> None:
        self.ledger.answer(self._checked(attempt, values))
        self.store.save()
        self.show("saving")

    def note_ticks(self, attempt: object, values: object) -> None:
        self._ticks = (self.progress.attempt, self._checked(attempt, values))

    def keep_ticks(self) -> None:
        """Takes a form that is cut short as answered, unless it is still blank."""
        attempt, values = self._ticks
        if attempt == self.progress.attempt and any(values.values()):
            self.ledger.answer(values)

    def _checked(self, attempt: object, values: object) -> Answers:
        is_open = self.stage == "form" and self.ordered in (None, "end")
        if not is_open or attempt != self.progress.attempt:
            raise AffectdError("These questions are no longer open.")
        points = range(1, self.form.points + 1)
        if not (
            isinstance(values, dict)
            and values.keys() == {item.id for item in self.form.items}
            and all(v is None or (type(v) is int and v in points) for v in values.values())
        ):
            raise AffectdError("The answers do not fit the questions. Reload the page.")
        return values

    def topic_to_repeat(self) -> int | None:
        """The last one that was begun."""
        until = min(self.progress.position + (self.stage == "talk"), len(self.steps))
        return max((n for n in range(until) if self.steps[n].kind == "talk"), default=None)

    def show(self, stage: Stage) -> None:
        if stage != self.stage and stage in ("baseline", "talk", "form"):
            log.info("Baseline." if stage == "baseline" else f"Step: {self.step}.")
        self.stage, self.may_proceed = stage, False
        self.on_change()
