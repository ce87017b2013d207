"""Taking one participant through a protocol, a step at a time. Any step may begin again."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from edge.study.connection import DaemonConnection, Interrupted
from edge.study.progress import Noticed
from edge.study.remote import Remote
from edge.study.state import Stage, Study
from edge.wire.client import Fields

log = logging.getLogger(__name__)

_RETAINED_S = 1.0  # A running daemon's status has come by then.
_POLL_S = 0.05
_RETRY_S = 1.0
_SLOWEST_WORDS_PER_S = 1.2
_STOPPED = "The participant asked to stop. Talk with them before you go on."
_ALERTED = "The participant may have told of a danger. Attend to them before you go on."
_ENDING = "The study ends once all is saved. End early again leaves that to the same command."


class _Ordered(Exception):
    """The operator has chosen another step."""


class Runner:
    def __init__(self, study: Study, daemon: Remote) -> None:
        self._study, self._daemon = study, daemon
        self._store, self._progress, self._ledger = study.store, study.progress, study.ledger
        self._connection = DaemonConnection(daemon, study.protocol, study.pseudonym, study.store)
        self._refusal: str | None = None
        self._is_welcomed = self._has_opened = self._has_begun = self._is_ending = False
        self._began_s, self._spoken_by_s = time.monotonic(), 0.0

    def hear(self, topic: str, body: Fields) -> None:
        """Every message of the daemon."""
        self._connection.hear(topic, body)
        if topic == "session" and body["pseudonym"] == self._study.pseudonym:
            self._notice(body)
        elif topic == "reply/speech_end" and self._study.stage == "closing":
            self._spoken_by_s = 0.0
        elif topic == "response" and self._study.stage == "talk":
            self._has_opened |= body["kind"] == "opening"
            if self._has_opened and body["dialog"]["stage"] not in ("asking", "stopped"):
                words = len(body["text"].split())
                self._spoken_by_s = time.monotonic() + 2 + words / _SLOWEST_WORDS_PER_S
                self._study.show("closing")

    def _notice(self, session: Fields) -> None:
        progress = self._progress
        before = progress.noticed if progress.noticed.session_id == session["id"] else Noticed()
        now = Noticed(
            session_id=session["id"], alerts=session["alerts"], is_agent_held=bool(session["held"])
        )
        if now.alerts > before.alerts:
            progress.held = _ALERTED
        elif now.is_agent_held and not before.is_agent_held:
            progress.held = progress.held or _STOPPED
        if now != progress.noticed:
            progress.noticed = now
            if self._has_begun:  # Until then, --restart has not replaced the file.
                self._store.save()

    async def run(self) -> None:
        """Raises AffectdError if the daemon, when it is first heard, is not fit for the study."""
        try:
            while self._study.stage != "over":
                try:
                    if not self._has_begun:
                        await self._until(lambda: self._daemon.presence == "online")
                        self._connection.refuse_if_unfit()
                        self._progress.save(self._store.path)
                        self._has_begun = True
                    await self._advance()
                    self._refusal = None
                except Interrupted as reason:
                    self._refusal = str(reason) or None
                    self._study.show("saving" if self._study.stage == "saving" else "waiting")
                    await asyncio.sleep(_RETRY_S if self._refusal else 0)
                except _Ordered:
                    await self._obey()
        finally:
            with contextlib.suppress(Interrupted, TimeoutError):
                if self._has_begun:
                    await asyncio.wait_for(self._connection.end_topic(), _RETRY_S)

    async def _advance(self) -> None:
        progress = self._progress
        if self._is_ending:
            await self._finish()
        elif progress.held:
            log.warning("The study waits for you. %s", progress.held)
            self._study.show("held")
            await self._keep_up()
            await self._until(lambda: self._study.may_proceed)
            progress.held = None
        elif progress.position == len(self._study.steps):
            await self._finish()
        elif any(record.verb == "questionnaire" for record in self._connection.unsent):
            await self._join("saving")
        elif self._study.step.kind == "talk":
            await self._prepare()
            await self._talk()
        else:
            await self._question()
        self._store.save()

    async def _join(self, stage: Stage) -> None:
        if not self._connection.is_intact or stage == "saving":
            self._study.show(stage)
        await self._until(lambda: self._daemon.presence == "online")
        await self._connection.join(self._study.step.condition)

    async def _keep_up(self) -> None:
        """As joining, where nobody should have to wait for the daemon."""
        if self._daemon.presence == "online" and self._connection.is_mine:
            with contextlib.suppress(Interrupted):
                await self._connection.join(self._study.step.condition)

    async def _finish(self) -> None:
        progress, sitting = self._progress, self._connection
        self._study.show("saving")
        await self._until(lambda: self._daemon.presence == "online")
        if self._is_ending and sitting.is_anothers:  # Opening ours again would end theirs.
            self._study.show("over")
            return
        await sitting.join(self._study.step.condition)
        await self._until(lambda: bool(sitting.unsent) or not progress.unsynced, needs_session=True)
        if not progress.unsynced:
            await sitting.end_session()
            progress.finished = progress.position == len(self._study.steps)
            self._study.show("over")

    async def _prepare(self) -> None:
        await self._join("waiting")
        if self._progress.position == 0 and not self._is_welcomed:
            await self._offer("welcome")
            self._is_welcomed = True
        if not self._progress.has_baseline:
            await self._wait_until_fit()
            await self._take_baseline()
        await self._connection.set_condition(self._study.step.condition)
        await self._offer("ready")
        await self._wait_until_fit()
        await self._connection.set_condition(self._study.step.condition)

    async def _offer(self, stage: Stage) -> None:
        self._study.show(stage)
        await self._until(lambda: self._study.may_proceed, needs_session=True)

    async def _wait_until_fit(self) -> None:
        if self._connection.obstacle:
            self._study.show("waiting")
            await self._until(lambda: not self._connection.obstacle, needs_session=True)

    async def _take_baseline(self) -> None:
        def is_taken() -> bool:
            health = self._connection.latest("health")
            if health.get("seq", -1) < asked or time.monotonic() < rested_s:
                return False
            return not (self._connection.has_device and health["baseline"]["collecting"])

        self._study.show("baseline")
        asked = (await self._connection.ask("baseline"))["seq"]
        rested_s = time.monotonic() + self._study.protocol.baseline.rest_s
        await self._until(lambda: self._study.may_proceed or is_taken(), needs_session=True)
        self._progress.has_baseline = True
        self._store.save()

    async def _talk(self) -> None:
        def is_over() -> bool:
            if self._study.stage == "closing" or self._study.may_proceed or progress.held:
                return True
            session = self._connection.latest("session")
            if (session["condition"], session["topic"]) != (condition, name):
                progress.held = "Another client changed the condition or the topic."
                raise Interrupted
            return False

        progress, (_, condition, topic) = self._progress, self._study.step
        assert topic is not None
        name, self._has_opened = topic.name, False
        self._ledger.begin()
        self._store.save()
        await self._connection.send()
        await self._connection.listen(is_open=True)
        self._study.show("talk")
        await self._connection.ask("topic", topic=name, attempt=progress.attempt)
        began_s = time.time()
        await self._until(is_over, needs_session=True)
        self._ledger.finish_talk(began_s, time.time())
        self._store.save()
        await self._connection.listen(is_open=False)
        if self._study.stage == "closing":
            await self._until(lambda: time.monotonic() > self._spoken_by_s, needs_session=True)
        self._study.show("closing")  # Not yet held: a Continue pressed now would be lost.
        await self._connection.end_topic()
        progress.talk = (began_s, time.time())

    async def _question(self) -> None:
        """The participant answers while the feeling is fresh, whether or not the daemon is back."""
        self._ledger.begin()
        self._store.save()
        self._study.show("form")
        await self._keep_up()
        await self._until(lambda: self._study.stage != "form")

    async def _obey(self) -> None:
        progress, action = self._progress, self._study.ordered
        self._study.ordered, self._is_welcomed = None, True
        if action == "skip":
            self._ledger.skip()
        elif action == "repeat":
            self._ledger.repeat_from(self._study.topic_to_repeat() or 0)
        elif self._is_ending or not self._has_begun:
            self._study.show("over")
            return
        else:
            self._study.keep_ticks()
            self._ledger.end()
            self._is_ending = True
        progress.held = progress.held if self._is_ending else None
        self._store.save()
        self._study.show("waiting")
        await self._keep_up()
        with contextlib.suppress(Interrupted):
            if self._connection.is_mine:
                await self._connection.ask("mark", label=f"study: {action}")

    async def _until(self, is_so: Callable[[], bool], *, needs_session: bool = False) -> None:
        while True:
            self._report(self._connection.obstacle or self._refusal or self._store.problem)
            if self._study.ordered:
                raise _Ordered
            if self._progress.held and self._study.stage in (
                "welcome",
                "baseline",
                "ready",
                "form",
            ):
                raise Interrupted
            if needs_session and not self._connection.is_intact:
                raise Interrupted
            if is_so():
                return
            await asyncio.sleep(_POLL_S)

    def _report(self, problem: str | None) -> None:
        presence = self._daemon.presence
        problem = f"{problem} {_ENDING}" if problem and self._is_ending else problem
        is_early = presence == "unknown" and time.monotonic() < self._began_s + _RETAINED_S
        if problem != self._study.problem and presence != "starting" and not is_early:
            log.warning(problem or "That is now in order.")
            self._study.problem = problem
