"""What each kind of page is told, and what it may ask."""

import asyncio
import os
import secrets
import time
from pathlib import Path

from edge.common.axes import AXES
from edge.common.errors import AffectdError
from edge.console.pages import Pages
from edge.console.peer import Call, Peer
from edge.console.relay import PAGES_OWN, Relay
from edge.console.sound import SoundLine
from edge.console.traces import fetch_traces
from edge.study import views
from edge.study.state import Stage, Study
from edge.wire import requests
from edge.wire.calibration_text import describe
from edge.wire.client import Fields

# All that a participant's page learns of the daemon. The rest would give away the condition.
_FOR_PARTICIPANTS = {
    "info": ("blendshapes",),
    "expression": ("blendshapes", "vrm", "head_tilt_deg", "transition_s", "valid_for_s"),
    "response": ("text", "ssml"),
    "cue": ("kind", "duration_s"),
    "cancel": (),
    "visemes": ("time", "start_time", "shapes"),
}
_PARTICIPANTS_VERBS = ("turn_start", "turn_end", "speech_start", "speech_end")
_MICROPHONE_TROUBLES = ("refused", "absent", "muted")
_STUDYS_VERBS = ("session_start", "session_end", "condition", "topic", "go_on")
_CHARACTER_TROUBLES = {
    "file": "A participant's page could not load {} as a VRM 0.x or 1.0 file. Check console.vrm, "
    "and reload the page.",
    "webgl": "A participant's browser has no WebGL 2 with which to draw {}. Switch on its "
    "hardware acceleration, or use another.",
}
_BEAT_S = 0.5
_DONE: Fields = {"ok": True, "error": None}


