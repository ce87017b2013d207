"""The arguments that train and evaluate share."""

import argparse
from pathlib import Path

from edge.cli.options import add_config, between
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.learn.fitting import Plan
from edge.learn.forests import Shape


def add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tables", nargs="+", type=Path, metavar="TRIALS", help="trial tables, or rated sessions"
    )
    add_config(parser)
    add_recipe(parser)
    shape = Shape()
    for flag, default, least, most in (
        ("--trees", shape.trees, 1, 500),
        ("--depth", shape.depth, 1, 10),
        ("--seed", shape.seed, 0, 2**32 - 1),
    ):
        kind = between(least, most, whole=True)
        parser.add_argument(
            flag, type=kind, default=default, metavar="N", help=f"default: {default}"
        )


def plan_from(args: argparse.Namespace) -> Plan:
    return Plan(recipe_from(args), Shape(args.trees, args.depth, args.seed))
