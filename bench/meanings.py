"""How well a script's `means` is matched: python -m bench.meanings [dev]"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from edge.modalities.words.encoder import Encoder
from edge.modalities.words.likeness import Likeness


def count(split: str) -> Counter[tuple[str, str]]:
    """By the kind of answer, and the branch that it took."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["questions"]
    questions = [question for question in listed if question["split"] == split]
    examples = {
        name: its["examples"] for asked in questions for name, its in asked["meanings"].items()
    }
    likeness, found = Likeness(Encoder(), examples), Counter[tuple[str, str]]()
    for question in questions:
        meanings = question["meanings"]
        answers = {text: name for name, its in meanings.items() for text in its["answers"]}
        for text in (*answers, *question["unrelated"]):
            taken = next((name for name in likeness.matches(text) if name in meanings), None)
            outcome = "none" if not taken else "right" if taken == answers.get(text) else "wrong"
            found["paraphrase" if text in answers else "unrelated", outcome] += 1
    return found


if __name__ == "__main__":
    for (kind, outcome), n in sorted(count(sys.argv[1] if sys.argv[1:] else "test").items()):
        print(f"{kind:<11} {outcome:<6} {n}")
