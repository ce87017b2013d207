"""Finding a script's own phrases in a turn, in any language."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal

from edge.dialog.plain import plain

Command = Literal["yes", "no", "skip", "stop", "go_on", "repeat", "explain"]

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, in which no space need end a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WITHIN_A_WORD = rf"(?<=[^ {_UNSPACED}])[^ {_UNSPACED}]"
_ACCENT = re.compile("[\u0300-\u036f]")
_LEAST_SHARE = 1 / 3


def place_of(phrase: str, words: str) -> int | None:
    """Where it first stands as whole words. Both are plain."""
    edge = f"(?!{_WITHIN_A_WORD})"
    found = re.search(edge + re.escape(phrase) + edge, words) if phrase else None
    return found.start() if found else None


def commands_in(words: str, hears: Mapping[Command, Sequence[str]]) -> set[Command]:
    """A wish to stop counts anywhere, and yes or no at the start. Else it must be much of the turn.

    A phrase within a longer one does not count, as "gern" does not in "nicht gern".
    """
    heard = [
        (command, phrase, place)
        for command, phrases in hears.items()
        for phrase in _spellings(command, phrases)
        if (place := place_of(phrase, words)) is not None
    ]
    return {
        command
        for command, phrase, place in heard
        if not any(other != phrase and place_of(phrase, other) is not None for _, other, _ in heard)
        if command == "stop"
        or (command in ("yes", "no") and place == 0)
        or len(phrase) >= _LEAST_SHARE * len(words)
    }


def _spellings(command: Command, phrases: Sequence[str]) -> list[str]:
    """People leave out accents in capitals and in haste, and must be able to stop all the same."""
    written = [plain(phrase) for phrase in phrases]
    if command != "stop":
        return written
    return written + [plain(_ACCENT.sub("", unicodedata.normalize("NFD", its))) for its in written]
