"""What the person wants, aligned with what they feel: a small version of CASE."""

from collections.abc import Sequence
from typing import get_args

from edge.modalities.words.emotions import TRAITS
from edge.modalities.words.lexicon import NEGATORS
from edge.modalities.words.phrases import Phrases
from edge.modalities.words.tokens import MARKS, package_table
from edge.modalities.words.types import Emotion, Need

_GLAD_NEEDS = ("sharing", "recognition", "encouragement", "advice", "rest", "company")


class Needs:
    def __init__(self) -> None:
        table = package_table("needs")
        self._wants: Phrases[Need] = Phrases()
        for need in get_args(Need):
            self._wants.add(table[need], need)

    def stated(self, words: Sequence[str]) -> list[Need]:
        return [need for start, _, need in self._wants.find(words) if not _is_refused(words, start)]

    def of(self, words: Sequence[str], emotion: Emotion | None) -> Need | None:
        """Of several wants, the one that suits the emotion; else the last; else the usual need."""
        stated = self.stated(words)[::-1]
        if emotion is None:
            return stated[0] if stated else None
        traits = TRAITS[emotion]
        if traits.sign > 0:
            stated = [need for need in stated if need in _GLAD_NEEDS]
        elif traits.sign < 0:
            stated = [need for need in stated if need != "sharing"]
        suited = [need for need in stated if need in traits.needs]
        return (suited or stated or traits.needs)[0]


def _is_refused(words: Sequence[str], start: int) -> bool:
    """As in "I don't really need advice"."""
    before = words[max(0, start - 2) : start]
    is_want = words[start] in ("need", "want", "any", "some", "unfair")
    return is_want and bool(NEGATORS.intersection(before)) and not MARKS.intersection(before)
