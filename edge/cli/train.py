"""Play the trials' recordings through the engine, fit forests, and write them as a bundle."""

import argparse
import logging
import re
from pathlib import Path

from edge.affect.manifest import CARD_NAME
from edge.cli.options import add_config, between
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.config_file import load_config
from edge.errors import InputError
from edge.learn.card import score_table, write_card
from edge.learn.examples import collect
from edge.learn.forests import Shape, fit_all
from edge.learn.scores import cross_validate
from edge.learn.write import bundle_files, check_destination, write_folder
from edge.recordings.trials import read_trials
from edge.text_file import read_text

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tables", nargs="+", type=Path, metavar="TRIALS", help="trial tables")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="names the bundle")
    parser.add_argument("--force", action="store_true", help="replace the bundle in DIR")
    add_config(parser)
    add_recipe(parser)
    shape = Shape()
    for flag, default, most in (("--trees", shape.trees, 500), ("--depth", shape.depth, 10)):
        kind = between(1, most, whole=True)
        parser.add_argument(
            flag, type=kind, default=default, metavar="N", help=f"default: {default}"
        )
    parser.add_argument("--seed", type=between(0, 2**32 - 1, whole=True), default=0, metavar="N")
    parser.add_argument(
        "--about", type=Path, metavar="F", help="Markdown for the card: source, credit, licence"
    )
    parser.add_argument("--synthetic", action="store_true", help="the recordings are simulated")


def run(args: argparse.Namespace) -> None:
    config, recipe = load_config(args.config), recipe_from(args)
    shape = Shape(args.trees, args.depth, args.seed)
    about = read_text(args.about, "card text") if args.about else None
    trials = read_trials(args.tables)
    check_destination(args.out, replace=args.force)

    examples = collect(trials, config, recipe)
    log.info("Fitting forests.")
    forests = fit_all(examples, recipe, shape)
    if not forests:
        after = f" and after a baseline of {config.baseline.seconds:g} s" * recipe.uses_baseline
        raise InputError(
            "There is nothing to learn from: no axis has both a high and a low trial with a usable "
            f"window of {config.window.length_s:g} s inside it{after}. Check the labels and times, "
            "and see which windows are usable with affectd features."
        )
    log.info("Scoring on people held out.")
    scores = cross_validate(examples, recipe, shape)

    name = re.sub(r"[^A-Za-z0-9_.-]", "-", args.out.resolve().name).lstrip("_.-")[:64] or "bundle"
    manifest, files = bundle_files(forests, name, recipe, config, synthetic=args.synthetic)
    files[CARD_NAME] = write_card(manifest, shape, examples, scores, about).encode()
    write_folder(args.out, files)
    print(score_table(scores), end="")
    log.info("Wrote %d forests to %s.", len(forests), args.out)
