"""Play the trials' recordings through the engine, fit forests, and write them as a bundle."""

import argparse
import logging
import re
from pathlib import Path

from edge.affect.folder import check_destination, write_folder
from edge.affect.manifest import CARD_NAME
from edge.cli.training_options import add_training, plan_from
from edge.common.errors import InputError
from edge.common.text_file import read_text
from edge.config.loading import load_config
from edge.learn.card import write_card
from edge.learn.evaluation import evaluate_plan, examples_for
from edge.learn.fitting import fit_all
from edge.learn.tables import print_scores
from edge.learn.write import bundle_files
from edge.trials.read import read_trials

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="names the bundle")
    parser.add_argument("--force", action="store_true", help="replace the bundle in DIR")
    parser.add_argument(
        "--about", type=Path, metavar="F", help="Markdown for the card: source, credit, licence"
    )
    parser.add_argument("--synthetic", action="store_true", help="the recordings are simulated")


def run(args: argparse.Namespace) -> None:
    config, plan = load_config(args.config), plan_from(args)
    about = read_text(args.about, "card text") if args.about else None
    trials = read_trials(args.tables)
    check_destination(args.out, replace=args.force)

    examples = examples_for(trials, config, plan.recipe)
    log.info("Fitting forests.")
    forests = fit_all(examples, plan, n_jobs=-1)
    if not forests:
        after = (
            f" and after a baseline of {config.baseline.seconds:g} s" * plan.recipe.uses_baseline
        )
        raise InputError(
            "There is nothing to learn from: no axis has both a high and a low trial with a usable "
            f"window of {config.window.length_s:g} s inside it{after}. Check the labels and times, "
            "and see which windows are usable with affectd features."
        )
    parts = evaluate_plan(examples, config, plan, trials)

    name = re.sub(r"[^A-Za-z0-9_.-]", "-", args.out.resolve().name).lstrip("_.-")[:64] or "bundle"
    manifest, files = bundle_files(forests, name, plan.recipe, config, synthetic=args.synthetic)
    files[CARD_NAME] = write_card(manifest, forests, plan.shape, examples, parts, about).encode()
    write_folder(args.out, files)
    print_scores(parts)
    log.info("Wrote the bundle %s.", args.out)
