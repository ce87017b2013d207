"""What a listener does besides answering: a look, a nod, and falling silent when interrupted."""

import math

from edge.engine.dialog import Dialog
from edge.wire import messages, requests
from edge.wire.messages import Message

_NOD_S, _GAZE_S = 0.7, 2.0
_BETWEEN_NODS_S = 3.0


class Listening:
    def __init__(self, dialog: Dialog) -> None:
        self._dialog = dialog
        self._answered: int | None = None
        """The turn_id of the last response."""
        self._nodded_s = -math.inf
        self._is_in_turn = self._was_cut_short = False

    def is_answering(self, now_s: float) -> bool:
        return now_s < self._dialog.faces.answering_until_s < math.inf

    def follow(
        self, now_s: float, body: requests.Body | None, said: list[Message], *, was_answering: bool
    ) -> list[Message]:
        """What to add to the messages that an event has brought."""
        response = next((it.body for it in reversed(said) if it.topic == "response"), None)
        if response:
            self._answered = response["turn_id"]
        match body:
            case requests.TurnStart():
                self._is_in_turn, self._was_cut_short = True, False
                return [*self._cancel(was_answering or bool(response)), _cue("gaze", _GAZE_S)]
            case requests.TurnPartial(paused=True) if self._may_nod(now_s):
                self._nodded_s = now_s
                return [_cue("nod", _NOD_S)]
            case requests.TurnEnd():
                self._is_in_turn = False
            case requests.Listen():
                self._was_cut_short = not body.open and (self._is_in_turn or self._was_cut_short)
        if response and self._was_cut_short:
            # The words are kept, but the reply would talk over a questionnaire.
            self._was_cut_short = False
            return self._cancel(response["source"] not in ("safety", "operator"))
        return []

    def _may_nod(self, now_s: float) -> bool:
        """A nod is a sign of empathy, and at words of danger could be taken for assent."""
        conversation = self._dialog.conversation
        is_fitting = conversation.policy != "neutral" and not conversation.is_alarmed
        return is_fitting and now_s >= self._nodded_s + _BETWEEN_NODS_S

    def _cancel(self, is_due: bool) -> list[Message]:
        if not is_due or self._answered is None:
            return []
        return [Message("cancel", messages.Cancel(turn_id=self._answered))]


def _cue(kind: messages.CueKind, duration_s: float) -> Message:
    return Message("cue", messages.Cue(kind=kind, duration_s=duration_s))
