"""Score a recipe by folds over people, or score a bundle as it is, beside three controls.

It prints the agreement table and writes it, with plots, as an HTML page.
"""

import argparse
import dataclasses
import json
import logging
from pathlib import Path

from edge.affect.bundle import load_bundle, locate
from edge.cli.training_options import add_training, plan_from
from edge.common.errors import InputError
from edge.config.loading import load_config
from edge.learn import page, tables
from edge.learn.card import SIMULATED
from edge.learn.evaluation import CONTROL, Part, evaluate_bundle, evaluate_plan, examples_for
from edge.trials.read import read_trials

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training(parser)
    parser.add_argument("--model", metavar="DIR", help="score this bundle, and fit nothing")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--html",
        type=Path,
        default=Path("evaluation.html"),
        metavar="F",
        help="where to write the page (default: evaluation.html)",
    )


def run(args: argparse.Namespace) -> None:
    config, trials = load_config(args.config), read_trials(args.tables)
    _check_page(args.html)
    caution = None
    if args.model:
        bundle = load_bundle(locate(args.model))
        bundle.check_fit(config.window.length_s, ())
        caution = "These scores flatter the bundle if it was trained on any of these people."
        caution = SIMULATED if bundle.synthetic else caution
        parts = evaluate_bundle(trials, config, bundle)
    else:
        plan = plan_from(args)
        parts = evaluate_plan(examples_for(trials, config, plan.recipe), config, plan, trials)
    if args.model and not any(score.method != CONTROL for part in parts for score in part.scores):
        has = ", ".join(f"{axis} from {signal.upper()}" for signal, axis in bundle.forests)
        raise InputError(
            f"The bundle answered no high and low trials. It has {has}. Check that the recordings "
            "have those signals usable, and that the table labels that axis."
        )
    if not any(part.scores for part in parts):
        raise InputError(
            "There is nothing to score. It takes high and low trials with usable windows, from two "
            "or more people. Check the labels, times and affectd features."
        )
    if args.json:
        print(json.dumps([*map(_as_json, parts)], indent=1))
    else:
        tables.print_scores(parts)
    if caution:
        log.info("%s", caution)
    args.html.write_text(page.html_page(parts, caution), encoding="utf-8")
    log.info("Wrote %s.", args.html)


def _as_json(part: Part) -> dict[str, object]:
    scores = [dataclasses.asdict(score) for score in part.scores]
    return {
        "data": part.name,
        "people": part.people,
        "trials": part.trials,
        "chance": 0.5,
        "scores": scores,
    }


def _check_page(path: Path) -> None:
    """Before the work. Only an earlier evaluation is written over."""
    opening = page.OPENING.encode()
    try:
        is_new = not path.exists()
        with path.open("a+b") as file:
            file.seek(0)
            is_ours = file.read(len(opening)) in (b"", opening)
        if is_new:
            path.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --html.") from None
    if not is_ours:
        raise InputError(f"{path} is some other file. Choose another --html.")
