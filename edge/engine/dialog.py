"""One session's conversation: states and turns in; faces, responses, alerts and jobs out."""

from dataclasses import dataclass, replace

from edge.affect.fuser import Fuser
from edge.common.toml_file import suggest
from edge.config.settings import Config
from edge.dialog.conversation import Conversation, DialogSettings
from edge.dialog.pose import FaceChooser, Pose
from edge.dialog.repertoire import Repertoire
from edge.dialog.types import Answer, Recorded
from edge.dialog.wording import Wording
from edge.engine import compose_dialog
from edge.engine.events import Request
from edge.engine.jobs import Reword, Reworded
from edge.modalities.words.types import Context, Meaning, Risk
from edge.wire import messages, requests
from edge.wire.messages import Message

_UNREAD = "The words were not read."
HALF_READ = "Turns came too fast, so only the end of this one was read."
OVERTAKEN = "The conversation moved on before the language model answered."
_HELD = (
    "The agent is held, after an alert or a wish to stop. Attend to the participant, and then "
    "send go_on. To speak to them yourself meanwhile, set operator to true."
)
_NOT_THE_LAST = "That is not the person's last turn, so nothing was said. Answer their next one."
# After these, a language model's wording of the last reply would come too late.
_MOVES_ON = (
    *(requests.TurnStart, requests.TurnEnd),
    *(requests.Topic, requests.Condition, requests.GoOn, requests.Say),
)


@dataclass(frozen=True, slots=True)
class _Waiting:
    asked_s: float
    body: requests.TurnEnd
    answer: Answer
    """From the bank, should the language model fail."""
    recorded: Recorded | None


