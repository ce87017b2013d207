"""The conversation's side of the engine: turns in; responses, alerts and jobs out."""

from dataclasses import dataclass

from edge.config.settings import Config
from edge.dialog.conversation import Conversation, DialogSettings
from edge.dialog.pose import FaceChooser, Pose
from edge.dialog.repertoire import Repertoire
from edge.dialog.types import Answer
from edge.dialog.wording import Wording
from edge.engine import compose_dialog
from edge.engine.jobs import Reword, Reworded
from edge.modalities.words.types import Meaning
from edge.wire import messages, requests
from edge.wire.messages import Message

_UNREAD = "The words were not read."
_UNUSABLE = "The language model's text had no sentence that could be used."
OVERTAKEN = "The conversation moved on before the language model answered."


@dataclass(frozen=True, slots=True)
class _Waiting:
    asked_s: float
    body: requests.TurnEnd
    answer: Answer
    """From the bank, should the language model fail."""


class Talk:
    """One session's. A response always comes before the reply to its request."""

    def __init__(
        self,
        config: Config,
        repertoire: Repertoire,
        model: messages.Model,
        pseudonym: str | None = None,
        session_id: str = "",
    ) -> None:
        self.model, self.pseudonym, self.session_id = model, pseudonym, session_id
        self.alerts = 0
        # An estimate outlives one missing hop, but not two.
        self.fresh_for_s = 2 * config.window.hop_s + 1
        self._uses_words = config.profile == "default"
        settings = DialogSettings(
            config.dialog.mode, config.empathy.safe_response, self._uses_words
        )
        self.conversation = Conversation(repertoire, settings, config.policy, self.fresh_for_s)
        self.listening = self.conversation.listening
        self.faces = FaceChooser(self.listening)
        self._wording = Wording() if config.llm.url else None
        self._waiting: _Waiting | None = None
        self._last_meaning = Meaning()

    @property
    def wording_asked_s(self) -> float | None:
        return self._waiting.asked_s if self._waiting else None

    def pose(self) -> Pose:
        return self.faces.pose(self.conversation.policy)

    def words_at(self, now_s: float) -> tuple[messages.WordsModality, messages.Mood]:
        words = compose_dialog.modality(
            now_s, self.listening.spoken, self._last_meaning if self._uses_words else None
        )
        return words, compose_dialog.mood(self.listening.mood.at(now_s))

    def start_turn(self) -> None:
        self.faces.end_speech()
        self.conversation.start_turn()

    def open_topic(self, now_s: float, name: str | None) -> list[Message]:
        answer = self.conversation.open_topic(name)
        return [self._respond(now_s, None, answer)] if answer else []

    def go_on(self, now_s: float) -> list[Message]:
        answer = self.conversation.go_on()
        return [self._respond(now_s, None, answer)] if answer else []

    def end_turn(
        self, now_s: float, body: requests.TurnEnd, meaning: Meaning | None
    ) -> list[Message | Reword]:
        """After a Reword, the request's reply is left to `finish`."""
        self._last_meaning = meaning or Meaning()
        answer = self.conversation.end_turn(now_s, body.text, self._last_meaning)
        if self._wording and body.text and answer.may_be_reworded:
            self._waiting = _Waiting(now_s, body, answer)
            return [Reword(now_s, self._wording.prompt(body.text, answer))]
        fallback = _UNREAD if body.text and meaning is None else None
        out: list[Message | Reword] = [self._respond(now_s, body.text, answer, fallback)]
        if answer.parts[0].source == "safety":
            self.alerts += 1
            alert = compose_dialog.alert(self.session_id, answer.turn_id, self.pseudonym)
            out.append(Message("alert", alert))
        return out

    def finish(self, result: Reworded) -> list[Message]:
        waiting = self._waiting
        assert waiting is not None
        assert self._wording is not None
        self._waiting, heard = None, waiting.body.text or ""
        answer = self._wording.reworded(heard, waiting.answer, result.text) if result.text else None
        fallback = None if answer else result.error or _UNUSABLE
        response = self._respond(result.time_s, heard, answer or waiting.answer, fallback)
        return [response, messages.reply("turn_end", waiting.body.id)]

    def stop_waiting(self, now_s: float) -> list[Message]:
        if self._waiting is None:
            return []
        return self.finish(Reworded(now_s, self._waiting.asked_s, error=OVERTAKEN))

    def _respond(
        self, now_s: float, heard: str | None, answer: Answer, fallback: str | None = None
    ) -> Message:
        self.conversation.note_said(answer)
        self.faces.answer(now_s, answer)
        if self._wording and not self.listening.is_alarmed:  # Such words go to no server.
            self._wording.remember(heard, answer)
        mood = compose_dialog.mood(self.listening.mood.at(now_s))
        policy = self.conversation.policy
        return Message(
            "response", compose_dialog.response(answer, policy, mood, fallback, self.model)
        )
