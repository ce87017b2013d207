"""Reading an utterance: each step adds its evidence, and weak evidence leaves it unknown."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.common.axes import Level, Verdict
from edge.common.errors import InputError
from edge.modalities.words.causes import find_cause
from edge.modalities.words.concepts import Concepts
from edge.modalities.words.echo import Echo
from edge.modalities.words.emotions import EMOTIONS, P_AROUSED, SIGNS, TRAITS
from edge.modalities.words.encoder import HUB_MODEL, Encoder
from edge.modalities.words.english import English
from edge.modalities.words.lexicon import INTENSIFIERS, Cue, Lexicon
from edge.modalities.words.needs import Needs
from edge.modalities.words.tokens import Token, tokenize
from edge.modalities.words.types import Emotion, Meaning, Step
from edge.modalities.words.weights import (
    FELT,
    FIRST_EMOTION,
    VALENCE,
    Linear,
    load_arrays,
    mark_denied,
)

Scores = NDArray[np.float64]
UNCERTAIN = Verdict(doubt="uncertain")
# Cheering at bad news is worse than consoling at good news, so high valence takes more.
LEAST_HIGH, LEAST_LOW = 1.0, 0.8
MODEL_GAIN, CONCEPT_GAIN, ENCODER_SHARE = 0.8, 0.3, 0.7
CUE_GAIN, VETO, MOST_ODDS = 0.8, 0.35, 4.0
_AROUSAL_MARGIN = 0.08


class Reader:
    def __init__(
        self,
        encoder: str | None = None,
        concepts: Path | None = None,
        needs: bool = True,
        causes: bool = True,
    ) -> None:
        self._english = English()
        self._lexicon = Lexicon()
        self._linear = Linear()
        self._concepts = Concepts(concepts) if concepts else None
        self._needs = Needs() if needs else None
        self._echo = Echo(self._english, self._lexicon) if causes else None
        self._encoder = Encoder(encoder) if encoder else None
        if self._encoder:
            self._head = load_arrays("encoder")
            if not self._encoder.is_like(self._head["probe"]):
                raise InputError(
                    f"The encoder {encoder} is not the model that the shipped weights were fitted "
                    f'for. Give "minilm", or a folder with a copy of {HUB_MODEL}.'
                )
        optional: dict[Step, object] = {
            "encoder": encoder, "concepts": concepts, "needs": needs, "causes": causes,
        }  # fmt: skip
        self._steps: tuple[Step, ...] = ("lexicon", "linear", *filter(optional.get, optional))

    def read(self, text: str) -> Meaning:
        if not text.strip():
            return Meaning()
        tokens = tokenize(text)
        if self._english.is_foreign(text, tokens):
            foreign = Verdict(doubt="not_english")
            return Meaning(arousal=foreign, valence=foreign)
        words = [token.word for token in tokens]
        cues = self._lexicon.cues(tokens)
        plain = _plain_words(words, cues)
        scores = self._linear.scores(plain)
        if self._encoder:
            vector = self._encoder.embed([text.encode(errors="replace").decode()])[0]
            encoded = vector @ self._head["weights"] + self._head["bias"]
            scores += ENCODER_SHARE * (encoded - scores)
        concepts = self._concepts.of(mark_denied(plain)) if self._concepts else ()
        lean = self._concepts.valence(concepts) if self._concepts else 0.0
        valence = _valence(cues, _lean(scores, cues, plain) + CONCEPT_GAIN * lean)
        emotion, arousal = _emotion(cues, scores, valence.level, tokens)
        cause = clause = phrase = None
        if self._echo and emotion and (found := find_cause(tokens, cues, TRAITS[emotion].sign)):
            said = tokens[found]
            cause = text[said[0].start : said[-1].end]
            phrase = self._echo.phrase(text, said, valence.level)
            clause = self._echo.clause(text, said, valence.level)
        need = self._needs.of(words, emotion) if self._needs else None
        return Meaning(
            emotion, arousal, valence, need, cause, clause, phrase, concepts, self._steps
        )


def _plain_words(words: Sequence[str], cues: Sequence[Cue]) -> list[str]:
    """Without those that the rules have dealt with and a bag of words would mistake."""
    hidden = {
        at
        for cue in cues
        if cue.emotion is None or cue.is_turned
        for at in range(cue.start, cue.end)
    }
    hidden |= {cue.start - 1 for cue in cues if cue.start and words[cue.start - 1] in INTENSIFIERS}
    return [word for at, word in enumerate(words) if at not in hidden]


def _lean(scores: Scores, cues: Sequence[Cue], words: Sequence[str]) -> float:
    """The models' log-odds of high valence, as far as they can be trusted with this text."""
    trust = MODEL_GAIN * _sigmoid(scores[FELT])
    if any(cue.is_turned for cue in cues):
        trust *= 0.3
    if not any(cue.emotion and (cue.kind != "hints" or len(words) < 3) for cue in cues):
        trust *= min(len(words) / 6, 1.0) ** 2  # "Yes" and "all right then" tell of no feeling.
    return trust * min(max(float(scores[VALENCE]), -5.0), 5.0)


def _valence(cues: Sequence[Cue], lean: float) -> Verdict:
    odds = CUE_GAIN * min(max(sum(cue.valence for cue in cues), -5.0), 5.0)
    if abs(odds) >= 1.5 and odds * lean < 0 and all(cue.valence * odds >= 0 for cue in cues):
        lean = math.copysign(min(abs(lean), VETO * abs(odds)), lean)  # Plain words stand.
    odds += lean
    if graves := [cue for cue in cues if cue.kind == "grave" and cue.emotion]:
        # Love and fond memories around a loss make it no better; only a rescue after it does.
        is_over = any(
            cue.emotion == "relief" and cue.kind != "hints" and not cue.is_turned
            for cue in cues
            if cue.start > graves[-1].start
        )
        odds = min(odds, 0.0 if is_over else -1.5)
    if -LEAST_LOW < odds < LEAST_HIGH:
        return UNCERTAIN
    return _verdict(_sigmoid(MOST_ODDS * math.tanh(odds / MOST_ODDS * 0.8)))


def _emotion(
    cues: Sequence[Cue], scores: Scores, level: Level | None, tokens: Sequence[Token]
) -> tuple[Emotion | None, Verdict]:
    """The emotion that fits the valence, and the arousal that fits the emotion."""
    named = np.zeros(len(EMOTIONS))
    for cue in cues:
        if cue.emotion:
            named[EMOTIONS.index(cue.emotion)] += cue.weight
    unsigned = (SIGNS == 0) & (named >= 2)
    allowed = {"low": SIGNS < 0, "high": (SIGNS > 0) | unsigned, None: unsigned}[level]
    if not allowed.any() or (level is None and named[SIGNS < 0].sum() >= 2):
        return None, UNCERTAIN
    odds = np.where(allowed, scores[FIRST_EMOTION:] + 1.5 * np.minimum(named, 8), -np.inf)
    shares = np.exp(odds - odds.max())
    emotion = EMOTIONS[int(shares.argmax())]
    p_high = float(shares @ P_AROUSED / shares.sum())
    if any(token.is_shouted or token.word == "!" for token in tokens):
        p_high += 0.1 * (1 - p_high)
    fits = (p_high > 0.5) == (TRAITS[emotion].p_aroused > 0.5)
    return emotion, _verdict(p_high) if fits and abs(p_high - 0.5) > _AROUSAL_MARGIN else UNCERTAIN


def _sigmoid(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


def _verdict(p_high: float) -> Verdict:
    return Verdict("high" if p_high > 0.5 else "low", round(p_high, 4))
