"""The bank of responses, and the choice among them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from edge.affect.types import Feeling
from edge.errors import InputError
from edge.toml_file import read_toml, suggest

GROUPS = ("HAHV", "HALV", "LAHV", "LALV", "HA", "LA", "HV", "LV", "unknown", "neutral")
MOST_CHARACTERS = 1000
_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_NOT_SPEECH = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot carry these.


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    text: str
    group: str


Bank = Mapping[str, tuple[Line, ...]]


def load_bank(path: Path | None = None) -> Bank:
    """The bank at `path`, or the shipped one."""
    path = path or Path(str(resources.files("edge.empathy") / "responses.toml"))
    return parse_bank(read_toml(path, "response bank"), f"The response bank {path}")


def parse_bank(tables: Mapping[str, object], where: str) -> Bank:
    bank: dict[str, tuple[Line, ...]] = {}
    group_of: dict[str, str] = {}
    for group, texts in tables.items():
        if group not in GROUPS:
            raise InputError(f"{where} has an unknown group [{group}]. {suggest(group, GROUPS)}")
        if not isinstance(texts, dict):
            raise InputError(f'{where}: write [{group}] on a line, then id = "text" lines.')
        for line_id, text in texts.items():
            place = f"{where}, [{group}] {line_id}"
            if not _ID.fullmatch(line_id):
                raise InputError(f"{place}: an ID is up to 64 letters, digits, _ or -. Rename it.")
            if group_of.setdefault(line_id, group) != group:
                raise InputError(f"{place}: [{group_of[line_id]}] has that ID too. Rename one.")
            if not isinstance(text, str) or not text.strip() or _NOT_SPEECH.search(text):
                raise InputError(f'{place} is not plain text. Write it as id = "what to say".')
            if len(text) > MOST_CHARACTERS:
                raise InputError(f"{place} is over {MOST_CHARACTERS} characters. Shorten it.")
        bank[group] = tuple(Line(line_id, text, group) for line_id, text in texts.items())
    if len(bank.get("unknown", ())) < 2:
        raise InputError(
            f"{where} needs two or more responses under [unknown], which stand in for any group "
            "that is missing. Add them."
        )
    return bank


def groups_for(feeling: Feeling) -> list[str]:
    """From the most fitting to the most general. Valence comes first: it sets the tone."""
    arousal = feeling.arousal and f"{feeling.arousal[0].upper()}A"
    valence = feeling.valence and f"{feeling.valence[0].upper()}V"
    return [group for group in (feeling.state, valence, arousal, "unknown") if group]


class Chooser:
    """Says the line that has waited longest, so none repeats before its group is used up."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._said_at: dict[str, int] = {}
        self._count = 0

    def choose(self, groups: list[str]) -> Line:
        for group in groups:
            lines = self._bank.get(group, ())
            line = min(lines, key=lambda line: self._said_at.get(line.id, -1), default=None)
            if line and self._said_at.get(line.id) != self._count:
                self._count += 1
                self._said_at[line.id] = self._count
                return line
        raise AssertionError("parse_bank guarantees two lines in the last group")
