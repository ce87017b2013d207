"""Telling English from the rest, so that "Gift" and "pain" in other languages are not misread."""

import math
import re
from collections.abc import Sequence

from edge.modalities.words.tokens import Token, package_table
from edge.modalities.words.weights import keys_of, load_arrays, look_up

_NOT_LATIN = re.compile(r"[^\x00-\u024f\u1e00-\u1eff]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")
"""Thai, Lao, Japanese and Chinese, where a run of characters is many words."""
_LISTED_PER_MILLION = 3000.0
_FAMILIAR_PER_MILLION = 12.0
_MOST_EVIDENCE = 3.5


def other_languages() -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for name, words in package_table("languages").items()}


def letter_groups(word: str) -> list[str]:
    padded = f"<{word[:24]}>"
    return [padded[at : at + size] for size in (2, 3) for at in range(len(padded) - size + 1)]


class English:
    def __init__(self) -> None:
        arrays = load_arrays("english")
        self._keys, self._per_million = arrays["keys"], arrays["per_million"]
        self._spelling = arrays["spelling"]
        self._languages: dict[str, list[str]] = {}
        for language, words in other_languages().items():
            for word in words:
                self._languages.setdefault(word, []).append(language)

    def per_million(self, words: Sequence[str]) -> list[float]:
        """How common each word is in English; 0 if it is not known."""
        rows, known = look_up(self._keys, words)
        return list(map(float, self._per_million[rows] * known))

    def is_foreign(self, text: str, tokens: Sequence[Token]) -> bool:
        """Sums each word's log-odds of another language over English, for the likeliest one."""
        worded = [token for token in tokens if token.word[0].isalpha()]
        rates = self.per_million([token.word for token in worded])
        total, is_strange = 0.0, False
        bonus: dict[str, float] = {}
        for at, (token, rate) in enumerate(zip(worded, rates, strict=True)):
            languages = self._languages.get(token.word, ())
            is_name = at > 0 and text[token.start : token.end].istitle()
            odds = self._odds(token.word, rate) * (0.3 if is_name else 1)
            total += odds
            is_strange |= rate < _FAMILIAR_PER_MILLION * (4 if languages else 1)
            if languages:
                listed = min(math.log(_LISTED_PER_MILLION / (rate + 1)), _MOST_EVIDENCE)
                listed *= 0.4 if is_name and listed > 0 else 1
                for language in languages:
                    bonus[language] = bonus.get(language, 0.0) + max(listed - odds, 0.0)
        return is_strange and total + max(bonus.values(), default=0.0) > 1.2

    def _odds(self, word: str, per_million: float) -> float:
        if per_million:
            return -min(1.0 + 0.6 * math.log1p(per_million), _MOST_EVIDENCE)
        if _NOT_LATIN.search(word):
            return _MOST_EVIDENCE * max(len(_UNSPACED.findall(word)), 1.5)
        if not word.isascii():
            return 2.5
        groups = keys_of(letter_groups(word)) % len(self._spelling)
        return min(max(1.0 + float(self._spelling[groups].sum()), -0.5), 2.2)
