"""The face to show: one that follows the person while listening, and holds while answering."""

import math
from dataclasses import dataclass

from edge.dialog.faces import FaceId
from edge.dialog.listening import Listening
from edge.dialog.policy import Policy, choose_face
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
    def __init__(self, listening: Listening) -> None:
        self.answering_until_s = math.inf
        """When the answering face times out; infinite while listening."""
        self._listening = listening
        self._face: FaceId | None = None

    def answer(self, now_s: float, answer: Answer) -> None:
        self._face = answer.face
        self.answering_until_s = now_s + len(answer.text.split()) / _WORDS_PER_S + _SPEECH_MARGIN_S

    def start_speech(self, now_s: float, policy: Policy) -> None:
        due_s = now_s if self._face is None else self.answering_until_s
        self.answering_until_s = max(due_s, now_s + _LONGEST_SPEECH_S)
        self._face = self._face or choose_face(policy, self._listening.feeling, answering=True)

    def end_speech(self) -> None:
        self._face, self.answering_until_s = None, math.inf

    def pose(self, policy: Policy) -> Pose:
        override, answering = self._listening.override, self._face is not None
        if self._listening.is_alarmed:
            face: FaceId = "compassionate"
        elif self._face and not (override or policy == "neutral"):
            face = self._face
        else:
            face = choose_face(policy, override or self._listening.feeling, answering=answering)
        if face == "neutral":
            intensity = 0.0
        elif answering or override:
            intensity = 1.0
        else:  # In tenths, so that the face does not twitch with every small change of odds.
            certainty = self._listening.certainty
            intensity = round(min(1.0, _FAINTEST + 2 * (1 - _FAINTEST) * certainty), 1)
        return Pose(face, intensity, answering, override is not None)