class Dialog:
    """A response always comes before the reply to its request."""

    def __init__(
        self,
        config: Config,
        repertoire: Repertoire,
        fuser: Fuser,
        model: messages.BundleInfo,
        start: requests.SessionStart,
        session_id: str = "",
    ) -> None:
        self.model, self.pseudonym, self.session_id = model, start.pseudonym, session_id
        self.topic: str | None = None
        self.alerts, self.is_listening = 0, True
        self._fuser, self._empathetic = fuser, config.policy
        self._uses_words = config.profile == "default"
        mode = config.dialog.mode or repertoire.script.mode
        settings = DialogSettings(mode, config.empathy.safe_responses, self._uses_words)
        self.conversation = Conversation(repertoire, settings, config.policy, fuser)
        self.faces = FaceChooser(self.conversation, fuser)
        self._language = repertoire.script.language
        self._wording = Wording() if config.llm.url else None
        self._waiting: _Waiting | None = None
        self._last_meaning = Meaning()
        self._alerted: tuple[int, Risk] | None = None
        self._shown: Pose | None = None
        self._set_condition(start.condition)

    @property
    def wording_asked_s(self) -> float | None:
        return self._waiting.asked_s if self._waiting else None

    @property
    def context(self) -> Context:
        """For the reader of the next turn."""
        return self.conversation.story.context

    @property
    def wake_s(self) -> float:
        return self.faces.answering_until_s

    def words_at(self, now_s: float) -> messages.WordsModality:
        last = self._last_meaning if self._uses_words else None
        return compose_dialog.modality(now_s, self._fuser, last)

    def follow(self, now_s: float) -> Message:
        """The face after a hop."""
        self.conversation.now_s = now_s
        return self._show(self.faces.pose())

    def tick(self, now_s: float) -> list[Message]:
        if now_s < self.wake_s:
            return []
        self.faces.end_speech()
        return self.show_change()

    def show_change(self) -> list[Message]:
        return [self._show(pose)] if (pose := self.faces.pose()) != self._shown else []

    def refusal(self, body: requests.Body) -> Message | None:
        """The reply to a say or an override that cannot be carried out now."""
        if not isinstance(body, requests.Say | requests.Override):
            return None
        conversation, verb = self.conversation, requests.VERB_OF[type(body)]
        if body.face and body.face not in conversation.faces:
            problem = f"There is no face {body.face}. {suggest(body.face, conversation.faces)}"
            return messages.reply(verb, body.id, problem, "unknown_face")
        if isinstance(body, requests.Override):
            return None
        if conversation.held and not body.operator:
            return messages.reply(verb, body.id, _HELD, "held")
        if body.turn_id and (body.turn_id != conversation.turn_id or self._fuser.is_in_turn):
            return messages.reply(verb, body.id, _NOT_THE_LAST, "overtaken")
        return None

    def serve(self, request: Request) -> list[Message | Reword]:
        """After a Reword, the request's reply is left to `finish`."""
        now_s, body, conversation = request.time_s, request.body, self.conversation
        out: list[Message | Reword] = []
        if self._waiting and isinstance(body, _MOVES_ON):
            out += self.finish(Reworded(now_s, self._waiting.asked_s, error=OVERTAKEN))
        words = None
        match body:
            case requests.TurnStart():
                self.faces.end_speech()
                conversation.start_turn()
            case requests.TurnEnd():
                out += self._end_turn(request, body)
            case requests.TurnPartial() if request.meaning:
                risk = conversation.hear_so_far(now_s, request.meaning)
                out += self._alert(conversation.turn_id + (not self._fuser.is_in_turn), risk)
            case requests.SpeechStart():
                self.faces.start_speech(now_s)
            case requests.SpeechEnd():
                self.faces.end_speech()
            case requests.Visemes():
                out.append(Message("visemes", body.model_dump(exclude={"id", "for_session"})))
            case requests.Listen():
                self.is_listening = body.open
            case requests.Condition():
                self._set_condition(body.condition)
            case requests.Override():
                conversation.override, conversation.override_face = body.state, body.face
            case requests.Say():
                words = conversation.say(body.text, body.face, is_operator=body.operator)
            case requests.Topic():
                self.topic, words = body.topic, conversation.open_topic(body.topic)
            case requests.GoOn():
                words = conversation.go_on(is_quiet=request.is_quiet)
        return [*out, self._respond(now_s, None, words)] if words else out

    def finish(self, result: Reworded) -> list[Message]:
        waiting = self._waiting
        assert waiting is not None
        assert self._wording is not None
        self._waiting, heard = None, waiting.body.text or ""
        answer, fallback = waiting.answer, result.error or "The language model gave no text."
        if waiting.recorded:
            fallback = waiting.recorded.fallback or ""
        elif result.text:
            worded = self._wording.reworded(heard, answer, result.text, result.findings)
            answer, fallback = (answer, worded) if isinstance(worded, str) else (worded, "")
        response = self._respond(result.time_s, heard, answer, fallback or None)
        return [response, messages.reply("turn_end", waiting.body.id)]

    def _end_turn(self, request: Request, body: requests.TurnEnd) -> list[Message | Reword]:
        now_s, self._last_meaning = request.time_s, request.meaning or Meaning()
        answer = self.conversation.end_turn(
            now_s, body.text, self._last_meaning, request.recorded, resumes=body.resumes
        )
        if self._wording and body.text and answer.may_be_reworded:
            self._waiting = _Waiting(now_s, body, answer, request.recorded)
            return [Reword(now_s, self._wording.prompt(body.text, answer))]
        fallback = None if self._last_meaning.is_whole else HALF_READ
        fallback = _UNREAD if body.text and request.meaning is None else fallback
        out = [self._respond(now_s, body.text, answer, fallback)] if answer.parts else []
        out += self._alert(answer.turn_id, answer.risk)
        if self.conversation.is_external:
            why, held = self._why(now_s, answer, fallback), self.conversation.held
            turn = compose_dialog.turn(self.session_id, body.text, answer, why, held)
            out.append(Message("turn", turn))
        return [*out]

    def _alert(self, turn_id: int, risk: Risk | None) -> list[Message]:
        """Not again at the end of a turn in which it was raised."""
        if not risk or self._alerted == (turn_id, risk):
            return []
        self.alerts, self._alerted = self.alerts + 1, (turn_id, risk)
        alert = compose_dialog.alert(risk, self.session_id, turn_id, self.pseudonym)
        return [Message("alert", alert)]

    def _set_condition(self, condition: requests.ConditionName) -> None:
        self.condition: requests.ConditionName = condition
        self.conversation.policy = self._empathetic if condition == "empathetic" else condition

    def _respond(
        self, now_s: float, heard: str | None, answer: Answer, fallback: str | None = None
    ) -> Message:
        conversation = self.conversation
        if conversation.override_face and not (answer.is_face_named or conversation.is_alarmed):
            answer = replace(answer, face=conversation.override_face)
        conversation.note_said(answer)
        self.faces.answer(now_s, answer)
        if self._wording and not conversation.is_alarmed:  # Such words go to no server.
            self._wording.remember(heard, answer)
        face, why = conversation.faces[answer.face], self._why(now_s, answer, fallback)
        body = compose_dialog.response(answer, face, why, self.model, self._language)
        return Message("response", body)

    def _why(self, now_s: float, answer: Answer, fallback: str | None) -> messages.Why:
        mood = compose_dialog.mood(now_s, self._fuser)
        return compose_dialog.why(answer, self.conversation.policy, mood, fallback)

    def _show(self, pose: Pose) -> Message:
        self._shown, face = pose, self.conversation.faces[pose.face]
        body = compose_dialog.expression(pose, face, self._fuser.fresh_for_s, self.model)
        return Message("expression", body)
