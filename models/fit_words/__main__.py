"""Train the reader of words, and write its files. It needs: pip install ".[fit]"."""

import argparse
import logging
import math
import random
from pathlib import Path

import torch

from edge.dialog.repertoire import load_repertoire
from edge.modalities.words.encoder import SHIPPED
from models.fit_words import export, training, wording
from models.fit_words.examples import Examples
from models.fit_words.lines import write_lines
from models.fit_words.network import PARTS, Network
from models.fit_words.turns import FOLDER, goemotions, own_turns

_MORE_OF_PITFALLS = 2
_COMMENTS_PER_TURN = 0.3
"""GoEmotions is real and messy, but far from our use, so each epoch takes a fresh sample."""

_ENDINGS_PER_TURN = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.fit_words", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds text/goemotions_train.csv.gz"
    )
    parser.add_argument("--turns", type=Path, default=FOLDER, help="a folder of labelled turns")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=float, default=3.5)
    parser.add_argument("--without", choices=PARTS, nargs="*", default=(), help="for an ablation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    training.log.setLevel(logging.INFO)
    torch.manual_seed(args.seed)
    rng = random.Random(args.seed)
    args.out.mkdir(parents=True, exist_ok=True)
    export.write_norms(args.data, args.out)

    lines, tokenizer = load_repertoire().bank.texts, export.new_tokenizer(args.data)
    own, every = own_turns("train", args.turns), goemotions(args.data, "train")
    comments = [turn for turn in every if "high" in turn.targets or rng.random() < 0.25]
    examples = Examples(tokenizer, own, [line for line in lines if "{" not in line], args.seed)
    alarming = [turn for turn in every if turn.labels]
    spoken = [turn for turn in own if not turn.is_reply and "foreign" not in turn.labels]
    pitfalls = _MORE_OF_PITFALLS * [turn for turn in own if turn.source == "pitfalls"]
    epochs = []
    for done in range(math.ceil(args.epochs)):
        turns = own + pitfalls + alarming + rng.sample(comments, int(_COMMENTS_PER_TURN * len(own)))
        turns = rng.sample(turns, int(min(1, args.epochs - done) * len(turns)))
        cut = rng.choices(spoken + comments, k=int(_ENDINGS_PER_TURN * len(turns)))
        epochs.append([*map(examples.varied, turns), *map(examples.ending, cut)])
    network = Network(args.without).train()
    training.fit(network, epochs, args.seed)

    held_out = own_turns("valid", args.turns) + goemotions(args.data, "valid")[:500]
    training.calibrate(network, [*map(examples.varied, held_out), *map(examples.ending, held_out)])
    wording.fit(network, [*map(examples.exact, own + every), *map(examples.varied, own)])
    export.write_reader(network, tokenizer, args.out)
    write_lines(args.out)


if __name__ == "__main__":
    main()
