"""The stretch of an utterance that explains its feeling: a small version of CARE."""

from collections.abc import Iterator, Sequence

from edge.modalities.words.lexicon import Cue
from edge.modalities.words.tokens import MARKS, STOPS, Token, word_class

_SUBJECTS = word_class("subjects")
_OPENERS = _SUBJECTS | {"my", "our", "the", "someone", "somebody", "nobody", "everyone"}
_CONTRASTS = word_class("contrasts")
_FILLERS = word_class("fillers") - {"no", "like"}
_TIMES = word_class("times")
_ADVERBS = word_class("adverbs", "intensifiers", "softeners")
_LINKING = word_class("be", "feel", "get")
_PAST = word_class("irregular_verbs") | {"had", "was", "were", "did"}
_EMPTY = word_class(
    *("determiners", "adverbs", "intensifiers", "softeners", "negators", "subjects", "objects"),
    *("be", "feel", "get", "auxiliaries", "prepositions", "fillers", "links", "times", "vague"),
    "reports",
)
_REASONS = frozenset({"because", "since", "after", "when", "whenever"})
_TOPICS = frozenset({"about", "of", "for", "at", "with", "by", "over", "to", "from", "in"})
_MAKES = frozenset({"made", "makes", "make", "making", "left", "leaves", "got", "gets", "has"})
_TRANSITIVE = word_class("transitive_feelings")
_AGES = frozenset({"kid", "child", "young", "younger", "little", "teenager"})
_KEPT = MARKS | {"'s"}
_TRAILING = frozenset({"and", "so", "which", "that", "though", "lol", "haha", "really", "just"})
_PADDING = frozenset({"right", "now", "this", "lately", "again", "too"})
_REPORTS = word_class("reports")
_MOST_WORDS = 25


def find_cause(tokens: Sequence[Token], cues: Sequence[Cue], sign: int) -> slice | None:
    """Explicit links from the strongest feeling come first, then the event that carries it."""
    words = [
        token.word if token.word[0].isalnum() or token.word in _KEPT else "." for token in tokens
    ]
    fitting = [
        cue for cue in cues if cue.emotion and (cue.valence * sign > 0 or cue.valence == sign)
    ]
    fitting.sort(key=lambda cue: -cue.weight)
    named = [cue for cue in cues if cue.kind == "feelings"]
    felt = {at for cue in named for at in range(cue.start, cue.end)}
    for start, end in _candidates(words, fitting[:6]):
        # "Sad to leave and excited to start": the second feeling has a cause of its own.
        joints = (at for at in range(start, end) if words[at] == "and" and at + 1 in felt)
        end = next(joints, end)
        while start < end and (words[start] in _FILLERS or words[start] in MARKS):
            start += 1
        while start < end and (words[end - 1] in _TRAILING or words[end - 1] in MARKS):
            end -= 1
        says_something = any(at not in felt and words[at] not in _EMPTY for at in range(start, end))
        is_setting = words[start : start + 2] == ["i", "was"] and _AGES.intersection(
            words[start : start + 4]
        )
        if (
            says_something
            and not is_setting
            and end - start <= _MOST_WORDS
            and _is_whole(tokens, start, end)
        ):
            return slice(start, end)
    return None


def _is_whole(tokens: Sequence[Token], start: int, end: int) -> bool:
    """A stretch cannot begin or end inside a contraction."""
    return all(
        at in (0, len(tokens)) or tokens[at - 1].start != tokens[at].start for at in (start, end)
    )


def _candidates(words: Sequence[str], cues: Sequence[Cue]) -> Iterator[tuple[int, int]]:
    feelings = [cue for cue in cues if cue.kind == "feelings"]
    events = [cue for cue in cues if cue.kind in ("grave", "events") and cue.emotion != "hope"]
    for cue in feelings:
        yield from _after(words, cue)
        yield from _before(words, cue)
    for cue in events:
        start = _clause_start(words, cue.start)
        end = _clause_end(words, cue.end)
        later = [other.start for other in feelings if start <= other.start < end]
        joint = next((at for at in range(cue.end, end) if words[at] == "and"), end)
        if not later or joint < min(later):
            yield start, joint
    for cue in feelings:
        yield from _beside(words, cue)


