"""The face to show: one that follows the person while listening, and holds while answering."""

import math
from dataclasses import dataclass

from edge.affect.fuser import Fuser
from edge.common.axes import Feeling
from edge.dialog.conversation import Conversation
from edge.dialog.faces import FaceId
from edge.dialog.policy import choose_face
from edge.dialog.types import Answer

# A client that never reports its speech holds the answering face for as long as the words take.
_WORDS_PER_S = 2.5
_SPEECH_MARGIN_S = 2.0
_LONGEST_SPEECH_S = 30.0
_FAINTEST = 0.6


@dataclass(frozen=True, slots=True)
class Pose:
    face: FaceId
    intensity: float
    answering: bool
    overridden: bool


class FaceChooser:
    def __init__(self, conversation: Conversation, fuser: Fuser) -> None:
        self.answering_until_s = math.inf
        """When the answering face times out; infinite while listening."""
        self._conversation, self._fuser = conversation, fuser
        self._face: FaceId | None = None

    def answer(self, now_s: float, answer: Answer) -> None:
        self._face = answer.face
        self.answering_until_s = now_s + len(answer.text.split()) / _WORDS_PER_S + _SPEECH_MARGIN_S

    def start_speech(self, now_s: float) -> None:
        policy = self._conversation.policy
        due_s = now_s if self._face is None else self.answering_until_s
        self.answering_until_s = max(due_s, now_s + _LONGEST_SPEECH_S)
        self._face = self._face or choose_face(policy, self._fuser.feeling, answering=True)

    def end_speech(self) -> None:
        self._face, self.answering_until_s = None, math.inf

    def pose(self) -> Pose:
        policy, state = self._conversation.policy, self._conversation.override
        override, answering = Feeling.of(state) if state else None, self._face is not None
        if self._conversation.is_alarmed:
            face: FaceId = "compassionate"
        elif self._face and not (override or policy == "neutral"):
            face = self._face
        else:
            face = choose_face(policy, override or self._fuser.feeling, answering=answering)
        if face == "neutral":
            intensity = 0.0
        elif answering or override:
            intensity = 1.0
        else:  # In tenths, so that the face does not twitch with every small change of odds.
            certainty = self._fuser.certainty
            intensity = round(min(1.0, _FAINTEST + 2 * (1 - _FAINTEST) * certainty), 1)
        return Pose(face, intensity, answering, override is not None)
