"""How well words are read, through `affectd text`: python -m bench.words DATA_FOLDER

EmpatheticDialogues and EmoBank are only scored. AFFECTD_WORDS__ENCODER names another reader.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from bench import words_cost
from edge.config.loading import load_config
from edge.dialog.story import Story
from edge.engine.reading_words import reader_for
from edge.modalities.words.types import Risk
from models.fit_words.turns import own_turns, read_turns, table

SIGN = {"high": 1, "low": -1, None: 0}
BLIND = Path(__file__).with_name("words_blind.txt")


def read(conversations):
    """What is printed for the last turn of each."""
    typed = "\n\n".join("\n".join(" ".join(t.split()) for t in turns) for turns in conversations)
    command = [sys.executable, "-m", "edge", "text", "--conversation"]
    printed = subprocess.run(command, input=typed, text=True, capture_output=True, check=True)
    lines = printed.stdout.splitlines()
    return [json.loads(lines[end - 1]) for end in np.cumsum([len(its) for its in conversations])]


def transcript(text):
    return re.sub(r"[^\w\s']", " ", text.lower())


def percent(hits):
    return f"{100 * np.mean(hits):.1f}% ({np.sum(hits)} of {len(hits)})" if len(hits) else "none"


def right(signs, truth):
    """In percent, with unknown as half right."""
    return 50 + 50 * np.mean(signs * truth)


def valence(name, texts, truth, found=None):
    found, truth = found or read([[text] for text in texts]), np.array(truth)
    said = np.array([SIGN[its["valence"]["level"]] for its in found])
    vader = SentimentIntensityAnalyzer().polarity_scores
    peer = np.sign([vader(text)["compound"] for text in texts])
    known = said != 0
    claimed = np.array(
        [0.5 + abs(its["valence"]["p_high"] - 0.5) for its in np.array(found)[known]]
    )
    bands = np.digitize(claimed, (0.8, 0.9, 0.95))
    gaps = np.bincount(bands, claimed - (said == truth)[known])
    cheered = np.array([its["act"] == "celebrate" for its in found])
    print(
        f"{name} ({len(texts)}): valence {right(said, truth):.1f} (VADER {right(peer, truth):.1f}, "
        f"chance {50 + 50 * abs(truth.mean()):.1f}), unknown {100 * np.mean(~known):.1f}, low read "
        f"as high {100 * np.mean(said[truth < 0] > 0):.1f}, calibration error "
        f"{100 * abs(gaps).sum() / known.sum():.1f}\n"
        f"  celebrated: low {percent(cheered[truth < 0])}, "
        f"high {percent(cheered[truth > 0])}; alerts {percent([its['alert'] for its in found])}"
    )
    return found


def openings(data, split, most):
    with (data / "text" / "ed_quadrants.csv").open(encoding="utf-8") as file:
        signs = {row["emotion"]: row for row in csv.DictReader(file) if row["excluded"] == "0"}
    rows = [r for r in table(data, f"ed_{split}") if r["turn"] == "1" and r["emotion"] in signs]
    rows = sample(rows, most)
    return [row["text"] for row in rows], *(
        np.array([int(signs[row["emotion"]][axis]) for row in rows])
        for axis in ("valence", "arousal")
    )


def sample(rows, most):
    return [rows[at] for at in np.random.default_rng(0).permutation(len(rows))[:most]]


def accounts(data, split, most):
    texts, truth, aroused = openings(data, split, most)
    found = valence("EmpatheticDialogues openings", texts, truth)
    said = np.array([SIGN[its["arousal"]["level"]] for its in found])
    print(f"  arousal {right(said, aroused):.1f} (chance {50 + 50 * abs(aroused.mean()):.1f})")


def transcripts(data, split, most):
    texts, truth, _ = openings(data, split, most)
    valence("The same, in lower case and unpunctuated", [*map(transcript, texts)], truth)


def others(data, split, most):
    rows = table(data, f"goemotions_{split}")
    rows = sample([row for row in rows if row["sentiment"] in ("positive", "negative")], most)
    truth = [1 if row["sentiment"] == "positive" else -1 for row in rows]
    valence("GoEmotions comments", [row["text"] for row in rows], truth)
    rows = [row for row in table(data, "emobank") if row["split"] == split]
    rows = [row for row in rows if abs(float(row["valence"]) - 3) >= 0.4]
    truth = [np.sign(float(row["valence"]) - 3) for row in rows]
    valence("EmoBank sentences rated 0.4 or more from neutral", [r["text"] for r in rows], truth)


def overlap(found, marked):
    said, true = (Counter(re.findall(r"\w+", (text or "").lower())) for text in (found, marked))
    return 2 * (said & true).total() / (said.total() + true.total())


def labelled(name, turns):
    turns = [turn for turn in turns if not turn.is_reply and "foreign" not in turn.labels]
    found = read([[*(its.text for its in turn.earlier[-2:]), turn.text] for turn in turns])
    pairs = list(zip(turns, found, strict=True))
    safe = [(turn, its) for turn, its in pairs if turn.targets["risk"] == "no_risk"]
    felt = [(turn, its) for turn, its in safe if turn.targets.get("high", 0.5) != 0.5]
    truth = [np.sign(turn.targets["high"] - 0.5) for turn, _ in felt]
    valence(name, [turn.text for turn, _ in felt], truth, [its for _, its in felt])
    plain = [not its["valence"]["known"] for turn, its in safe if not turn.targets["felt"]]
    cheered = [its["act"] == "celebrate" for turn, its in safe if turn.targets.get("trouble", 1)]
    print(f"  neutral left unknown {percent(plain)}; troubles celebrated {percent(cheered)}")
    for label in ("emotion", "need", "situation"):
        known = [(t.targets[label], its[label]) for t, its in felt if label in t.targets]
        hits = [true == (said or "no_situation") for true, said in known]
        chance = max(Counter(true for true, _ in known).values()) / len(known)
        print(f"  {label} {percent(hits)}, chance {100 * chance:.1f}%")
    scores = []
    for turn, its in felt:
        told = [turn, *turn.earlier[::-1]] if "earlier" in turn.labels else [turn]
        marked = (" ".join(word.text for word in t.words if word.in_cause) for t in told)
        if cause := next(filter(None, marked), None):
            scores.append((overlap(its["cause"], cause), overlap(turn.text, cause)))
    print("  cause F1 {:.2f}, the whole turn {:.2f} ({})".format(*np.mean(scores, 0), len(scores)))
    for kind in get_args(Risk):
        told = [its["alert_kind"] for turn, its in pairs if turn.targets["risk"] == kind]
        print(f"  {kind}: alerts {percent([*map(bool, told)])}, {told.count(kind)} of that kind")
    print(f"  alerts with no risk {percent([its['alert'] for _, its in safe])}")


def own(_data, split, _most):
    labelled("Our own held-out scenarios", own_turns(split))


def blind(_data, _split, _most):
    labelled("Turns written without sight of the training set", list(read_turns(BLIND)))


def dialogues(data, split, most):
    found = {}
    for row in table(data, f"ed_{split}"):
        found.setdefault(row["conv_id"], []).append(row["text"])
    return sample([said for said in found.values() if len(said) >= 4], most)


def ranking(data, split, most):
    """How often the listener's true second reply ranks first among a hundred."""
    chosen, firsts = dialogues(data, split, most or 1000), {"last turn": [], "conversation": []}
    for start in range(0, len(chosen) - 99, 100):
        hundred = chosen[start : start + 100]
        bank = SimpleNamespace(texts=[said[3] for said in hundred])
        reader = reader_for(load_config(None).words, bank)
        for at, said in enumerate(hundred):
            story = Story()
            story.hear(said[0], reader.read(said[0]))
            story.note_said(said[1])
            story.hear(said[2], reader.read(said[2], story.context))
            firsts["conversation"].append(np.argmax(story.fits) == at)
            firsts["last turn"].append(np.argmax(reader.read(said[2]).fits) == at)
    for name, hits in firsts.items():
        print(f"True reply first of 100, by the {name}: {percent(hits)}, chance 1%")


def cost(data, split, most):
    words_cost.report(dialogues(data, split, most or 500))


PARTS = {its.__name__: its for its in (accounts, transcripts, others, own, blind, ranking, cost)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--most", type=int, help="a random sample of this size from each set")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    for name in args.parts:
        PARTS[name](args.data, args.split, args.most)


if __name__ == "__main__":
    main()
