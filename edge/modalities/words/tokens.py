"""An utterance as plain words, each of which remembers where it stood."""

import re
import tomllib
import unicodedata
from importlib import resources
from typing import Any, NamedTuple

_TOKEN = re.compile(
    r"(?P<link>https?://\S+|www\.\S+)"
    r"|(?P<face>(?:>?[:;=]['\u2019]?-?(?:\)+|\(+|[DP/|])|</?3+|\^_?\^|-_-|T_T)(?!\w))"
    r"|(?P<word>[^\W_](?:[^\W_]|[\u0300-\u036f])*(?:['\u2019\u2018\u02bc`\u00b4][^\W\d_]+)?)"
    r"|(?P<emoji>[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff])"
    r"|(?P<mark>[.!?\u2026]+(?!\d)|[,;:](?!\d)|[\n()\u2014]|(?<=\s)[-\u2013]+(?=\s))"
)
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc`\u00b4", "'"))
_DRAWL = re.compile(r"(\D)\1{2,}")
_PILED_UP = re.compile(r"(?=[^\w\x00-\x7f])(?<=\W{30})")
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "'s"}


def package_table(name: str) -> dict[str, Any]:
    return tomllib.loads(
        (resources.files("edge.modalities.words") / f"{name}.toml").read_text("utf-8")
    )


_GRAMMAR = package_table("grammar")
_SPELLINGS: dict[str, list[str]] = {
    written: meant.split()
    for meant, forms in _GRAMMAR["spellings"].items()
    for written in forms.split()
}


def word_class(*names: str) -> frozenset[str]:
    """The words of some of the classes in grammar.toml."""
    return frozenset(word for name in names for word in _GRAMMAR["classes"][name].split())


STOPS = frozenset(".!?")
MARKS = STOPS | {","}


class Token(NamedTuple):
    word: str
    """In lower case and spelt out: "Can't" gives "can" and "not", which share its place."""
    start: int
    end: int
    is_shouted: bool = False


def normalised(text: str) -> str:
    """NFKC. Sorting one letter's accents is quadratic, so it stops at 30, as UAX #15 allows."""
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PILED_UP.split(text))


def tokenize(text: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        written, kind = match.group().translate(_APOSTROPHES), match.lastgroup
        if kind == "word":
            words = _spelt_out(normalised(written).lower())
        elif kind == "mark":
            words = [_mark(written)]
        elif kind == "face":
            words = [
                re.sub(r"([()3])\1+", r"\1", written.lower().replace("-)", ")").replace("-(", "("))
            ]
        else:
            words = [written] * (kind == "emoji")
        is_shouted = kind == "word" and len(written) > 2 and written.isupper()
        tokens += [Token(word, match.start(), match.end(), is_shouted) for word in words]
    return tokens


def _mark(written: str) -> str:
    if "?" in written or "!" in written:
        return "?" if "?" in written else "!"
    return "." if written[0] in ".\u2026\n;" else ","


def _spelt_out(word: str) -> list[str]:
    if _DRAWL.search(word):
        doubled = _DRAWL.sub(r"\1\1", word)
        word = doubled if doubled in _DOUBLED else _DRAWL.sub(r"\1", word)
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    stem, _, ending = word.partition("'")
    if ending == "t" and stem.endswith("n") and len(stem) > 1:
        return [stem[:-1], "not"]
    return [stem, _ENDINGS[ending]] if ending in _ENDINGS else [word]


_DOUBLED = word_class("doubled")