def _after(words: Sequence[str], cue: Cue) -> Iterator[tuple[int, int]]:
    at = cue.end
    while at < min(len(words), cue.end + 4) and (words[at] in _TIMES or words[at] in _PADDING):
        at += 1
    following = words[at] if at < len(words) else "."
    if following in _REASONS or (following in ("that", "as", "cause") and _opens(words, at + 1)):
        at += 1 + (words[at + 1 : at + 2] == ["of"])
        yield at, _clause_end(words, at + 1)
    elif at == cue.end and following in _TOPICS - {"in", "at"} | _aimed(words, at):
        yield at + 1, _clause_end(words, at + 2)
    elif at == cue.end and (
        following in _OPENERS - {"the", "it", "you"} or words[at - 1] in _TRANSITIVE
    ):
        yield at, _clause_end(words, at + 1)
    end = _clause_end(words, cue.end)
    end += words[end : end + 1] == [","]
    if words[end : end + 1] and words[end] in _REASONS:
        end += 1 + (words[end + 1 : end + 2] == ["of"])
        yield end, _clause_end(words, end + 1)


def _aimed(words: Sequence[str], at: int) -> set[str]:
    """ "Angry at my boss" names a cause, and "lonely at my desk" only a place."""
    return {"at"} if words[at - 1] in ("angry", "mad", "furious", "annoyed", "upset") else set()


def _before(words: Sequence[str], cue: Cue) -> Iterator[tuple[int, int]]:
    start = _clause_start(words, cue.start)
    for at in range(start + 1, cue.start):
        if words[at] in _MAKES and words[at + 1] in ("me", "us"):
            yield start, at
    verb = next((at for at in range(start, cue.start) if words[at] in _LINKING), start)
    if words[cue.end : cue.end + 1] == ["me"]:
        yield start, verb if verb > start else cue.start
    if words[cue.start].endswith(("ing", "ful")) and words[start] not in _SUBJECTS:
        yield start, verb
    if start > 1 and words[start - 1] not in STOPS | _CONTRASTS:
        end = start - 1 - (words[start - 2] in MARKS)
        earlier = _clause_start(words, max(end - 1, 0))
        is_reason = earlier > 0 and words[earlier - 1] in _REASONS
        if is_reason or (words[start - 1] in ("so", "which") and end > earlier):
            yield earlier, end


def _beside(words: Sequence[str], cue: Cue) -> Iterator[tuple[int, int]]:
    """A bare "I was so happy" next to the only other clause, which tells what happened."""
    start, end = _clause_start(words, cue.start), _clause_end(words, cue.end)
    if any(word not in _EMPTY for word in [*words[start : cue.start], *words[cue.end : end]]):
        return
    if _CONTRASTS.intersection(words):
        return
    if start > 1 and len(words) - end <= 1:
        first, last = 0, start - 1
    elif start == 0:
        first, last = end + 1, len(words)
    else:
        return
    other = words[first:last]
    is_told = any(word in _PAST or word.endswith("ed") for word in other)
    if is_told and "?" not in other and not STOPS.intersection(other[:-1]):
        yield first, last


def _opens(words: Sequence[str], at: int) -> bool:
    return at < len(words) and words[at] in _OPENERS


def _is_break(words: Sequence[str], at: int) -> bool:
    word = words[at]
    if word in MARKS or word in _CONTRASTS or word in ("because", "which", "although", "when"):
        return True
    if word == "and" and words[at + 1 : at + 2] == ["i"] and at > 1:
        return words[at - 2] != "my" or (
            at > 2 and words[at - 3] not in MARKS | _FILLERS | _REASONS
        )
    if word in ("and", "so", "since", "after", "while", "then"):
        return _opens(words, at + 1) or words[at + 1 : at + 2] in (["now"], ["am"], ["that"])
    return False


def _runs_on(words: Sequence[str], at: int) -> bool:
    """Speech comes unpunctuated: "my dog died i feel awful"."""
    is_self = words[at] == "i" and words[at + 1 : at + 2] in (["am"], ["feel"], ["felt"])
    return is_self and at > 1 and words[at - 1] not in _EMPTY | _REPORTS


def _clause_start(words: Sequence[str], at: int) -> int:
    limit = max(0, at - _MOST_WORDS - 1)
    while at > limit and not _is_break(words, at - 1) and not _runs_on(words, at):
        at -= 1
    return at


def _clause_end(words: Sequence[str], at: int) -> int:
    limit = min(len(words), at + _MOST_WORDS + 1)
    while at < limit and not _is_break(words, at) and not _runs_on(words, at):
        at += 1
    return min(at, len(words))
