"""An utterance in the form that patterns are written for."""

import re

from edge.modalities.words.tokens import normalised

_APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bc]")
_CLAUSE_END = re.compile(r"[.,;:!?\n\u2013\u2014]+| - ")
_WORD = re.compile(r"[^\W_]+")
_SPELT_OUT = {
    "i am": "im",
    "i have": "ive",
    "i would": "id",
    "i will": "ill",
    "do not": "dont",
    "did not": "didnt",
    "would not": "wouldnt",
    "will not": "wont",
    "can not": "cant",
    "cannot": "cant",
    "that is": "thats",
    "let us": "lets",
    "wanna": "want to",
    "gonna": "going to",
    "my self": "myself",
    "any more": "anymore",
}
_VARIANT = re.compile(rf"\b(?:{'|'.join(_SPELT_OUT)})\b")


def clauses(text: str) -> list[str]:
    """Lower-case words, contracted and without apostrophes, as speech-to-text may give them."""
    folded = _APOSTROPHES.sub("", normalised(text).casefold())
    found = (" ".join(_WORD.findall(piece)) for piece in _CLAUSE_END.split(folded))
    return [_VARIANT.sub(lambda match: _SPELT_OUT[match[0]], clause) for clause in found if clause]


def plain(text: str) -> str:
    return " ".join(clauses(text))