class Hub:
    def __init__(
        self,
        relay: Relay,
        pages: Pages,
        study: Study | None,
        hello: dict[str, Fields],
        voice_path: Path,
    ) -> None:
        """`hello` is the first message for each role."""
        self._relay, self._pages, self._study, self._hello = relay, pages, study, hello
        self.peers: set[Peer] = set()
        self._floor: Peer | None = None
        """The one participant's page that speaks and may send. Any others only watch."""
        self._voice_path = voice_path
        self._line: SoundLine | None = None
        """Of the page that has the floor, while there is a voice."""
        self._microphone: Fields | None = None
        """From health. It outlasts a session, as the voice does."""
        self._pressing: Peer | None = None
        self._talk = secrets.token_hex(8)
        """New for each talk of a study, and each go at one. Unsent words belong to it."""
        self._stage: Stage | None = None
        relay.listeners.append(self._pass_on)
        if study:
            study.on_change = self._refresh

    async def serve(self, peer: Peer) -> None:
        peer.send("hello", self._hello[peer.role])
        self.peers.add(peer)
        self._refresh()
        for at_s, topic, body in self._relay.recap():
            _tell(peer, topic, body, max(0.001, time.monotonic() - at_s))
        try:
            await peer.serve(self._answer, self._hear)
        finally:
            self.peers.remove(peer)
            if self._floor is peer:
                self._floor = None
                self._refresh()

    async def beat(self) -> None:
        """A page that hears nothing knows that its own link is lost."""
        while True:
            self._refresh()
            for peer in self.peers:
                peer.send("beat", None)
            await asyncio.sleep(_BEAT_S)

    def _pass_on(self, topic: str, body: Fields) -> None:
        if topic == "health":
            heard = body["microphone"]
            self._microphone = heard if heard and heard["state"] != "lost" else None
        self._refresh()
        for peer in self.peers:
            _tell(peer, topic, body)

    def _refresh(self) -> None:
        relay, study = self._relay, self._study
        if study and study.stage == "ready" and self._stage != "ready":
            self._talk = secrets.token_hex(8)
        self._stage = study.stage if study else None
        self._follow_floor()
        for peer in self.peers:
            if peer.role == "operator":
                link: Fields = {"daemon": relay.presence, "problem": relay.problem}
                link |= {"character": self._character_problem}
                peer.show("link", link | {"participant": self._floor is not None})
                peer.show("study", views.for_operator(study) if study else None)
            else:
                floor = "yours" if self._floor is peer else "taken" if self._floor else "free"
                peer.show("link", {"ready": relay.presence == "online", "floor": floor})
                peer.show("voice", self._voice())
                view = views.for_participant(study, self._pages.address_of) if study else None
                peer.show("study", view and view | {"talk": self._talk})

    @property
    def _character_problem(self) -> str | None:
        if not (vrm := self._pages.vrm):
            return None
        if not os.access(vrm, os.R_OK):
            return f"{vrm} is missing or may not be read. Check console.vrm."
        trouble = min(filter(None, (peer.character_trouble for peer in self.peers)), default=None)
        return trouble and _CHARACTER_TROUBLES[trouble].format(vrm.name)

    @property
    def _may_listen(self) -> bool:
        session, study = self._relay.latest("session"), self._study
        is_talk = not study or study.stage == "talk"
        return (
            is_talk and self._relay.presence == "online" and bool(session and session["listening"])
        )

    def _voice(self) -> Fields | None:
        if not (microphone := self._microphone):
            return None
        shown = {key: microphone[key] for key in ("state", "input", "speaks")}
        return shown | {"is_open": self._may_listen}

    def _follow_floor(self) -> None:
        wanted = self._floor if self._microphone else None
        if self._line and self._line.peer is not wanted:
            self._line.close()
            self._line = None
        if wanted and not self._line:
            self._line = SoundLine(wanted, self._voice_path)
        if self._pressing and self._pressing is not self._floor:  # Or the turn would never end.
            self._pressing = None
            self._relay.tell("push_to_talk", {"pressed": False})

    def _hear(self, peer: Peer, sound: bytes) -> None:
        if self._line and self._line.peer is peer and self._may_listen:
            self._line.hear(sound)

    async def _answer(self, peer: Peer, call: Call) -> Fields:
        try:
            if peer.role == "operator":
                return await self._for_operator(call)
            return await self._for_participant(peer, call)
        finally:
            self._refresh()

    async def _for_operator(self, call: Call) -> Fields:
        if call.verb == "traces":
            status, problem = self._relay.latest("status"), self._relay.problem
            if not status or problem:
                raise AffectdError(problem or "The daemon is still loading.")
            return {**_DONE, **await fetch_traces(status["boot_id"])}
        if self._study and call.verb == "study":
            self._study.order(call.fields.get("screen"), call.fields.get("action"))
            return _DONE
        if self._study and call.verb in _STUDYS_VERBS:
            raise AffectdError("The study sets the session, condition and topic. Use its buttons.")
        if call.verb not in requests.VERBS:
            raise AffectdError("There is no such verb.")
        fields = {key: value for key, value in call.fields.items() if key != "id"}
        reply = self._outcome(call) or await self._ask(call, fields)
        if result := reply.get("calibration"):
            return reply | {"lines": [describe(axis, result[axis]) for axis in AXES]}
        return reply

    async def _for_participant(self, peer: Peer, call: Call) -> Fields:
        study, fields = self._study, call.fields
        if call.verb == "character":
            trouble = str(fields.get("trouble"))
            peer.character_trouble = trouble if trouble in _CHARACTER_TROUBLES else None
            return _DONE
        if reply := self._outcome(call):  # A late reply may have closed the talk.
            return _bare(reply)
        if call.verb == "floor" and (self._floor is None or fields.get("take")):
            self._floor = peer
        if self._floor is not peer:  # A page that has reconnected may wait for its own old socket.
            return {"ok": False, "error": "Another page is in use.", "unsure": call.again}
        if study and call.verb == "ready":
            study.proceed(fields.get("screen"))
        elif study and call.verb == "answers":
            study.answer(fields.get("form"), fields.get("values"))
        elif study and call.verb == "ticks":
            study.note_ticks(fields.get("form"), fields.get("values"))
        elif call.verb == "microphone" and fields.get("state") in _MICROPHONE_TROUBLES:
            if self._line:
                self._line.report(fields["state"])
        elif call.verb == "push_to_talk":
            is_pressed = fields.get("pressed") is True and self._may_listen
            self._pressing = peer if is_pressed else None
            self._relay.tell("push_to_talk", {"pressed": is_pressed})
        elif call.verb in _PARTICIPANTS_VERBS:
            if study and study.stage != "talk" and call.verb.startswith("turn_"):
                raise AffectdError("The conversation is not open now.")
            words = {"text": fields.get("text")} if call.verb == "turn_end" else {}
            return _bare(await self._ask(call, words))
        elif call.verb != "floor":
            raise AffectdError("This page may not ask that.")
        return _DONE

    async def _ask(self, call: Call, fields: Fields) -> Fields:
        """The daemon refuses it if another session has begun, which it is the first to know."""
        if call.session is None:
            raise AffectdError(self._relay.problem or "This page is out of date. Reload it.")
        fields = fields | {"for_session": call.session}
        if call.id:
            fields["id"] = PAGES_OWN + call.id
        return await self._relay.ask(call.verb, fields, again=call.again)

    def _outcome(self, call: Call) -> Fields | None:
        return self._relay.outcomes.get(PAGES_OWN + call.id) if call.id else None


def _bare(reply: Fields) -> Fields:
    return {key: reply[key] for key in ("ok", "error", "unsure") if key in reply}


def _tell(peer: Peer, topic: str, body: Fields, age_s: float = 0.0) -> None:
    if topic.startswith("reply/"):
        return
    if peer.role == "operator":
        peer.send(topic, body, age_s)
    elif topic == "session":  # Even the moment of a change could give away the condition.
        peer.show(topic, {"id": body["id"]})
    elif topic in _FOR_PARTICIPANTS:
        peer.send(topic, {key: body[key] for key in _FOR_PARTICIPANTS[topic]}, age_s)
