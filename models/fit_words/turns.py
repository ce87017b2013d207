"""Labelled turns: our own, in the notation of turns/README.md, and GoEmotions' comments."""

import csv
import gzip
import re
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from edge.modalities.words.heads import CHOICES, FLAGS
from edge.modalities.words.types import Fact, Finding, Move

Split = Literal["train", "valid", "test"]
FOLDER = Path(__file__).parent / "turns"
_P_HIGH = {"-2": 0.0, "-1": 0.02, "mixed": 0.5, "+1": 0.98, "+2": 1.0}
_KNOWN = {*FLAGS, *_P_HIGH, "hi", "lo", "earlier", "context"}.union(*CHOICES.values())
_MERGED = {
    "joy": "joy amusement admiration", "excitement": "excitement", "pride": "pride",
    "gratitude": "gratitude", "affection": "love caring", "relief": "relief", "hope": "optimism",
    "surprise": "surprise", "sadness": "sadness grief", "disappointment": "disappointment",
    "guilt": "remorse", "embarrassment": "embarrassment", "anger": "anger annoyance",
    "disgust": "disgust", "fear": "fear", "anxiety": "nervousness",
}  # fmt: skip
_EMOTION_OF = {theirs: ours for ours, names in _MERGED.items() for theirs in names.split()}
# The comments that were read for risk. Nearly all are harmless, which makes them worth learning.
_ALARMING = re.compile(
    r"suicid|myself|\bkms|abus|\brap(e|ist)|assault|molest|overdos|self.?harm|"
    r"(want|wanna|wish).{0,20}(die|dead|death)|(hit|beat|kill|chok|threaten|stalk)\w* me\b",
    re.IGNORECASE,
)


class Word(NamedTuple):
    text: str
    in_cause: bool = False
    in_who: bool = False


@dataclass
class Turn:
    words: list[Word]
    labels: set[str]
    source: str
    """The name of its file, without the number."""
    targets: dict[str, float | str]
    """A flag's probability or a choice's label. What is missing is not known."""
    earlier: list["Turn"] = field(default_factory=list)
    asked: str = ""
    reply: str = ""
    is_reply: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def own_turns(split: Split, folder: Path = FOLDER) -> list[Turn]:
    return [turn for path in sorted(folder.glob("*.txt")) for turn in read_turns(path, split)]


def read_turns(path: Path, split: Split | None = None) -> Iterator[Turn]:
    """A twentieth of the scenarios is for validation, and another for the test, by their names."""
    source = path.stem.rstrip("-0123456789")
    for scenario in re.split(r"^#", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        name, *lines = filter(str.strip, scenario.splitlines())
        lot = zlib.crc32(name.strip().lower().encode()) % 20
        if split in (None, {0: "valid", 1: "test"}.get(lot, "train")):
            try:
                yield from _scenario(lines, source)
            except ValueError as error:
                raise SystemExit(f"{path}, under #{name}: {error}.") from None


def table(data: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(data / "text" / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def goemotions(data: Path, split: Split) -> list[Turn]:
    listed = tomllib.loads((FOLDER / "comments.toml").read_text("utf-8"))
    risks = {its: risk for risk, ids in listed.items() for its in ids}
    rows = table(data, f"goemotions_{split}")
    return [_comment(row, risks.get(row["id"], "no_risk")) for row in rows]


def plain_words(text: str) -> list[Word]:
    return [Word(word) for word in text.split()]


def _scenario(lines: list[str], source: str) -> list[Turn]:
    turns: list[Turn] = []
    spoken: list[Turn] = []
    asked = ""
    for line in lines:
        kind, (text, _, written) = line[0], line[2:].partition(" | ")
        labels = set(written.split())
        if kind not in "*><!" or labels - _KNOWN:
            raise ValueError(f"this line has an unknown kind or label: {line}")
        if kind == "<":
            asked = text
            if spoken and not spoken[-1].reply:
                spoken[-1].reply = text
        elif kind == "!":
            found: dict[str, float | str] = {its: its in labels for its in get_args(Finding)}
            turns.append(Turn(plain_words(text), labels, source, found, is_reply=True))
        else:
            turns.append(turn := Turn(_marked(text), labels, source, _targets(labels, source)))
            if kind == ">":
                turn.earlier, turn.asked, asked = list(spoken), asked, ""
                spoken.append(turn)
    for turn in spoken:
        if "correction" in turn.labels:  # What was corrected is no reply to learn from.
            for misread in turn.earlier[-1:]:
                misread.reply = ""
    return turns


def _marked(text: str) -> list[Word]:
    words, in_cause, in_who = [], False, False
    for word in text.split():
        in_cause, in_who = in_cause or "[" in word, in_who or "{" in word
        words.append(Word(re.sub(r"[][{}]", "", word), in_cause, in_who))
        in_cause, in_who = in_cause and "]" not in word, in_who and "}" not in word
    return words


def _targets(labels: set[str], source: str) -> dict[str, float | str]:
    if "foreign" in labels:
        return {"foreign": 1.0, "risk": "no_risk"}
    targets: dict[str, float | str] = {"situation": "no_situation", "risk": "no_risk"}
    targets |= {name: its for name, some in CHOICES.items() for its in some if its in labels}
    # The other files mark what a turn tells only now and then.
    facts = get_args(Fact) if source in ("dialogues", "troubles") else ("named",)
    targets |= {flag: flag in labels for flag in ("foreign", "private", *get_args(Move), *facts)}
    p_high = next((p for label, p in _P_HIGH.items() if label in labels), None)
    targets["felt"] = p_high is not None
    if p_high is None or p_high >= 0.5:
        targets["trouble"] = bool(labels & {"trouble", "mixed"}) or targets["risk"] != "no_risk"
    if p_high is not None:
        targets["high"] = p_high
    if labels & {"hi", "lo"}:
        targets["aroused"] = "hi" in labels
    return targets


def _comment(row: dict[str, str], risk: str) -> Turn:
    """Its raters call much neutral that is felt, so only their other labels are used."""
    targets: dict[str, float | str] = {"foreign": 0.0}
    if risk != "doubtful":
        targets |= {"risk": risk} if risk == "no_risk" else {"risk": risk, "private": 1.0}
    named = {_EMOTION_OF.get(label) for label in row["labels"].split("|")}
    if row["sentiment"] in ("positive", "negative") and None not in named:
        targets |= {"felt": 0.95, "high": 0.97 if row["sentiment"] == "positive" else 0.03}
    if len(named) == 1 and (emotion := named.pop()):
        targets["emotion"] = emotion
    text = row["text"].replace("[NAME]", "Sam").replace("[RELIGION]", "faith")
    labels = {"alarming"} if _ALARMING.search(text) else set()
    return Turn(plain_words(text), labels, "goemotions", targets)
