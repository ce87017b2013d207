"""Turns: what the person felt while speaking, and the face and words that answer it."""

import math
from dataclasses import dataclass
from typing import Literal

from edge.affect.types import Feeling
from edge.empathy.bank import Bank, Chooser, Line, groups_for
from edge.empathy.faces import FaceId
from edge.empathy.policy import Policy, choose_face

Basis = Literal["turn", "latest", "override", "none"]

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


@dataclass(frozen=True, slots=True)
class Answer:
    turn_id: int
    line: Line
    feeling: Feeling
    face: FaceId
    basis: Basis
    agreeing: int
    """How many of the turn's known estimates were this feeling."""
    estimates: int


class Conversation:
    def __init__(self, bank: Bank, policy: Policy, fresh_for_s: float) -> None:
        self.policy = policy
        self.override: Feeling | None = None
        self.turn_id = 0
        self.answering_until_s = math.inf
        """When the answering face times out; infinite while listening."""
        self._chooser = Chooser(bank)
        self._fresh_for_s = fresh_for_s
        self._current = Feeling()
        self._certainty = 0.0
        self._latest_known = (-math.inf, Feeling())
        self._turn: dict[Feeling, int] | None = None
        self._answered: Feeling | None = None

    def observe(self, now_s: float, feeling: Feeling, certainty: float) -> None:
        self._current, self._certainty = feeling, certainty
        if feeling.is_unknown:
            return
        self._latest_known = (now_s, feeling)
        if self._turn is not None:
            # Reinserting keeps the newest last, which is how a tie is settled.
            self._turn[feeling] = self._turn.pop(feeling, 0) + 1

    def start_turn(self) -> None:
        self.end_speech()
        self.turn_id += 1
        self._turn = {}

    def end_turn(self, now_s: float) -> Answer:
        if self._turn is None:
            self.start_turn()
        counts, self._turn = self._turn or {}, None
        basis, feeling = self._felt(now_s, counts)
        groups = ["neutral", "unknown"] if self.policy == "neutral" else groups_for(feeling)
        line = self._chooser.choose(groups)
        self._answered = feeling
        self.answering_until_s = now_s + len(line.text.split()) / _WORDS_PER_S + _SPEECH_MARGIN_S
        face = choose_face(self.policy, feeling, answering=True)
        return Answer(
            self.turn_id, line, feeling, face, basis, counts.get(feeling, 0), sum(counts.values())
        )

    def start_speech(self, now_s: float) -> None:
        due_s = now_s if self._answered is None else self.answering_until_s
        self.answering_until_s = max(due_s, now_s + _LONGEST_SPEECH_S)
        self._answered = self._answered or self._current

    def end_speech(self) -> None:
        self._answered, self.answering_until_s = None, math.inf

    def pose(self) -> Pose:
        answering = self._answered is not None
        face = choose_face(
            self.policy, self.override or self._answered or self._current, answering=answering
        )
        if face == "neutral":
            intensity = 0.0
        elif answering or self.override:
            intensity = 1.0
        else:  # In tenths, so that the face does not twitch with every small change of odds.
            intensity = round(min(1.0, _FAINTEST + 2 * (1 - _FAINTEST) * self._certainty), 1)
        return Pose(face, intensity, answering, self.override is not None)

    def _felt(self, now_s: float, counts: dict[Feeling, int]) -> tuple[Basis, Feeling]:
        if self.override:
            return "override", self.override
        if counts:
            return "turn", max(reversed(counts), key=counts.__getitem__)
        known_at_s, feeling = self._latest_known
        if now_s - known_at_s <= self._fresh_for_s:
            return "latest", feeling
        return "none", Feeling()
