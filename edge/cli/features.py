"""Print CSV with a row for each window: whether each signal is usable, then its raw features.

A feature that is unknown is an empty cell.
"""

import argparse
import sys

from edge.cli.options import add_config
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.cli.recording_options import add_recordings, read_markers, read_tracks
from edge.config.loading import load_config
from edge.export.csv_file import write_csv
from edge.export.windows import features_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser)
    add_config(parser)
    add_recipe(parser)
    parser.add_argument(
        "--markers",
        action="store_true",
        help="print the recordings' markers instead, on the same time line, for a trial table",
    )


def run(args: argparse.Namespace) -> None:
    if args.markers:
        markers = ((marker.time_s, marker.label) for marker in read_markers(args))
        write_csv(sys.stdout, ("time_s", "label"), markers)
        return
    config = load_config(args.config)
    write_csv(sys.stdout, *features_table(read_tracks(args), config, recipe_from(args)))
