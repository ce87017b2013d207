"""What a person's turn does in the dialog, by the moves read in it and the script's phrases."""

import re
from dataclasses import dataclass, replace

from edge.dialog.phrases import commands_in, place_of
from edge.dialog.plain import plain
from edge.dialog.script import Script
from edge.dialog.types import Intent, Occasion
from edge.modalities.words.types import Meaning, Move

_NOTHING = re.compile(r"(?:(?:u+m+|u+h+|e+r+m*|h+m+|silence|inaudible|blank audio) ?)*")
_COMMANDS: dict[Move, Intent] = {
    "stop": "stop", "new_topic": "skip", "skip": "skip", "repeat": "repeat",
}  # fmt: skip
_SOCIAL: dict[Move, Occasion] = {"greeting": "greeting", "thanks": "thanks", "filler": "filler"}
# A yes that is any longer has already told the story that its branch would ask for.
_LONGEST_YES_WORDS = 7
_LONGEST_BARE_WORDS = 3
_LONGEST_QUERY_WORDS = 10
_NO_SCRIPT = Script()


@dataclass(frozen=True, slots=True)
class Said:
    intent: Intent
    tells: bool = False
    """Whether it says something about the person, beside what it does."""
    social: Occasion | None = None
    answer: Intent | None = None
    """What came before a question back."""
    leaves_topic: bool = False
    goes_on: bool = False
    """Whether it would end a pause."""
    wants_explaining: bool = False
    means: tuple[str, ...] = ()
    """The script's meanings that it has, the nearest first."""
    resumes: bool = False
    """It goes on with the last answer, and the question that followed that was not heard."""


def recognise(text: str | None, meaning: Meaning, script: Script = _NO_SCRIPT) -> Said:
    """No text is speech that nobody transcribed; an empty text is silence."""
    if text is None:
        return Said("answer", tells=True)
    words = plain(text)
    commands = commands_in(words, script.hears)
    if meaning.valence.doubt == "not_english" and script.is_english and not commands:
        return Said("answer", social="not_english")
    # The script's own phrases come before the reader's guess, but never before a wish to stop.
    moves: set[Move] = {"repeat" if command == "explain" else command for command in commands}
    moves |= {move for move in meaning.moves if not commands or move == "stop"}
    said = _by_moves(text, words, moves, is_felt=meaning.valence.level is not None)
    quoted = _quoted(words, script)
    means = (*quoted, *meaning.matches)
    # Likeness alone would now and then take a plain answer for a wish to have it explained.
    is_brief_question = "?" in text and len(words.split()) <= _LONGEST_QUERY_WORDS
    asks = said.intent in ("repeat", "question") and not said.tells
    asks |= said.intent in ("answer", "question") and (is_brief_question or bool(quoted))
    if asks and "explain" in (commands or means[:1]):
        return Said("repeat", wants_explaining=True)
    return replace(said, goes_on=said.goes_on or "go_on" in commands, means=means)


def _quoted(words: str, script: Script) -> list[str]:
    """The meanings of which it is an example. Where the reader cannot help, holding one will do."""
    found = [
        (-len(example), name)
        for name, examples in script.meanings.items()
        for example in map(plain, examples)
        if example == words or (not script.is_english and place_of(example, words) is not None)
    ]
    return [name for _, name in sorted(found)]


def _by_moves(text: str, words: str, moves: set[Move], *, is_felt: bool) -> Said:
    if _NOTHING.fullmatch(words):
        has_emoji = any(char > "\u2500" for char in text) or bool(re.search(r"[:;]-?[()]", text))
        return Said("answer", tells=True) if has_emoji else Said("silence")
    if intent := next((its for move, its in _COMMANDS.items() if move in moves), None):
        return Said(intent, leaves_topic="new_topic" in moves)
    if social := next((its for move, its in _SOCIAL.items() if move in moves), None):
        return Said("answer", social=social, goes_on="go_on" in moves)
    n_words = len(words.split())
    is_yes = "yes" in moves and n_words <= _LONGEST_YES_WORDS
    answer: Intent = "no" if "no" in moves else "yes" if is_yes else "answer"
    if "question" in moves:
        tells = is_felt or answer != "answer" or bool(re.search(r"\w{3}[.!] ", text))
        return Said("question", tells, answer=answer if tells else None)
    tells = answer == "answer" or is_felt or n_words > _LONGEST_BARE_WORDS
    return Said(answer, tells, goes_on="go_on" in moves)
