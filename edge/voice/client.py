"""The voice as a client of the daemon: it joins the ears and the mouth to the broker."""

import contextlib
import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import BaseModel, ValidationError

from edge.config.settings import Config
from edge.voice import archive
from edge.voice.button import Button
from edge.voice.ears import Attention, Ears
from edge.voice.echo import Echo
from edge.voice.mouth import Mouth, Reply
from edge.voice.report import Reporter
from edge.voice.rig import open_ports
from edge.voice.synthesis import Prosody, Synthesiser
from edge.voice.turns import Began, Ended, Heard, Listener, SoFar
from edge.wire.client import DaemonClient, Fields
from edge.wire.requests import PushToTalk

log = logging.getLogger(__name__)

_TOPICS = ("session", "status", "response", "cancel", "request/push_to_talk", "reply/turn_end")
_TEND_S, _RESEND_S, _LAST_REPLY_S = 0.03, 2.0, 2.0


class _Session(BaseModel):
    id: str = ""
    pseudonym: str | None = None
    listening: bool = True


class _Response(BaseModel):
    turn_id: int
    text: str
    ssml: str = ""
    source: str = ""


class VoiceClient:
    def __init__(self, config: Config) -> None:
        self._config, self._voice = config, config.voice
        self._daemon = DaemonClient(config, *_TOPICS, lasting=True)
        self._session, self._button, self._attention = _Session(), Button(), Attention()
        self._has_met_daemon = False
        self._unanswered: dict[str, tuple[float, Fields]] = {}
        """Each turn_end, with when it was last sent, until the daemon has replied to it."""
        self._owes_reply = self._resumes = False
        """No reply has sounded since the last turn, and none had when this one began."""
        self._storing_problem: str | None = None
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def run(self, seconds: float | None = None) -> None:
        synthesiser, listener, echo = Synthesiser(self._voice), Listener(self._voice), Echo()
        self._ears = ears = Ears(listener, echo, self._tell)
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._daemon)
            self._microphone, self._loudspeaker = open_ports(self._config, ears.deliver, stack)
            self._mouth = mouth = Mouth(synthesiser, self._loudspeaker, echo, self._send, ears)
            self._reporter = Reporter(self._voice, self._microphone, self._loudspeaker, ears)
            log.info("Listening for %s. Ctrl-C stops it.", self._config.device_id)
            if folder := self._voice.audio_dir:
                log.info("Sound is stored in %s, during sessions that have a pseudonym.", folder)
            until_s = time.monotonic() + (float("inf") if seconds is None else seconds)
            with ThreadPoolExecutor() as threads:
                parts = [threads.submit(ears.run), threads.submit(mouth.run)]
                try:
                    self._serve(until_s, lambda: any(part.done() for part in parts))
                finally:
                    ears.stop()
                    mouth.stop()
            for part in parts:
                part.result()
            self._hand_over_last_turns()

    def _serve(self, until_s: float, has_failed: Callable[[], bool]) -> None:
        while not (self._stopping.is_set() or has_failed() or time.monotonic() > until_s):
            if message := self._daemon.receive(_TEND_S):
                with contextlib.suppress(ValidationError):
                    self._obey(*message)
            self._tend(time.monotonic())

    def _obey(self, topic: str, body: Fields) -> None:
        if topic == "status":
            self._has_met_daemon |= body.get("state") == "online"
        elif topic == "session":
            before, self._session = self._session, _Session.model_validate(body)
            if self._session.id != before.id:
                self._mouth.hush()
                self._button, self._owes_reply = Button(), False
                self._reporter.begin_session()
        elif topic == "response":
            self._answer(_Response.model_validate(body))
        elif topic == "cancel":
            self._mouth.hush(body.get("turn_id"))
        elif topic == "request/push_to_talk":
            press = PushToTalk.model_validate(body)
            if press.for_session in (None, self._session.id):
                self._button.set(press.pressed, time.monotonic())
        elif topic == "reply/turn_end":
            self._note_reply(body)

    def _answer(self, response: _Response) -> None:
        """The answer to a turn that the person has since gone on from would only talk over them."""
        is_overtaken = self._ears.listener.is_in_turn and response.turn_id > 0
        if not is_overtaken or response.source == "safety":
            prosody = Prosody.of(response.ssml)
            self._mouth.say(Reply(self._session.id, response.turn_id, response.text, prosody))

    def _note_reply(self, reply: Fields) -> None:
        code, request_id = reply.get("code"), str(reply.get("id"))
        is_settled = code != "rate_limited" and self._unanswered.pop(request_id, None)
        if is_settled and code not in (None, "duplicate"):
            log.warning("The daemon refused a turn. %s", reply.get("error"))

    def _tend(self, now_s: float) -> None:
        session, button, microphone = self._session, self._button, self._microphone
        is_listening = self._has_met_daemon and bool(session.id) and session.listening
        is_listening &= button.is_down(now_s) or not self._voice.push_to_talk
        is_held = button.is_held(now_s)
        is_tap = self._voice.push_to_talk and is_listening and not is_held
        attention = Attention(session.id, is_listening, is_held, is_tap, bool(microphone.fault))
        if attention != self._attention:
            self._ears.attend(attention)
            self._attention = attention
        listener = self._ears.listener
        is_idle = not (self._mouth.is_busy or listener.hears_speech or listener.is_in_turn)
        self._mouth.tend(now_s)
        microphone.tend(is_listening, is_idle)
        self._loudspeaker.tend(is_listening, is_idle)
        problems = (self._mouth.problem, self._storing_problem)
        if report := self._reporter.due(now_s, is_listening, problems):
            self._daemon.request("microphone", report)
        for request_id, (sent_s, fields) in list(self._unanswered.items()):
            if now_s - sent_s > _RESEND_S:
                self._send_turn(request_id, fields)

    def _tell(self, session_id: str, heard: Heard) -> None:
        """On the thread that hears."""
        match heard:
            case Began():
                self._send(session_id, "turn_start", {})  # First, so that it counts as a cut-in.
                self._mouth.hush()
                is_mute = self._loudspeaker.problem or self._mouth.problem  # They read the reply.
                self._resumes = self._owes_reply and not is_mute
            case SoFar():
                self._send(session_id, "turn_partial", {"text": heard.text, "paused": heard.paused})
            case Ended():
                fields: dict[str, Any] = {"text": heard.text, "for_session": session_id}
                fields["tone"] = heard.tone and heard.tone.model_dump()
                fields["resumes"] = heard.resumes or self._resumes
                self._owes_reply = session_id == self._session.id
                self._send_turn(secrets.token_hex(8), fields)
                self._store(session_id, heard)

    def _store(self, session_id: str, turn: Ended) -> None:
        """Talk before and between named sessions is nobody's, so `forget` could not find it."""
        folder, session = self._voice.audio_dir, self._session
        if folder and session.id == session_id and session.pseudonym and len(turn.sound):
            try:
                archive.keep(folder, session.pseudonym, session.id, turn.sound)
                self._storing_problem = None
            except OSError as error:
                self._storing_problem = (
                    f"A turn's sound was not stored ({error.strerror}). Check voice.audio_dir."
                )

    def _send(self, session_id: str, verb: str, fields: Fields) -> None:
        if verb == "speech_start":
            self._owes_reply = False
        self._daemon.request(verb, fields | {"for_session": session_id or None})

    def _send_turn(self, request_id: str, fields: Fields) -> None:
        self._unanswered[request_id] = time.monotonic(), fields
        self._daemon.request("turn_end", fields | {"id": request_id})

    def _hand_over_last_turns(self) -> None:
        until_s = time.monotonic() + _LAST_REPLY_S
        while self._unanswered and (message := self._daemon.receive(until_s - time.monotonic())):
            if message[0] == "reply/turn_end":
                self._note_reply(message[1])
        if self._unanswered:
            log.warning("%d turns never reached the daemon.", len(self._unanswered))
