"""How well the words are read, with each step added in turn: python -m bench.words DATA_FOLDER

EmpatheticDialogues is for comparison only: what is fitted on it here is never saved.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from bench import words_cost, words_dialogues
from edge.cli.main import main as affectd
from edge.modalities.words.encoder import Encoder
from edge.modalities.words.reader import Reader
from models.fit_words import embed, read_table

SIGN = {"high": 1, "low": -1, None: 0}
PARTS = ("signs", "classes", "replies", "cost")


class Silent:
    """Stands in for a step that is left out."""

    def cues(self, tokens):
        return []

    def scores(self, words):
        return np.zeros(22)


class Remembered:
    """The encoder, with its vectors computed in batches beforehand."""

    def __init__(self, texts, cache):
        self.vectors = dict(zip(texts, embed(Encoder("minilm"), texts, cache), strict=True))

    def embed(self, texts):
        return np.array([self.vectors[text] for text in texts])


def readers(pack, remembered):
    """Users cannot switch off the first two steps, so this reaches inside."""
    for name, settings, replaced in (
        ("lexicon rules alone", {}, {"_linear": Silent()}),
        ("linear model alone", {}, {"_lexicon": Silent()}),
        ("both, without needs and causes", {"needs": False, "causes": False}, {}),
        ("default", {}, {}),
        ("default + concepts", {"concepts": pack}, {}),
        ("default + encoder", {"encoder": "minilm"}, {"_encoder": remembered}),
        (
            "default + encoder + concepts",
            {"encoder": "minilm", "concepts": pack},
            {"_encoder": remembered},
        ),
    ):
        reader = Reader(**settings)
        vars(reader).update(replaced)
        yield name, reader


def right(signs, truth):
    """In percent, with unknown as half right."""
    return 50 + 50 * np.mean(signs * truth)


def signs(data, split, pack, cache):
    with (data / "ed_quadrants.csv").open(encoding="utf-8") as file:
        quadrants = {row["emotion"]: row for row in csv.DictReader(file) if row["excluded"] == "0"}
    rows = read_table(data, f"ed_{split}")
    rows = [row for row in rows if row["turn"] == "1" and row["emotion"] in quadrants]
    texts = [row["text"] for row in rows]
    valence, arousal = (
        np.array([int(quadrants[row["emotion"]][axis]) for row in rows])
        for axis in ("valence", "arousal")
    )
    comments = read_table(data, f"goemotions_{split}")
    neutral = [row["text"] for row in comments if row["labels"] == "neutral"]
    print(f"{len(texts)} openings and {len(neutral)} neutral comments; all figures in percent")
    larger = [50 + 50 * abs(truth.mean()) for truth in (valence, arousal)]
    print(f"always the larger class: valence {larger[0]:.1f}, arousal {larger[1]:.1f}")

    def report(name, said, said_of_neutral, more=""):
        print(
            f"{name}: valence {right(said, valence):.1f}, unknown {100 * np.mean(said == 0):.1f}, "
            f"right when known {right(said[said != 0], valence[said != 0]):.1f}, "
            f"low read as high {100 * np.mean(said[valence < 0] > 0):.1f}, "
            f"neutral left unknown {100 * np.mean(said_of_neutral == 0):.1f}{more}"
        )

    vader = SentimentIntensityAnalyzer().polarity_scores
    report("VADER", *(np.sign([vader(t)["compound"] for t in part]) for part in (texts, neutral)))
    for name, reader in readers(pack, Remembered(texts + neutral, cache)):
        meanings = [reader.read(text) for text in texts]
        said = np.array([SIGN[meaning.valence.level] for meaning in meanings])
        aroused = np.array([SIGN[meaning.arousal.level] for meaning in meanings])
        of_neutral = np.array([SIGN[reader.read(text).valence.level] for text in neutral])
        report(name, said, of_neutral, f", arousal {right(aroused, arousal):.1f}")
        if name in ("default", "default + encoder"):
            details(meanings, said, valence)


def details(meanings, said, truth):
    sure = np.array([0.5 + abs((m.valence.p_high or 0.5) - 0.5) for m in meanings])
    for least, most in ((0.5, 0.8), (0.8, 0.9), (0.9, 1)):
        band = (sure > least) & (sure <= most)
        print(
            f"  claimed {100 * sure[band].mean():.1f}, right {right(said[band], truth[band]):.1f} "
            f"({band.sum()} openings)"
        )
    shares = {
        field: np.mean([getattr(meaning, field) is not None for meaning in meanings])
        for field in ("need", "cause", "cause_clause", "cause_phrase")
    }
    shares["not English"] = np.mean([m.valence.doubt == "not_english" for m in meanings])
    print("  " + ", ".join(f"{name} {100 * share:.1f}" for name, share in shares.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--cache", type=Path, help="a folder that keeps sentence vectors")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pack = Path(folder) / "concepts.json"
        if affectd(["concepts", str(args.data / "conceptnet100k.csv.gz"), "--out", str(pack)]):
            raise SystemExit(2)
        if "signs" in args.parts:
            signs(args.data, args.split, pack, args.cache)
        if "classes" in args.parts:
            words_dialogues.classes(args.data, args.split, pack, args.cache)
        if "replies" in args.parts:
            words_dialogues.replies(args.data, args.split)
        if "cost" in args.parts:
            words_cost.report(args.data)


if __name__ == "__main__":
    main()
