"""All the evidence about a person, made into a verdict for each hop and a feeling for each turn.

The signals are fused into the body's verdict, and that is weighed against the last words and
their tone.
"""

import math
from collections.abc import Mapping, Sequence

from edge.affect.evidence import Evidence, weigh
from edge.affect.felt import Felt
from edge.affect.levels import MARGIN, Holding, sharpened
from edge.affect.recipe import Pace
from edge.common.axes import AXES, Axis, Basis, Doubt, Feeling, Level, Profile, Verdict
from edge.modalities.voice import modality as voice
from edge.modalities.words import modality as words
from edge.modalities.words.types import Meaning
from firmware_bridge.stream import ROUNDING_S

_MOOD_HALF_LIFE_S = 300.0
_MOOD_FORGOTTEN_AFTER_S = 4 * _MOOD_HALF_LIFE_S
_MOOD_STEP = 0.35


def _level(p_high: float) -> Level | None:
    return None if abs(p_high - 0.5) < MARGIN else "high" if p_high > 0.5 else "low"


class Voting:
    """The paper's fusion: each hop stands alone, but a tie is unknown."""

    p_high = math.nan
    """The share of the last hop's votes; NaN if it had none, or a tie."""

    def fuse(self, now_s: float, evidence: Sequence[Evidence]) -> Verdict | None:
        self.p_high = math.nan
        if not evidence:
            return None
        votes = (item._replace(p_high=float(item.p_high > 0.5), trust=1.0) for item in evidence)
        share, _ = weigh(votes, now_s)
        if share == 0.5:
            return Verdict(doubt="tie")
        self.p_high = share
        return Verdict("high" if share > 0.5 else "low", share)


class Pooling:
    """The default fusion: each source's recent probabilities pooled, and a level that holds."""

    def __init__(self, pace: Pace, axis: Axis) -> None:
        self.p_high = math.nan
        """At the last hop, even if it gave no level; NaN if it had no evidence."""
        band = pace.bands.get(axis)
        self._pace, self._slope = pace, band.slope if band else 1.0
        self._holding = Holding(pace.proof_s, band)
        self._means: dict[str, Evidence] = {}
        self._fused_at_s = -math.inf

    def fuse(self, now_s: float, evidence: Sequence[Evidence]) -> Verdict | None:
        step_s, self._fused_at_s = now_s - self._fused_at_s, now_s
        # A movement spoils the pulse for a few hops, which says nothing against what it showed.
        # Once a source is dropped, the level that it may have set is no longer defended.
        since_s = now_s - self._pace.linger_s - ROUNDING_S
        means = {s: mean for s, mean in self._means.items() if evidence and mean.time_s > since_s}
        means |= {its.source: self._mean(its, step_s) for its in evidence}
        is_defended, self._means = self._means.keys() <= means.keys(), means
        self.p_high = self._pooled(now_s) if evidence else math.nan
        level = self._holding.follow(self.p_high, step_s, is_defended=is_defended)
        if not evidence:
            return None
        return Verdict(level, self.p_high) if level else Verdict(doubt="uncertain")

    def _pooled(self, now_s: float) -> float:
        """Adding up leaves the noise as large for one source as for three (Stouffer et al. 1949).

        So one band suits any set of sensors, and one at even odds takes little from the others.
        """
        p_high, weight = weigh(self._means.values(), now_s)
        spread = math.hypot(*(mean.weight_left(now_s) for mean in self._means.values()))
        return sharpened(p_high, self._slope * (weight / spread if self._pace.adds_up else 1))

    def _mean(self, new: Evidence, step_s: float) -> Evidence:
        """A hop adds the weight that the past has lost, so a source that returns earns its own."""
        parts = [new._replace(weight=new.weight * (1 - new.share_left(new.time_s + step_s)))]
        if past := self._means.get(new.source):
            parts.append(past)
        p_high, weight = weigh(parts, new.time_s)
        return new._replace(p_high=p_high, weight=weight, trust=1.0)


def body_fusion(profile: Profile, pace: Pace, axis: Axis) -> Pooling | Voting:
    return Pooling(pace, axis) if profile == "default" else Voting()


