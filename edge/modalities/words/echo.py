"""The person's words in the second person, where they are plain enough to be said back."""

import re

from edge.common.axes import Level
from edge.modalities.words.types import Situation

_TURNED = {
    "i": "you", "we": "you", "me": "you", "us": "you", "my": "your", "our": "your",
    "mine": "yours", "ours": "yours", "myself": "yourself", "ourselves": "yourselves",
    "i'm": "you're", "we're": "you're", "i've": "you've", "we've": "you've", "i'd": "you'd",
    "we'd": "you'd", "i'll": "you'll", "we'll": "you'll",
}  # fmt: skip
_AGREEING = {"am": "are", "was": "were", "wasn't": "weren't"}
# A subject of its own, and then nothing that joins on a second clause, hesitates or means us.
_ONE_CLAUSE = re.compile(
    r"(?:i|we|my|our)(?:'\w+)?"
    r"(?: (?!(?:i|we|im|you|your|and|but|so|because|when|that|like|um|uh|er|erm)\b)"
    r"[a-z0-9'-]+){2,8}"
)
# "My dead dog" names a thing, and cannot follow "I'm sorry that".
_HAS_VERB = re.compile(
    r"(?:i|we)\b|\w+(?: [\w'-]+)+ (?:\w{2,}ed|\w+n't|is|are|was|were|has|have|had|got|left|lost|"
    r"won|broke|fell|went|came|ran|took|said)\b"
)
_SOMEONE = re.compile(r"(?i:my|our) (?:[a-z'-]+ ){0,2}[A-Za-z-]+|(?:Dr\.? )?[A-Z][a-z]+")
# These have a capital at the start of a sentence.
_NO_NAMES = {*_TURNED, "the", "he", "she", "it", "they", "his", "her", "their", "this", "that"}
_THINGS: dict[Situation | None, str] = {
    "interview": "the interview", "exam": "your exam", "moving": "the move", "trip": "the trip",
    "new_job": "your work", "work_stress": "your work", "memory": "that time",
}  # fmt: skip
_HARDSHIPS: dict[Situation | None, str] = {
    "accident": "the accident", "breakup": "the breakup", "quarrel": "the argument",
    "sleep": "your sleep", "own_illness": "your health", "housing": "your home",
}  # fmt: skip


def thing(situation: Situation | None, level: Level | None) -> str | None:
    """A hardship is never offered for "What do you like about"."""
    return _THINGS.get(situation) or (_HARDSHIPS.get(situation) if level == "low" else None)


def clause(cause: str) -> str | None:
    """ "My dog died" gives "your dog died"."""
    words = cause.replace("\u2019", "'").split()
    lower = [word.lower() for word in words]
    said = " ".join(lower)
    if not (_ONE_CLAUSE.fullmatch(said) and _HAS_VERB.match(said)) or len(set(lower)) < len(lower):
        return None
    if lower[0] == "i" and (verb := next((w for w in lower[1:3] if w in _AGREEING), None)):
        words[lower.index(verb)] = _AGREEING[verb]
    return _turned(words)


def someone(mention: str) -> str | None:
    """ "My sister" gives "your sister"."""
    mention = re.sub(r"['\u2019]s$", "", mention)
    is_someone = _SOMEONE.fullmatch(mention) and mention.lower() not in _NO_NAMES
    return _turned(mention.split()) if is_someone else None


def _turned(words: list[str]) -> str:
    return " ".join(_TURNED.get(word.lower(), word) for word in words)
