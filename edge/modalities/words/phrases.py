"""Finding listed phrases among tokens.

A list is separated by commas or lines. In a phrase, `a/b` is either word, `a~` is a with its
regular endings, `@name` is a class of grammar.toml, `*` is up to three other words, and `$` is
the end of a clause. Words such as "my" and "really" may stand between any two.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from edge.modalities.words.tokens import MARKS, word_class

Label = TypeVar("Label")
_Step = tuple[frozenset[str], int]
"""The words that may come next, and how many others may come before them."""
_FILLERS = word_class("determiners", "adverbs", "intensifiers")
_BARRIERS = MARKS | word_class("negators", "contrasts")
_AUXILIARIES = word_class("auxiliaries")
_ENDS = MARKS | word_class("contrasts", "closers")
_MOST_SKIPPED = 5


def entries(listing: str) -> list[str]:
    return [entry.strip() for entry in re.split(r", |,?\n", listing) if entry.strip()]


def choices(element: str) -> list[str]:
    words: list[str] = []
    for choice in [element] if element[0] in ":=<" else element.split("/"):
        if choice[0] == "@":
            words += sorted(word_class(choice[1:]))
        else:
            words += _inflected(choice[:-1]) if choice[-1] == "~" else [choice]
    return words


def _inflected(stem: str) -> list[str]:
    if stem[-1] == "e":
        return [stem + "d", stem, stem + "s", stem[:-1] + "ing"]
    if stem[-1] == "y" and stem[-2] not in "aeou":
        return [stem[:-1] + "ied", stem, stem[:-1] + "ies", stem + "ing"]
    plural = stem + ("es" if stem.endswith(("s", "sh", "ch", "x")) else "s")
    return [stem + "ed", stem, plural, stem + "ing"]


class Phrases(Generic[Label]):
    def __init__(self, barriers: frozenset[str] = frozenset()) -> None:
        """No phrase reaches across one of `barriers`."""
        self._barriers = _BARRIERS | barriers
        self._by_first: dict[str, list[tuple[tuple[_Step, ...], Label]]] = {}
        self._sets = {"$": _ENDS}

    def add(self, listing: str, label: Label) -> None:
        for entry in entries(listing):
            first, *rest = entry.split()
            steps, gap = [], 0
            for element in rest:
                if element != "*":
                    if element not in self._sets:
                        self._sets[element] = frozenset(choices(element))
                    steps.append((self._sets[element], gap))
                gap = 3 * (element == "*")
            phrase = (tuple(steps), label)
            for word in choices(first):
                self._by_first.setdefault(word, []).append(phrase)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, Label]]:
        """Start, end and label, from the left. The phrase of most words wins, then the first."""
        start = 0
        while start < len(words):
            best: tuple[int, int, Label] | None = None
            most = -1
            # "Am not okay" holds "am okay", found as starting after the "not" that denies it.
            is_split = words[start] in _AUXILIARIES and words[start + 1 : start + 2] == ["not"]
            for steps, label in self._by_first.get(words[start], ()):
                if len(steps) <= most:
                    continue
                if end := self._end_of(steps, words, start + 1):
                    best, most = (start, end, label), len(steps)
                elif is_split and (end := self._end_of(steps, words, start + 2)):
                    best, most = (start + 2, end, label), len(steps)
            if best:
                yield best
            start = best[1] if best else start + 1

    def _end_of(self, steps: tuple[_Step, ...], words: Sequence[str], at: int) -> int | None:
        for wanted, gap in steps:
            limit = at + _MOST_SKIPPED
            while (word := words[at] if at < len(words) else ".") not in wanted:
                gap -= word not in _FILLERS
                if gap < 0 or word in self._barriers or at == limit:
                    return None
                at += 1
            at += wanted is not _ENDS
        return at
