"""Play the trials' recordings through the engine, fit forests, and write them as a bundle."""

import argparse
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from edge.affect.folder import check_destination, write_folder
from edge.affect.manifest import CARD_NAME
from edge.affect.recipe import Recipe
from edge.cli.training_options import add_training, bundle_named, plan_from
from edge.common.errors import InputError
from edge.common.text_file import read_text
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.learn.card import SIMULATED, write_card
from edge.learn.evaluation import as_it_is, evaluate_plan, examples_for
from edge.learn.fitting import fit_all
from edge.learn.methods import methods
from edge.learn.page import page_of
from edge.learn.results import check_results, write_results
from edge.learn.tables import print_scores
from edge.learn.write import bundle_files
from edge.trials.read import Trial, read_trials

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training(parser, "--out")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="names the bundle")
    parser.add_argument("--force", action="store_true", help="replace the bundle in DIR")
    parser.add_argument(
        "--about", type=Path, metavar="F", help="Markdown for the card: source, credit, licence"
    )
    parser.add_argument("--synthetic", action="store_true", help="the recordings are simulated")


def run(args: argparse.Namespace) -> None:
    config, plan = load_config(args.config), plan_from(args)
    about = read_text(args.about, "card text") if args.about else None
    trials, other = read_trials(args.tables, args.lab), bundle_named(args.against, config)
    out = args.out.resolve()
    # Not in the bundle, which is for sharing: the results hold each person's name and labels.
    results = args.results or out.parent / f"{out.name}-results"
    if results.resolve().is_relative_to(out) or out.is_relative_to(results.resolve()):
        raise InputError("--results and --out overlap. Give each a folder of its own.")
    check_destination(args.out, replace=args.force)
    check_results(results)

    examples = examples_for(trials, config, plan.recipe)
    log.info("Fitting forests.")
    trained = fit_all(examples, plan, n_jobs=-1)
    if not trained.forests:
        raise InputError(_nothing_to_learn(trials, config, plan.recipe))
    found = evaluate_plan(examples, config, plan, trials, as_it_is(trials, config, other))

    name = re.sub(r"[^A-Za-z0-9_.-]", "-", out.name).lstrip("_.-")[:64] or "bundle"
    manifest, files = bundle_files(trained, name, config, synthetic=args.synthetic)
    card = write_card(manifest, trained.forests, plan.shape, examples, found.parts, about)
    write_folder(args.out, files | {CARD_NAME: card.encode()})
    print_scores(found.parts)
    page = page_of(found.parts, SIMULATED if args.synthetic else None)
    write_results(results, found, page, methods(manifest, config, found.parts, plan.shape))
    log.info("Wrote the bundle %s, and its results in %s.", args.out, results)


def _nothing_to_learn(trials: Sequence[Trial], config: Config, recipe: Recipe) -> str:
    window_s = config.window.length_s
    lengths_s = [trial.end_s - trial.start_s for trial in trials if not trial.is_baseline]
    short_s = [length_s for length_s in lengths_s if length_s < window_s]
    if len(short_s) > len(lengths_s) / 2:
        return (
            f"{len(short_s)} of {len(lengths_s)} trials last about {median(short_s):.0f} s, and a "
            f"model reads windows of {window_s:g} s. For short stimuli, run affectd export: its "
            "events.csv has each mark's skin response and change of heart rate beside its rating. "
            f"To train, rate blocks of like stimuli that last {window_s + config.window.hop_s:g} s "
            "or more. See docs/stimuli.md."
        )
    after = f" and after a baseline of {config.baseline.seconds:g} s" * recipe.uses_baseline
    return (
        "There is nothing to learn from: no axis has both a high and a low trial with a usable "
        f"window of {window_s:g} s inside it{after}. Check the labels and times, "
        "and see which windows are usable with affectd features."
    )
