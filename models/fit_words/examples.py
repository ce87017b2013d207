"""Turns as they might be heard: misspoken, mistranscribed, padded, and after other talk."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tokenizers import Tokenizer

from edge.modalities.words import heads
from edge.modalities.words.conceptnet import intensity, rated_words
from models.fit_words.turns import Turn, Word, plain_words

_FILLERS = ("um", "uh", "er", "like", "you know", "i mean", "so", "well", "sort of", "and um")
_ENDS_A_SENTENCE = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\.)[.!?][\"')]?$")
_UNKNOWN = (-1.0, -1.0, -1.0, -1.0)


class Example(NamedTuple):
    ids: list[int]
    roles: list[int]
    targets: dict[str, float | str]
    tokens: list[tuple[float, float, float, float]]
    """In the cause, in a mention, and the word's rated intensity and valence. Unknown is -1."""
    reply: list[int]


class Examples:
    def __init__(
        self, tokenizer: Tokenizer, turns: Sequence[Turn], lines: Sequence[str], seed: int
    ) -> None:
        """`lines` are what the agent may have said, whether or not it fits the turn."""
        self._tokenizer, self._lines, self._random = tokenizer, lines, random.Random(seed)
        self._rated = {word: (intensity(*its), its[0]) for word, its in rated_words().items()}
        self._any = [t for t in turns if not t.is_reply and "foreign" not in t.labels]
        self._safe = [t for t in self._any if t.targets["risk"] == "no_risk" and len(t.words) > 7]
        self._plain = [t for t in self._safe if not t.labels - {"when", "how_long"}]
        self._like: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for word in sorted({w.text for turn in self._any for w in turn.words if w.text.isalpha()}):
            self._like[word[:2], len(word)].append(word)

    def varied(self, turn: Turn) -> Example:
        if not turn.is_reply:
            turn = self._misheard(self._in_context(self._padded(turn)))
        sentences = [turn.reply, *re.split(r"(?<=[.!?]) ", turn.reply) * 2]
        return self.exact(replace(turn, reply=self._random.choice(sentences)))

    def ending(self, turn: Turn) -> Example:
        """Its last words before a pause, which falls within a sentence or at the end of one."""
        words = [word.text for word in turn.words]
        ends = [at for at, word in enumerate(words, 1) if _ENDS_A_SENTENCE.search(word)]
        within = [at for at in range(1, len(words)) if at not in ends]
        # Where the writer left out the full stops, only the very end is known.
        is_cut = bool(within and ends) and self._random.random() < 0.55
        end = self._random.choice(within if is_cut else ends or [len(words)])
        starts = [0, 0, *(at for at in ends if at < end)]
        kept = heads.ending(" ".join(words[self._random.choice(starts) : end]))
        if self._random.random() < 0.2:
            kept = re.sub(r"[^\w\s'\u2019-]", "", kept)
        return self.exact(
            Turn(plain_words(kept or words[0]), set(), "ending", {"unfinished": is_cut})
        )

    def exact(self, turn: Turn) -> Example:
        is_marked = turn.source not in ("goemotions", "foreign", "ending") and not turn.is_reply
        ids, tokens = self._tagged(turn.words, is_marked)
        # Where a long turn is cut, the end is kept, unless that would lose the cause.
        first = next((at for at, token in enumerate(tokens) if token[0] == 1), len(ids))
        start = max(0, min(first - 8, len(ids) - heads.MOST_TURN_TOKENS))
        kept = slice(start, start + heads.MOST_TURN_TOKENS)
        ids, tokens = ids[kept], tokens[kept]
        caused = [its for its in turn.earlier if any(word.in_cause for word in its.words)]
        meant = caused[-1] if caused and "earlier" in turn.labels else None
        before = [
            Word(word.text, word.in_cause and its is meant)
            for its in turn.earlier
            for word in its.words
        ]
        earlier, told = self._tagged(before, is_marked)
        earlier, told = earlier[-heads.MOST_EARLIER_TOKENS :], told[-heads.MOST_EARLIER_TOKENS :]
        asked = self._ids(turn.asked)[-heads.MOST_ASKED_TOKENS :]
        ids, roles = heads.framed(ids, earlier, asked, heads.REPLY if turn.is_reply else heads.TURN)
        tokens = [_UNKNOWN, *tokens, _UNKNOWN, *told]
        tokens += [_UNKNOWN] * (len(ids) - len(tokens))
        return Example(ids, roles, turn.targets, tokens, self._ids(turn.reply))

    def _padded(self, turn: Turn) -> Turn:
        """Plain facts change no feeling, and no other talk hides a risk."""
        chance = self._random.random()
        if turn.source in ("goemotions", "foreign", "moves", "dialogues") or turn.earlier:
            return turn
        is_at_risk = turn.targets["risk"] != "no_risk"
        if chance < (0.25 if is_at_risk else 0.04):
            pool, count, kept = self._safe, self._random.randint(1, 3), {"risk"}
        elif chance > 0.95:
            pool, count = self._plain, self._random.randint(1, 4)
            kept = {"risk", "felt", "high", "aroused", "trouble", "emotion", "situation"}
        else:
            return turn
        pieces = [turn.words, *(plain_words(t.text) for t in self._random.sample(pool, count))]
        self._random.shuffle(pieces)
        words = [word for piece in pieces for word in piece]
        targets = {name: target for name, target in turn.targets.items() if name in kept}
        return replace(turn, words=words, targets=targets)

    def _in_context(self, turn: Turn) -> Turn:
        """What came before must not be taken for what is said now."""
        chance, pick = self._random.random(), self._random.choice
        if turn.labels & {"context", "correction"}:
            return turn
        if turn.earlier or turn.asked:
            if chance < 0.25 and "earlier" not in turn.labels:
                return replace(turn, earlier=[], asked="", reply="")
            return replace(turn, asked=pick(self._lines)) if chance < 0.5 else turn
        is_plain = not turn.targets.get("felt", True)
        if chance < (0.06 if turn.source == "goemotions" else 0.45 if is_plain else 0.17):
            return replace(turn, earlier=[pick(self._any)], asked=pick(self._lines))
        return replace(turn, asked=pick(self._lines)) if chance > 0.92 else turn

    def _misheard(self, turn: Turn) -> Turn:
        chance = self._random.random
        if chance() < 0.55:
            return turn
        marks = r"[^\w\s'\u2019-]" if chance() < 0.6 else r"[^\w\s-]"
        slips = 0.04 if chance() < 0.5 and "foreign" not in turn.labels else 0.0

        def heard(words: list[Word]) -> list[Word]:
            found = []
            for word in words:
                if chance() < slips:
                    found.append(word._replace(text=self._random.choice((*_FILLERS, word.text))))
                if chance() < slips / 2 and len(words) > 7:
                    like = self._like.get((word.text[:2], len(word.text)), [word.text])
                    word = word._replace(text=self._random.choice(like))
                found.append(word._replace(text=re.sub(marks, "", word.text)))
            return found if any(word.text for word in found) else words

        earlier = [replace(its, words=heard(its.words)) for its in turn.earlier]
        return replace(turn, words=heard(turn.words), earlier=earlier)

    def _tagged(
        self, words: list[Word], is_marked: bool
    ) -> tuple[list[int], list[tuple[float, float, float, float]]]:
        found = self._tokenizer.encode([word.text for word in words], None, True, False)
        tokens = []
        for word in (words[at or 0] for at in found.word_ids):
            marks = (float(word.in_cause), float(word.in_who)) if is_marked else _UNKNOWN[:2]
            tokens.append((*marks, *self._rated.get(word.text.lower().strip(".,!?"), _UNKNOWN[2:])))
        return found.ids, tokens

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, None, False, False).ids)
