"""Feeling words and life events, read with the words that deny, weaken or strengthen them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from edge.modalities.words.emotions import EMOTIONS, TRAITS
from edge.modalities.words.phrases import Phrases, choices, entries
from edge.modalities.words.tokens import MARKS, STOPS, Token, package_table, word_class
from edge.modalities.words.types import Emotion

Kind = Literal["grave", "feelings", "events", "hints"]
_WEIGHTS: dict[Kind, float] = {"grave": 4.0, "feelings": 2.4, "events": 2.0, "hints": 0.9}
NEGATORS = word_class("negators")
_CONTRASTS = word_class("contrasts")
_CONCESSIONS = word_class("concessions")
INTENSIFIERS = word_class("intensifiers")
_SOFTENERS = word_class("softeners")
_AUXILIARIES = word_class("auxiliaries")
_WEIGHTLESS = word_class("determiners", "adverbs", "intensifiers", "be", "feel", "objects", "get")
_BREAKS = MARKS | _CONTRASTS | {"and", "because", "since", "when", "after", "who", "which"}
_NEW_CLAUSE = word_class("subjects") - {"it", "you"}
# "I can't stop crying" and "I can't believe I won" deny neither the tears nor the win.
_ABSORBERS = frozenset({"stop", "believe", "help", "only", "wait", "shake", "how", "why", "tell"})
_OPINIONS = frozenset({"think", "say", "sure", "like"})
_PEAKS = frozenset({"more", "happier", "better", "prouder", "worse", "sadder", "angrier"})
_WISHES = frozenset({"wish", "wished", "pretend", "pretending", "supposed", "should", "miss"})
_MAYBES = frozenset({"if", "whether", "want", "wants", "wanted", "need", "trying", "try", "unless"})
_BYGONES = {("used", "to"), ("would", "have"), ("could", "have")}
_PRESENT = frozenset({"am", "feel"})
_PAST = frozenset({"was", "were", "felt", "been"})
_TURNS = frozenset({"but", "then", "until", "now"})
_WELCOMES = word_class("subjects") | {"about", "that", "because", "my", "our", "the"}
_RIVALS = word_class("rivals")
_REACH = 7


class Cue(NamedTuple):
    emotion: Emotion | None
    """None for words that only look emotional, such as "good morning"."""
    weight: float
    kind: Kind
    start: int
    end: int
    is_turned: bool = False
    """The words around it changed its meaning, which a bag of words would miss."""

    @property
    def valence(self) -> float:
        return TRAITS[self.emotion].sign * self.weight if self.emotion else 0.0


class Lexicon:
    def __init__(self) -> None:
        table = package_table("lexicon")
        # "Got laid off from my job" and "got a horrible job" are not "got * job".
        bad = {
            word
            for emotion in EMOTIONS
            for entry in entries(table[emotion]["feelings"])
            if TRAITS[emotion].sign < 0 and " " not in entry
            for word in choices(entry)
        }
        barriers = word_class("prepositions", "links") - {"to", "of", "that"} | bad
        self._phrases: Phrases[tuple[Emotion | None, Kind]] = Phrases(barriers)
        self._phrases.add(table["neutral"], (None, "hints"))
        for kind in get_args(Kind):
            for emotion in EMOTIONS:
                self._phrases.add(table[emotion].get(kind, ""), (emotion, kind))

    def cues(self, tokens: Sequence[Token]) -> list[Cue]:
        words = [token.word for token in tokens]
        emphasis = _emphasis(words)
        cues: list[Cue] = []
        for start, end, (emotion, kind) in self._phrases.find(words):
            before = words[max(cues[-1].end if cues else 0, start - 3) : start]
            weight = _WEIGHTS[kind] * emphasis[end - 1]
            weight *= 1.3 if INTENSIFIERS.intersection(before) else 1
            weight *= 0.75 if _SOFTENERS.intersection(before) else 1
            weight *= 1.3 if tokens[start].is_shouted else 1
            cue = Cue(emotion, weight, kind, start, end)
            if emphasis[end - 1] == 0:
                cue = cue._replace(emotion=None)
            cues.append(_in_context(cue, words, cues[-1] if cues else None))
        return _after_setbacks(_after_recovery(_welcomed(cues, words), words))


def _welcomed(cues: list[Cue], words: Sequence[str]) -> list[Cue]:
    """In "I'm glad that it was cancelled", the person's own verdict stands."""
    for at, (glad, news) in enumerate(pairwise(cues), start=1):
        between = words[glad.end : news.start]
        if (
            glad.kind == "feelings"
            and glad.emotion in ("joy", "relief")
            and _PRESENT.intersection(words[max(0, glad.start - 3) : glad.start])
            and news.kind == "events"
            and news.valence < 0
            and 0 < len(between) <= 4
            and between[0] in _WELCOMES
            and not _BREAKS.intersection(between[1:])
        ):
            cues[at] = news._replace(emotion=None, is_turned=True)
    return cues


def _after_recovery(cues: list[Cue], words: Sequence[str]) -> list[Cue]:
    """In "I was scared, but it went well", the fear is over."""
    if not cues or cues[-1].valence < 1.5 or cues[-1].is_turned:
        return cues
    last_turn = max((at for at in range(cues[-1].start) if words[at] in _TURNS), default=-1)
    return [
        cue._replace(weight=cue.weight * 0.4, is_turned=True)
        if cue.kind == "feelings"
        and cue.valence < 0
        and _PAST.intersection(words[max(0, cue.start - 3) : cue.start + 1])
        and cue.end <= last_turn
        else cue
        for cue in cues
    ]


