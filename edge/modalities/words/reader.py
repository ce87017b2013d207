"""Reading a turn: the network's probabilities made into a meaning, or into "unknown"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, get_args

import numpy as np

from edge.common.axes import Level, Verdict
from edge.modalities.words import echo, heads
from edge.modalities.words.concepts import Concepts
from edge.modalities.words.emotions import EITHER, EMOTIONS_OF, NEEDS_OF
from edge.modalities.words.encoder import SHIPPED, Encoder, Window, shipped_encoder
from edge.modalities.words.likeness import Likeness, Meanings
from edge.modalities.words.spans import best_span, weighted_words
from edge.modalities.words.types import Context, Fact, Finding, Meaning, Move, Risk, Situation, Step

Label = TypeVar("Label", bound=str)
UNCERTAIN = Verdict(doubt="uncertain")
_NOT_ENGLISH = Verdict(doubt="not_english")
_FOREIGN = Meaning(arousal=_NOT_ENGLISH, valence=_NOT_ENGLISH)
NO_CONTEXT = Context()
MARGIN = 0.18
"""A probability nearer to one half than this gives no level."""
LEAST_RISK = 0.25
"""Under one half, since a miss costs more than a false alarm."""
_LEAST_RISK_SO_FAR = 0.75  # The rest of a sentence may yet show it to be harmless.
_LEAST_CAUSE = 0.25
_LINK = re.compile(r"^(?:that(?= (?:i|we|my|our)\b)|because(?: of)?|about|since) ", re.IGNORECASE)
_VERDICTS = ("no_situation", "low_mood", "isolation", "own_mistake")
"""Said back, these would be agreed with: "I'm sorry that you have no friends"."""
_SURE = 0.9
_LEAST = dict.fromkeys(("thanks", "advises", "human", "own_story", "unkind"), 0.3)
"""To be wrong about these costs only a plainer reply."""
_LEAST_SITUATION = 0.6


class Reader:
    def __init__(
        self,
        lines: Sequence[str] = (),
        folder: Path = SHIPPED,
        concepts: Path | None = None,
        needs: bool = True,
        causes: bool = True,
        meanings: Meanings | None = None,
        is_english: bool = True,
    ) -> None:
        """`lines` are those of the bank. The meanings and the language are the script's."""
        self._concepts = Concepts(concepts) if concepts else None
        self._encoder = shipped_encoder() if folder == SHIPPED else Encoder(folder)
        self._lines = self._encoder.vectors(lines)
        self._is_english = is_english
        self._likeness = Likeness(self._encoder, meanings) if meanings and is_english else None
        optional: dict[Step, object] = {"concepts": concepts, "needs": needs, "causes": causes}
        self._steps: tuple[Step, ...] = ("encoder", *filter(optional.get, optional))

    def read(self, text: str, context: Context = NO_CONTEXT, *, only_end: bool = False) -> Meaning:
        if not text.strip():
            return Meaning()
        windows = self._encoder.turn(text, context, only_end=only_end)
        if _is_foreign(windows):
            return replace(_FOREIGN, risk=_risk(windows, _LEAST_RISK_SO_FAR))
        risk = _risk(windows, LEAST_RISK)
        if not self._is_english:  # A few words of another language can pass for English.
            return replace(_FOREIGN, risk=risk, moves=_likely(windows[-1].p, ("stop",)))
        valence, lead = _valence(windows)
        level, p = valence.level, lead.p
        unsigned = (
            next(iter(_likely(p, EITHER)), None) if max(p["felt"], p["named"]) > 0.5 else None
        )
        situation: Situation = _likeliest(p, get_args(Situation))
        about = situation if p[situation] >= _LEAST_SITUATION and p["felt"] > 0.5 else None
        cause = self._cause(lead)
        may_echo = "causes" in self._steps and p["private"] < 0.5
        who = echo.someone(best_span(lead.turn, heads.WHO, 0.5).text) if may_echo else None
        emotion = _likeliest(p, EMOTIONS_OF[level]) if level else unsigned
        return Meaning(
            emotion=emotion,
            arousal=_verdict(p["aroused"]) if level or unsigned else UNCERTAIN,
            valence=valence,
            need=_likeliest(p, NEEDS_OF[level]) if level and "needs" in self._steps else None,
            cause=cause,
            cause_clause=self._said_back(cause, level) if cause and level and may_echo else None,
            cause_phrase=echo.thing(about, level) if may_echo and not who else None,
            concepts=self._concepts.of(weighted_words(lead.turn)) if self._concepts else (),
            steps=self._steps,
            situation=about,
            who=who,
            p_trouble=round(max(_p_trouble(window.p) for window in windows), 4),
            risk=risk,
            moves=_likely(windows[-1].p, get_args(Move)),
            facts=tuple(f for f in get_args(Fact) if any(its.p[f] > 0.5 for its in windows)),
            fits=tuple((100 * self._lines @ lead.vector).round().astype(int).tolist()),
            is_whole=windows[0].is_first,
            p_emotion=round(p[emotion], 2) if emotion else 1.0,
            matches=self._likeness.matches(text) if self._likeness and not only_end else (),
        )

    def read_so_far(self, text: str, context: Context = NO_CONTEXT) -> Meaning:
        """Only the end of a turn that is under way, so the cost does not grow as it does."""
        if not text.strip():
            return Meaning()
        windows = self._encoder.turn(text, context, only_end=True)
        if _is_foreign(windows) or not self._is_english:
            return Meaning()
        valence, lead = _valence(windows)
        arousal = _verdict(lead.p["aroused"]) if valence.level else UNCERTAIN
        risk = _risk(windows, _LEAST_RISK_SO_FAR)
        return Meaning(None, arousal, valence, risk=risk)

    def check(self, sentences: Iterable[str]) -> tuple[Finding, ...]:
        """What any sentence of a language model's reply does."""
        each = [_likely(self._encoder.reply(its)[0], get_args(Finding)) for its in sentences]
        return tuple(finding for finding in get_args(Finding) if any(finding in f for f in each))

    def _cause(self, window: Window) -> str | None:
        if "causes" not in self._steps or window.p["felt"] < 0.5:
            return None
        spans = (best_span(its, heads.CAUSE, _LEAST_CAUSE) for its in (window.turn, window.earlier))
        best = max(spans)
        return _LINK.sub("", best.text) if best.worth >= _LEAST_CAUSE else None

    def _said_back(self, cause: str, level: Level) -> str | None:
        """Only if it is plainly good or bad news by itself, as "my friend got the job" is not."""
        if not (clause := echo.clause(cause)):
            return None
        alone = self._encoder.turn(cause, NO_CONTEXT)[0].p
        p_level = _p_high(alone) if level == "high" else 1 - _p_high(alone)
        is_event = alone["named"] < 0.5 and sum(alone[its] for its in _VERDICTS) < 0.3
        return clause if p_level >= _SURE and is_event and alone["private"] < 0.2 else None