class Fuser:
    def __init__(self, profile: Profile, hop_s: float) -> None:
        self.fresh_for_s = 2 * hop_s + 1
        """An estimate outlives one missing hop, but not two."""
        self.verdicts = self.body = dict.fromkeys(AXES, Verdict(doubt="no_signal"))
        self.words: dict[Axis, Evidence] = {}
        """Of the last utterance that had a feeling in it."""
        self.tone: Evidence | None = None
        """On arousal, from how the last turn sounded."""
        self.conflict: Axis | None = None
        """The axis on which the body said otherwise, when those words were spoken."""
        self.mood: dict[Axis, tuple[float, float]] = {}
        """When a turn last moved it, and to what probability of high."""
        self._profile: Profile = profile
        self._latest_known = (-math.inf, Feeling())
        self._turn: dict[Feeling, int] | None = None
        self.begin_afresh(Pace())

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

    def words_at(self, now_s: float) -> dict[Axis, Evidence]:
        return {a: e for a, e in self.words.items() if now_s - e.time_s < words.FORGOTTEN_AFTER_S}

    def tone_at(self, now_s: float) -> Evidence | None:
        is_heeded = self.tone and now_s - self.tone.time_s < voice.FORGOTTEN_AFTER_S
        return self.tone if is_heeded else None

    def mood_at(self, now_s: float, axis: Axis) -> float | None:
        then_s, p_high = self.mood.get(axis, (-math.inf, 0.5))
        if now_s - then_s >= _MOOD_FORGOTTEN_AFTER_S:
            return None
        return Evidence("mood", p_high, 1.0, then_s, _MOOD_HALF_LIFE_S).alone(now_s)

    def begin_afresh(self, pace: Pace) -> None:
        """For a bundle of another recipe, whose opinions do not follow on from the last one's."""
        self._fusions = {axis: body_fusion(self._profile, pace, axis) for axis in AXES}

    def fuse_hop(
        self,
        now_s: float,
        evidence: Mapping[Axis, Sequence[Evidence]],
        doubts: Mapping[Axis, Doubt],
    ) -> None:
        """`doubts` say why an axis would have no evidence."""
        fused = {axis: fusion.fuse(now_s, evidence[axis]) for axis, fusion in self._fusions.items()}
        self.observe(now_s, {axis: fused[axis] or Verdict(doubt=doubts[axis]) for axis in AXES})

    def observe(self, now_s: float, body: dict[Axis, Verdict]) -> None:
        self.body = body
        self._weigh_words(now_s)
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
        basis, body = self._body_in_turn(now_s, counts)
        said = meaning.feeling
        conflict: Axis | None = None
        if said.valence and body.valence and said.valence != body.valence:
            conflict = "valence"
        elif meaning.emotion == "contentment" and body.arousal == "high":
            conflict = "arousal"
        self.hear(now_s, meaning, conflict)
        self._move_mood(now_s, said)
        # Good words over a troubled body are neither believed nor denied. Bad news is believed.
        valence = None if conflict and said.valence == "high" else said.valence or body.valence
        # Without the body, the verdict is now this turn's tone weighed against the words.
        sounded = self.verdicts["arousal"].level if self.tone else None
        feeling = Feeling(body.arousal or sounded or said.arousal, valence)
        if said.valence or feeling != body:
            basis = "voice" if sounded and not said.valence else "words"
        return Felt(feeling, basis, counts.get(body, 0), sum(counts.values()), conflict)

    def forget_words(self) -> None:
        self.words, self.conflict = {}, None

    def hear(self, now_s: float, meaning: Meaning, conflict: Axis | None = None) -> None:
        said: dict[Axis, Verdict] = {"arousal": meaning.arousal, "valence": meaning.valence}
        if known := {
            axis: Evidence(words.WORDS, its.p_high, words.WEIGHTS[axis], now_s, words.HALF_LIFE_S)
            for axis, its in said.items()
            if its.p_high is not None
        }:
            self.words, self.conflict = known, conflict
        # At once, or the face would go back to the feeling before these words until the next hop.
        self._weigh_words(now_s)

    def _move_mood(self, now_s: float, said: Feeling) -> None:
        for axis in AXES:
            is_new = getattr(said, axis) is not None or self.body[axis].level is not None
            if is_new and (p_high := self.verdicts[axis].p_high) is not None:
                before = self.mood_at(now_s, axis)
                before = 0.5 if before is None else before
                self.mood[axis] = (now_s, before + _MOOD_STEP * (p_high - before))

    def _weigh_words(self, now_s: float) -> None:
        """Odds that are about even leave the body's level, or its doubt, as it is."""
        self.verdicts = dict(self.body)
        heard = {axis: [said] for axis, said in self.words_at(now_s).items()}
        if self.conflict and "valence" in self.words and self.words["valence"].p_high > 0.5:
            heard = {}  # Or "I'm fine" and a racing pulse would add up to delight.
        if tone := self.tone_at(now_s):
            heard.setdefault("arousal", []).append(tone)
        for axis, said in heard.items():
            body = self.body[axis]
            if body.p_high is None:
                p_high, _ = weigh((its._replace(p_high=its.alone(now_s)) for its in said), now_s)
            else:
                p_high, _ = weigh([Evidence("body", body.p_high, 1.0, now_s), *said], now_s)
            if level := _level(p_high) or body.level:
                self.verdicts[axis] = Verdict(level, p_high)

    def _body_in_turn(self, now_s: float, counts: dict[Feeling, int]) -> tuple[Basis, Feeling]:
        if counts:
            return "turn", max(reversed(counts), key=counts.__getitem__)
        known_at_s, feeling = self._latest_known
        if now_s - known_at_s <= self.fresh_for_s:
            return "latest", feeling
        return "none", Feeling()


def _feeling_of(verdicts: dict[Axis, Verdict]) -> Feeling:
    return Feeling(verdicts["arousal"].level, verdicts["valence"].level)
