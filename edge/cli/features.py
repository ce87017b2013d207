"""Print CSV with a row for each window: whether each signal is usable, then its raw features.

A feature that is unknown is an empty cell.
"""

import argparse
import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from edge.affect.recipe import Recipe
from edge.cli.options import add_config
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.cli.recording_options import add_recordings, read_markers, read_tracks, reading_options
from edge.common.errors import InputError
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.export.csv_file import write_csv
from edge.export.windows import FEATURES_HEADER, features_table
from edge.readers.options import Options
from edge.readers.read import markers_together, read_together

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser)
    add_config(parser)
    add_recipe(parser)
    parser.add_argument(
        "--markers",
        action="store_true",
        help="print the recordings' markers instead, on the same time line, for a trial table",
    )
    parser.add_argument(
        "--each",
        action="store_true",
        help="read each recording by itself, on every core, and name it in a first column",
    )


def run(args: argparse.Namespace) -> None:
    header = ["time_s", "label"] if args.markers else FEATURES_HEADER
    if args.each:
        write_csv(sys.stdout, ["recording", *header], _rows_of_each(args))
    elif args.markers:
        write_csv(sys.stdout, header, ((its.time_s, its.label) for its in read_markers(args)))
    else:
        config = load_config(args.config)
        write_csv(sys.stdout, *features_table(read_tracks(args), config, recipe_from(args)))


def _rows_of_each(args: argparse.Namespace) -> Iterator[list[object]]:
    from joblib import Parallel, delayed  # Late: one recording starts sooner without them.

    from edge.common.progress import progress

    if args.align:
        raise InputError("With --each, no recordings are played together. Leave out --align.")
    config, recipe, paths = load_config(args.config), recipe_from(args), args.recordings
    if not args.markers:  # Compiled once here, so that the workers find the kernels in the cache.
        recipe.extractor(config.window.length_s, config.mains_hz).warm_up()
    jobs = (
        delayed(_alone)(path, options, config, None if args.markers else recipe)
        for path, options in zip(paths, reading_options(args), strict=True)
    )
    results = progress(Parallel(n_jobs=-1, return_as="generator")(jobs), len(paths), "Recordings")
    problems = []
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, str):
            problems.append(result)
            continue
        rows, notes = result
        for note in notes:
            log.info("%s", note)
        yield from ([str(path), *row] for row in rows)
    if problems:
        raise InputError("\n".join(["The table leaves out what could not be read:", *problems]))


def _alone(
    path: Path, options: Options, config: Config, recipe: Recipe | None
) -> tuple[list[list[object]], list[str]] | str:
    """Rows and notes, or why there are none. With no recipe, the rows are its markers."""
    try:
        if not recipe:
            markers, notes = markers_together([path], [options])
            return [[marker.time_s, marker.label] for marker in markers], notes
        tracks, notes = read_together([path], [options])
        rows = [list(row) for row in features_table(tracks, config, recipe)[1]]
    except InputError as error:
        return str(error)
    return rows, notes + [f"{path} is shorter than a window."] * (not rows)