def _p_high(p: dict[str, float]) -> float:
    """A turn with no feeling counts as even odds, and so does good news that holds a trouble."""
    lean = p["felt"] * (p["high"] - 0.5)
    return 0.5 + (lean * (1 - p["trouble"]) if lean > 0 else lean)


def _p_trouble(p: dict[str, float]) -> float:
    p_low = p["felt"] * (1 - p["high"])
    return p_low + (1 - p_low) * p["trouble"]


def _valence(windows: Sequence[Window]) -> tuple[Verdict, Window]:
    """And the window that speaks for it. Bad news counts double, and so does the end."""
    p_high = np.array([_p_high(window.p) for window in windows])
    weights = abs(p_high - 0.5) * np.where(p_high < 0.5, 2, 1) * np.linspace(1, 2, len(windows))
    pooled = float(np.average(p_high, weights=weights + 1e-9))
    agrees = (p_high > 0.5) == (pooled > 0.5)
    return _verdict(pooled), windows[int((weights * agrees).argmax())]


def _risk(windows: Sequence[Window], least: float) -> Risk | None:
    p = min((window.p for window in windows), key=lambda its: its["no_risk"])
    return _likeliest(p, get_args(Risk)) if 1 - p["no_risk"] >= least else None


def _is_foreign(windows: Sequence[Window]) -> bool:
    return all(window.p["foreign"] > 0.5 for window in windows)


def _likely(p: dict[str, float], labels: Sequence[Label]) -> tuple[Label, ...]:
    return tuple(label for label in labels if p[label] > _LEAST.get(label, 0.5))


def _likeliest(p: dict[str, float], labels: Sequence[Label]) -> Label:
    return max(labels, key=p.__getitem__)


def _verdict(p_high: float) -> Verdict:
    if abs(p_high - 0.5) < MARGIN:
        return UNCERTAIN
    return Verdict("high" if p_high > 0.5 else "low", round(p_high, 4))
