"""An utterance in the form in which it is compared with cues and with other utterances."""

import re
import unicodedata

_APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bc]")
_PILED_UP = re.compile(r"(?=[^\w\x00-\x7f])(?<=\W{30})")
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


def normalised(text: str) -> str:
    """NFKC. Sorting one letter's accents is quadratic, so it stops at 30, as UAX #15 allows."""
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PILED_UP.split(text))


def plain(text: str) -> str:
    """Lower-case words, contracted and without apostrophes, as speech-to-text may give them."""
    # Turkish pairs its two kinds of i with other capitals than casefold() does.
    lower = normalised(text).casefold().replace("i\u0307", "i").replace("\u0131", "i")
    return _VARIANT.sub(lambda match: _SPELT_OUT[match[0]], _words(_APOSTROPHES.sub("", lower)))


def _words(text: str) -> str:
    """With a space between them. The vowel signs of Hindi or Thai, which \\w lacks, are kept."""
    kept = [" "]
    for char in text:
        is_sign = kept[-1] != " " and unicodedata.category(char) in ("Mn", "Mc")
        kept.append(char if char.isalnum() or is_sign else " ")
    return " ".join("".join(kept).split())
