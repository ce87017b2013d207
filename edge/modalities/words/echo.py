"""Saying a cause back in the second person, only where that is sure to read well."""

import re
from collections.abc import Sequence
from itertools import pairwise

from edge.common.axes import Level
from edge.modalities.words.english import English
from edge.modalities.words.lexicon import Lexicon
from edge.modalities.words.tokens import Token, word_class

_PLAIN = re.compile(r"[A-Za-z0-9 '\u2019-]+")
_NEWS = re.compile(r"i (just |recently )?(found out|learned|heard) (that )?(?=my |i )")
_TURNED = {
    "i": "you", "we": "you", "me": "you", "us": "you", "my": "your", "our": "your",
    "mine": "yours", "ours": "yours", "myself": "yourself", "am": "are",
}  # fmt: skip
_TIMES = word_class("times")
_ADVERBS = word_class("adverbs")
_KIN = word_class("kin")
_OCCASIONS = word_class("trials", "occasions", "topics")
_AUXILIARIES = word_class("auxiliaries")
_PRESENT = word_class("present_verbs")
_VERBS = _AUXILIARIES | _PRESENT | word_class("irregular_verbs")
_HELPERS = _AUXILIARIES | word_class("be", "get", "adverbs", "intensifiers", "negators") | {"to"}
_DETERMINERS = word_class("determiners")
_PREPOSITIONS = word_class("prepositions")
_FUNCTION_WORDS = (
    _HELPERS | _DETERMINERS | _PREPOSITIONS | word_class("subjects", "objects", "links")
)
_UNSAYABLE = word_class("profanity", "unsayable", "vague", "links", "contrasts") - {
    "after",
    "before",
}
_GOOD_ENDINGS = word_class("particles") | {"me", "us", "now", "recently", "unexpectedly"}
_LEAD_INS = _TIMES | word_class("lead_ins")
_TOPICS = _OCCASIONS | _KIN | word_class("belongings", "gadgets", "hardships")
_HARDSHIPS = word_class("hardships", "trials") | {"operation", "surgery", "funeral", "accident"}
_BE = word_class("be")
_DEAR = _KIN | _OCCASIONS | {"team", "cancer"}
_PRIVATE = word_class("private")
_SWEEPING = word_class("sweeping")
_UNSPOKEN = ("guilt", "hope", "anxiety", "embarrassment", "disgust")
_MOST_WORDS = 9


class Echo:
    def __init__(self, english: English, lexicon: Lexicon) -> None:
        self._english, self._lexicon = english, lexicon

    def clause(self, text: str, tokens: Sequence[Token], level: Level | None) -> str | None:
        """To follow "I'm sorry that" or "It's wonderful that", as `level` says."""
        tokens = _without_lead_in(tokens)
        words = [token.word for token in tokens]
        verb = _verb_of(words)
        if (
            verb is None
            or not _is_one_clause(words, verb)
            or (level == "low" and _is_verdict(words, verb))
            or (level == "high" and not _is_dear(words[:verb]))
            or not self._is_news(tokens, verb, level)
        ):
            return None
        said = self._turned(text, tokens)
        if said is None:
            return None
        if words[0] == "i" and words[verb] == "was":
            said[verb] = " were"
        return "".join(said).replace(" can not ", " cannot ").strip()

    def phrase(self, text: str, tokens: Sequence[Token], level: Level | None) -> str | None:
        """To follow "Tell me more about" or, if `level` is high, "What do you like about"."""
        words = [token.word for token in tokens]
        is_had = words[:2] == ["i", "have"] and words[2:3] in (["a"], ["an"], ["my"])
        if is_had and _OCCASIONS.intersection(words[3:6]):
            tokens, words = [tokens[2]._replace(word="my"), *tokens[3:]], ["my", *words[3:]]
        if words[0] not in ("my", "our", "the"):
            return None
        end = next((at for at in range(2, len(words)) if _ends_noun(words[at])), len(words))
        nouns, rest = words[1:end], words[end:]
        if not 1 <= len(nouns) <= 4 or nouns[-1] == "'s" or any(map(_is_no_noun, nouns)):
            return None
        if any(word in _VERBS or word.endswith("ed") for word in rest if word != "work"):
            return None
        # Only listed topics: "your weight" and "your stupidity" are not for the agent to say.
        if nouns[-1] not in (_OCCASIONS if words[0] == "the" else _TOPICS):
            return None
        if level != "low" and nouns[-1] in _HARDSHIPS:
            return None
        if any(cue.valence < 0 for cue in self._lexicon.cues(tokens[1 : end - 1])):
            return None
        if any(first in _KIN and second != "'s" for first, second in pairwise(nouns)):
            return None
        is_dated = nouns[-1] in _OCCASIONS and set(rest) <= _TIMES | {"this", "on"}
        if rest and is_dated and rest[-1] not in ("this", "next", "last", "on"):
            end = len(words)
        said = self._turned(text, tokens[:end])
        return "".join(said).strip() if said else None

    def _is_news(self, tokens: Sequence[Token], verb: int, level: Level | None) -> bool:
        """Whether the clause alone is plainly good or bad, and in its main verb at that."""
        sign = {"high": 1, "low": -1, None: 0}[level]
        cues = [cue for cue in self._lexicon.cues(tokens) if cue.emotion]
        if any(cue.valence * sign <= 0 or cue.emotion in _UNSPOKEN for cue in cues):
            return False
        if any(cue.valence < 0 and cue.end <= verb for cue in cues):
            return False  # "My useless brother got fired": the insult is the person's alone.
        return any(
            cue.kind in ("grave", "events")
            and abs(cue.valence) > 1
            and cue.end > verb
            and all(token.word in _HELPERS | _DETERMINERS for token in tokens[verb : cue.start])
            for cue in cues
        )

    def _turned(self, text: str, tokens: Sequence[Token]) -> list[str] | None:
        """Each word with the space or hyphen before it."""
        words = [token.word for token in tokens]
        if len(words) > _MOST_WORDS or not _PLAIN.fullmatch(text[tokens[0].start : tokens[-1].end]):
            return None
        if _PRIVATE.intersection(words) or any(_is_slip(*pair) for pair in pairwise(words)):
            return None
        said: list[str] = []
        rates = self._english.per_million(words)
        for at, (token, rate) in enumerate(zip(tokens, rates, strict=True)):
            word, written = token.word, text[token.start : token.end]
            is_dated = word == "this" and bool(_TIMES.intersection(words[at + 1 : at + 2]))
            is_name = at > 0 and written.istitle() and written.lower() == word
            is_name &= rate < 40 or word == "new" or word.endswith("day")
            if (word in _UNSAYABLE and not is_dated) or not (rate or is_name or word.isdigit()):
                return None
            is_initials = word in ("tv", "pc", "uk", "icu", "er", "phd", "gpa")
            is_joined = at > 0 and text[tokens[at - 1].end : token.start] == "-"
            joint = "" if word == "'s" else "-" if is_joined else " "
            said.append(joint + _TURNED.get(word, written if is_name or is_initials else word))
        return said