def _after_setbacks(cues: list[Cue]) -> list[Cue]:
    """In "I was so excited and then it was cancelled", the gladness is over."""
    setbacks = [cue.start for cue in cues if cue.valence <= -1.5 and not cue.is_turned]
    return [
        cue._replace(weight=cue.weight * 0.25, is_turned=True)
        if cue.valence > 0 and setbacks and cue.start < setbacks[-1]
        else cue
        for cue in cues
    ]


def _emphasis(words: Sequence[str]) -> list[float]:
    """What follows "but" counts for more, and a question to the listener for nothing."""
    last = max((at for at, word in enumerate(words[:-1]) if word in _CONTRASTS), default=None)
    weights: list[float] = []
    is_conceded = is_asked = False
    for at, word in enumerate(words):
        is_conceded = word in _CONCESSIONS or (is_conceded and word not in MARKS)
        opens = at == 0 or words[at - 1] in MARKS or words[at - 1] in ("what", "how")
        asks = opens and word in _AUXILIARIES and words[at + 1 : at + 2] in (["you"], ["your"])
        is_asked = asks or (is_asked and word not in MARKS and word != "i")
        weight = 1.0 if last is None else 0.5 if at < last else 1.4
        weights.append(0.0 if is_asked else weight * (0.5 if is_conceded else 1))
    return weights


def _in_context(cue: Cue, words: Sequence[str], previous: Cue | None) -> Cue:
    if cue.emotion is None or not words[cue.start][0].isalpha():
        return cue
    clause: list[str] = []
    for word in reversed(words[max(0, cue.start - _REACH) : cue.start]):
        if word in _BREAKS:
            break
        clause.append(word)
    own = clause[: cue.start - previous.end] if previous else clause
    is_listed = previous is not None and previous.is_turned and own in (["or"], ["nor"])
    if is_listed or _is_denied(own, words[cue.start : cue.end]):
        return _denied(cue, words)
    if cue.valence > 0 and cue.emotion != "hope":
        pairs = set(zip(clause[1:], clause, strict=False))
        if _WISHES.intersection(clause) or pairs & _BYGONES:
            return cue._replace(emotion="sadness", weight=cue.weight * 0.6, is_turned=True)
        if _MAYBES.intersection(clause) or {"thought", "would"} <= set(clause):
            return cue._replace(emotion=None, is_turned=True)
        if _is_a_rivals(cue, clause, words):
            return cue._replace(emotion=None, is_turned=True)
        if previous and previous.emotion in ("hope", "anxiety", "fear") and own != clause:
            return cue._replace(emotion=previous.emotion, weight=0.5, kind="hints")
    if cue.kind == "grave" and clause[:1] in (["almost"], ["nearly"]):
        return cue._replace(emotion="fear", kind="events", weight=cue.weight / 2)
    return cue


def _is_a_rivals(cue: Cue, before: Sequence[str], words: Sequence[str]) -> bool:
    """Good news that is a rival's alone may please or sting."""
    return (
        cue.kind == "events"
        and cue.emotion in ("joy", "pride")
        and next((word for word in before if word not in _WEIGHTLESS), "") in _RIVALS
        and {"me", "us"}.isdisjoint(words[cue.start : cue.end])
    )


def _is_denied(before: Sequence[str], said: Sequence[str]) -> bool:
    """`before` runs backwards from the cue to the start of its clause."""
    if before[:1] in (["less"], ["stopped"]) or before[:2] == ["from", "far"]:
        return True
    distance = 0
    for at, word in enumerate(before):
        if word in NEGATORS:
            between = {*said, *before[:at]}
            is_peak = word in ("never", "nothing") or before[at + 1 : at + 2] in (
                ["could"],
                ["can"],
            )
            if is_peak and (between & _PEAKS or (word == "never" and between & {"so", "this"})):
                return False
            return not (word == "no" and between & (_NEW_CLAUSE | {"it", "that"}))
        if word in _NEW_CLAUSE:
            if not _OPINIONS.intersection(before[at + 1 : at + 3]):
                return False
            distance = 0
        distance += word not in _WEIGHTLESS
        if word in _ABSORBERS or distance > 3:
            return False
    return False


def _denied(cue: Cue, words: Sequence[str]) -> Cue:
    assert cue.emotion
    emotion = TRAITS[cue.emotion].denied
    if cue.valence > 0:
        weight = max(cue.weight * 0.9, 1.5)
        emotion = "disappointment" if cue.kind == "events" else emotion
    else:
        # "Not sad" is far from happy, unless it tells of a change.
        around = words[max(0, cue.start - 2) : cue.end + 6]
        has_ended = "longer" in around or ("any" in around and "more" in around)
        weight = 2.2 if has_ended else 1.2 if cue.kind == "feelings" else 0.3
        if words[cue.end : cue.end + 1] and words[cue.end] not in STOPS and not has_ended:
            weight *= 0.6
    kind = "events" if cue.kind == "grave" else cue.kind
    return Cue(emotion, weight, kind, cue.start, cue.end, is_turned=True)
