"""The face to show: one that follows the person while listening, and holds while answering."""

import math
from dataclasses import dataclass

from edge.affect.fuser import Fuser
from edge.common.axes import Feeling
from edge.dialog.conversation import Conversation
from edge.dialog.faces import Face, mirror_of
from edge.dialog.policy import choose_face
from edge.dialog.types import Answer

# A client that never reports its speech holds the answering face for as long as the words take.
_WORDS_PER_S = 2.5
_SPEECH_MARGIN_S = 2.0
_LONGEST_SPEECH_S = 30.0
_FAINTEST = 0.6
_BLANK = Face()


@dataclass(frozen=True, slots=True)
class Pose:
    face: str
    intensity: float
    answering: bool
    overridden: bool


class FaceChooser:
    def __init__(self, conversation: Conversation, fuser: Fuser) -> None:
        self.answering_until_s = math.inf
        """When the answering face times out; infinite while listening."""
        self._conversation, self._fuser = conversation, fuser
        self._face: str | None = None
        self._is_named = False

    def answer(self, now_s: float, answer: Answer) -> None:
        self._face, self._is_named = answer.face, answer.is_face_named
        self.answering_until_s = now_s + len(answer.text.split()) / _WORDS_PER_S + _SPEECH_MARGIN_S

    def start_speech(self, now_s: float) -> None:
        policy = self._conversation.policy
        due_s = now_s if self._face is None else self.answering_until_s
        self.answering_until_s = max(due_s, now_s + _LONGEST_SPEECH_S)
        self._face = self._face or choose_face(policy, self._fuser.feeling, answering=True)

    def end_speech(self) -> None:
        self._face, self._is_named, self.answering_until_s = None, False, math.inf

    def pose(self) -> Pose:
        conversation, face, answering = self._conversation, self._choice(), self._face is not None
        is_overridden = bool(conversation.override or conversation.override_face)
        if conversation.faces[face] == _BLANK:
            intensity = 0.0
        elif answering or is_overridden or face == "neutral":
            intensity = 1.0
        else:  # In tenths, so that the face does not twitch with every small change of odds.
            certainty = self._fuser.certainty
            intensity = round(min(1.0, _FAINTEST + 2 * (1 - _FAINTEST) * certainty), 1)
        return Pose(face, intensity, answering, is_overridden)

    def _choice(self) -> str:
        conversation, policy = self._conversation, self._conversation.policy
        if conversation.is_alarmed:
            return "compassionate"
        if named := (self._face if self._is_named else conversation.override_face):
            return named
        if state := conversation.override:
            return choose_face(policy, Feeling.of(state), answering=self._face is not None)
        if self._face:
            return "neutral" if policy == "neutral" else self._face
        emotion = conversation.emotion if policy == "mirror" else None
        mirror = mirror_of(conversation.faces, emotion)
        return mirror or choose_face(policy, self._fuser.feeling, answering=False)
