"""What the person feels, now and over a turn, from their body and their words."""

import math

from edge.affect.spoken import Mood, Spoken
from edge.common.axes import AXES, Axis, Feeling, Verdict
from edge.dialog.types import Basis, Felt
from edge.modalities.words.types import Meaning

# It ends by itself in case nobody is there to end it, and the alarm was a false one.
ALARM_S = 600.0


def _feeling_of(verdicts: dict[Axis, Verdict]) -> Feeling:
    return Feeling(verdicts["arousal"].level, verdicts["valence"].level)


class Listening:
    def __init__(self, fresh_for_s: float) -> None:
        self.override: Feeling | None = None
        self.spoken, self.mood = Spoken(), Mood()
        self.verdicts = self._body = dict.fromkeys(AXES, Verdict(doubt="no_signal"))
        """The latest, with the words joined in."""
        self._fresh_for_s = fresh_for_s
        self._latest_known = (-math.inf, Feeling())
        self._turn: dict[Feeling, int] | None = None
        self._now_s = self.alarmed_until_s = -math.inf

    @property
    def is_alarmed(self) -> bool:
        """Whether the person has lately spoken of self-harm."""
        return self._now_s < self.alarmed_until_s

    @property
    def feeling(self) -> Feeling:
        return _feeling_of(self.verdicts)

    @property
    def certainty(self) -> float:
        """From 0 at even odds, or odds against a held level, to 1; averaged over the known axes."""
        known = [
            max(0.0, 2 * v.p_high - 1 if v.level == "high" else 1 - 2 * v.p_high)
            for v in self.verdicts.values()
            if v.p_high is not None
        ]
        return sum(known) / len(known) if known else 0.0

    @property
    def is_in_turn(self) -> bool:
        return self._turn is not None

    def note_risk(self, now_s: float, *, is_spoken_of: bool) -> None:
        self._now_s = now_s
        if is_spoken_of:
            self.alarmed_until_s = now_s + ALARM_S

    def end_alarm(self) -> None:
        self.alarmed_until_s = -math.inf

    def observe(self, now_s: float, body: dict[Axis, Verdict]) -> None:
        self._now_s = now_s
        self._body, self.verdicts = body, self.spoken.join(now_s, body)
        if (feeling := _feeling_of(body)).is_unknown:
            return
        self._latest_known = (now_s, feeling)
        if self._turn is not None:
            # Reinserting keeps the newest last, which is how a tie is settled.
            self._turn[feeling] = self._turn.pop(feeling, 0) + 1

    def start_turn(self) -> None:
        self._turn = {}

    def end_turn(self, now_s: float, meaning: Meaning) -> Felt:
        """Valence is the words' if they have one, and arousal is the body's."""
        counts, self._turn = self._turn or {}, None
        basis, body = self._of_body(now_s, counts)
        words, tally = meaning.feeling, (counts.get(body, 0), sum(counts.values()))
        conflict: Axis | None = None
        if words.valence and body.valence and words.valence != body.valence:
            conflict = "valence"
        elif meaning.emotion == "contentment" and body.arousal == "high":
            conflict = "arousal"
        self._hear(now_s, {"arousal": meaning.arousal, "valence": meaning.valence}, conflict)
        if self.override:
            return Felt(self.override, "override", *tally, conflict)
        # Good words over a troubled body are neither believed nor denied. Bad news is believed.
        valence = None if conflict and words.valence == "high" else words.valence or body.valence
        feeling = Feeling(body.arousal or words.arousal, valence)
        return Felt(
            feeling, "words" if words.valence or feeling != body else basis, *tally, conflict
        )

    def _hear(self, now_s: float, words: dict[Axis, Verdict], conflict: Axis | None) -> None:
        self.spoken.hear(now_s, words, conflict)
        # At once, or the face would go back to the feeling before these words until the next hop.
        self.verdicts = self.spoken.join(now_s, self._body)
        for axis in AXES:
            is_new = words[axis].level is not None or self._body[axis].level is not None
            if is_new and (p_high := self.verdicts[axis].p_high) is not None:
                self.mood.follow(now_s, axis, p_high)

    def _of_body(self, now_s: float, counts: dict[Feeling, int]) -> tuple[Basis, Feeling]:
        if counts:
            return "turn", max(reversed(counts), key=counts.__getitem__)
        known_at_s, feeling = self._latest_known
        if now_s - known_at_s <= self._fresh_for_s:
            return "latest", feeling
        return "none", Feeling()