def _is_slip(first: str, second: str) -> bool:
    """Doubled words, "a argument" and "my moms funeral" would be said back as they stand."""
    lacks_apostrophe = first[-1] == "s" and first[:-1] in _KIN and not _is_no_noun(second)
    return first == second or lacks_apostrophe or (first == "a" and second[0] in "aeio")


def _is_dear(subject: Sequence[str]) -> bool:
    """A rival's promotion is no cause for congratulation."""
    return subject[0] in ("i", "we", "nobody") or not _DEAR.isdisjoint(subject)


def _is_verdict(words: Sequence[str], verb: int) -> bool:
    """ "I'm sorry that you are a failure" or "that nobody loves you" would agree with it."""
    rest = [word for word in words[verb + 1 :] if word not in _HELPERS - {"no", "not"}]
    is_label = words[verb] in _BE and rest[:1] in (["a"], ["an"], ["such"])
    is_lack = words[verb] in ("am", "have", "do") and bool({"no", "not"}.intersection(rest))
    is_failure = any(word.startswith("fail") for word in words) and _OCCASIONS.isdisjoint(rest)
    return is_label or is_lack or is_failure or not _SWEEPING.isdisjoint(words)


def _is_one_clause(words: Sequence[str], verb: int) -> bool:
    if len(words) < 3 or (words[-1] in _FUNCTION_WORDS and words[-1] not in _GOOD_ENDINGS):
        return False
    if words[0] in ("i", "we") and words[verb] in _PRESENT:
        return False
    for at in range(verb + 1, len(words)):
        word, before = words[at], words[at - 1]
        is_verb = word in _VERBS - {"work"} or (word.endswith(("ed", "ing")) and _is_no_noun(word))
        if word in ("i", "we") or (is_verb and before not in _HELPERS | _DETERMINERS):
            return False
        # "His" and "her" must be the subject's own: "my son passed his exam".
        is_object = at + 1 == len(words) or words[at + 1] in _FUNCTION_WORDS
        if word in ("his", "her") and (is_object or not _KIN.intersection(words[:verb])):
            return False
    return True


def _ends_noun(word: str) -> bool:
    return (
        word in _PREPOSITIONS or word in _TIMES - {"day", "weekend"} or word in ("this", "lately")
    )


def _is_no_noun(word: str) -> bool:
    if word in _OCCASIONS or word in _KIN or word in _TIMES or word in ("upcoming", "work", "'s"):
        return False
    return word in _FUNCTION_WORDS or word in _VERBS or word.endswith(("ed", "ing", "ly"))


def _without_lead_in(tokens: Sequence[Token]) -> Sequence[Token]:
    """Drops "last week" and "I just found out that"."""
    words = [token.word for token in tokens]
    start = next((at for at, word in enumerate(words) if word not in _LEAD_INS), 0)
    if words[start] not in ("i", "we", "my", "our", "someone", "somebody"):
        start = 0
    news = _NEWS.match(" ".join(words[start:]))
    return tokens[start + (len(news.group().split()) if news else 0) :]


def _verb_of(words: Sequence[str]) -> int | None:
    """Where the finite verb stands, if a plain subject leads up to it."""
    if words[0] in ("i", "we", "someone", "somebody", "nobody", "everyone"):
        first, most = 1, 1
    elif (
        words[0] in ("my", "our", "the", "a") and len(words) > 2 and words[1] not in _FUNCTION_WORDS
    ):
        first, most = 2, 5
    else:
        return None
    for at, word in enumerate(words[first:], start=first):
        if word in _VERBS or word.endswith("ed"):
            return at
        if word in _ADVERBS or word == "never":
            most += 1
        elif at >= most or _is_no_noun(word):
            return None
    return None
