"""The arguments that choose a recipe."""

import argparse

from edge.affect.recipe import RECIPES, Recipe
from edge.modalities.ppg.beats import DETECTORS


def add_recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--recipe",
        choices=list(RECIPES),
        default="default",
        help="paper: the published cleaning and raw features; default: ours, against a baseline",
    )
    parser.add_argument(
        "--detector", choices=list(DETECTORS), help="beat detector (default: the recipe's)"
    )


def recipe_from(args: argparse.Namespace) -> Recipe:
    recipe = RECIPES[args.recipe]
    return recipe.model_copy(update={"detector": args.detector or recipe.detector})
