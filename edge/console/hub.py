"""What each kind of page is told, and what it may ask."""

import asyncio
import secrets
import time

from edge.common.axes import AXES
from edge.common.errors import AffectdError
from edge.console.pages import Pages
from edge.console.peer import Call, Peer
from edge.console.relay import Relay
from edge.study import views
from edge.study.state import Stage, Study
from edge.wire import requests
from edge.wire.calibration_text import describe
from edge.wire.client import Fields

# All that a participant's page learns of the daemon. The rest would give away the condition.
_FOR_PARTICIPANTS = {
    "info": ("blendshapes",),
    "expression": ("blendshapes", "head_tilt_deg", "transition_s", "valid_for_s"),
    "response": ("text", "ssml"),
}
_PARTICIPANTS_VERBS = ("turn_start", "turn_end", "speech_start", "speech_end")
_STUDYS_VERBS = ("session_start", "session_end", "condition", "topic", "go_on")
_BEAT_S = 0.5
_DONE: Fields = {"ok": True, "error": None}


class Hub:
    def __init__(
        self, relay: Relay, pages: Pages, study: Study | None, hello: dict[str, Fields]
    ) -> None:
        """`hello` is the first message for each role."""
        self._relay, self._pages, self._study, self._hello = relay, pages, study, hello
        self.peers: set[Peer] = set()
        self._floor: Peer | None = None
        """The one participant's page that speaks and may send. Any others only watch."""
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
            await peer.serve(self._answer)
        finally:
            self.peers.remove(peer)
            if self._floor is peer:
                self._floor = None

    async def beat(self) -> None:
        """A page that hears nothing knows that its own link is lost."""
        while True:
            self._refresh()
            for peer in self.peers:
                peer.send("beat", None)
            await asyncio.sleep(_BEAT_S)

    def _pass_on(self, topic: str, body: Fields) -> None:
        self._refresh()
        for peer in self.peers:
            _tell(peer, topic, body)

    def _refresh(self) -> None:
        relay, study = self._relay, self._study
        if study and study.stage == "ready" and self._stage != "ready":
            self._talk = secrets.token_hex(8)
        self._stage = study.stage if study else None
        for peer in self.peers:
            if peer.role == "operator":
                link = {"daemon": relay.presence, "problem": relay.problem}
                peer.show("link", link | {"participant": self._floor is not None})
                peer.show("study", views.for_operator(study) if study else None)
            else:
                floor = "yours" if self._floor is peer else "taken" if self._floor else "free"
                peer.show("link", {"ready": relay.presence == "online", "floor": floor})
                view = views.for_participant(study, self._pages.address_of) if study else None
                peer.show("study", view and view | {"talk": self._talk})

    async def _answer(self, peer: Peer, call: Call) -> Fields:
        try:
            if peer.role == "operator":
                return await self._for_operator(call)
            return await self._for_participant(peer, call)
        finally:
            self._refresh()

    async def _for_operator(self, call: Call) -> Fields:
        if self._study and call.verb == "study":
            self._study.order(call.fields.get("screen"), call.fields.get("action"))
            return _DONE
        if self._study and call.verb in _STUDYS_VERBS:
            raise AffectdError("The study sets the session, condition and topic. Use its buttons.")
        if call.verb not in requests.VERBS:
            raise AffectdError("There is no such verb.")
        fields = {key: value for key, value in call.fields.items() if key != "id"}
        reply = await self._ask(call, fields)
        if result := reply.get("calibration"):
            return reply | {"lines": [describe(axis, result[axis]) for axis in AXES]}
        return reply

    async def _for_participant(self, peer: Peer, call: Call) -> Fields:
        study, fields = self._study, call.fields
        if call.verb == "floor" and (self._floor is None or fields.get("take")):
            self._floor = peer
        if self._floor is not peer:
            raise AffectdError("Another page is in use.")
        if study and call.verb == "ready":
            study.proceed(fields.get("screen"))
        elif study and call.verb == "answers":
            study.answer(fields.get("form"), fields.get("values"))
        elif call.verb in _PARTICIPANTS_VERBS:
            if study and study.stage != "talk" and call.verb.startswith("turn_"):
                raise AffectdError("The conversation is not open now.")
            words = {"text": fields.get("text")} if call.verb == "turn_end" else {}
            reply = await self._ask(call, words)
            return {"ok": reply["ok"], "error": reply["error"]}
        elif call.verb != "floor":
            raise AffectdError("This page may not ask that.")
        return _DONE

    async def _ask(self, call: Call, fields: Fields) -> Fields:
        """The daemon refuses it if another session has begun, which it is the first to know."""
        if call.session is None:
            raise AffectdError(self._relay.problem or "This page is out of date. Reload it.")
        return await self._relay.ask(call.verb, fields | {"for_session": call.session})


def _tell(peer: Peer, topic: str, body: Fields, age_s: float = 0.0) -> None:
    if topic.startswith("reply/"):
        return
    if peer.role == "operator":
        peer.send(topic, body, age_s)
    elif topic == "session":  # Even the moment of a change could give away the condition.
        peer.show(topic, {"id": body["id"]})
    elif topic in _FOR_PARTICIPANTS:
        peer.send(topic, {key: body[key] for key in _FOR_PARTICIPANTS[topic]}, age_s)
