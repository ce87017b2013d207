"""Print CSV with a row for each window: whether each signal is usable, then its raw features.

A feature that is unknown is an empty cell.
"""

import argparse
import itertools
import logging
import sys

from edge.cli.options import add_config
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.cli.recording_options import add_recordings, read_markers, read_tracks
from edge.config.loading import load_config
from edge.engine.sensing import Hop, Sensing
from edge.export.csv_file import write_csv
from edge.export.windows import feature_cells
from edge.modalities.table import MODALITIES
from edge.readers.playback import play

log = logging.getLogger(__name__)

HEADER = [
    "end_s",
    *(f"{signal}_usable" for signal in MODALITIES),
    *(name for signal in MODALITIES for name in MODALITIES[signal].features),
    *(f"{signal}_reason" for signal in MODALITIES),
]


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
    tracks = read_tracks(args)
    hops = Sensing(config, recipe_from(args)).hops(play(tracks))
    whole = (hop for hop in hops if hop.end_s >= config.window.length_s)
    if not (first := next(whole, None)):
        log.warning("The recording is shorter than a window of %g s.", config.window.length_s)
    write_csv(sys.stdout, HEADER, map(row_of, itertools.chain([first] if first else [], whole)))


def row_of(hop: Hop) -> list[object]:
    faults = [hop.readings[signal].fault for signal in MODALITIES]
    return [hop.end_s, *(not fault for fault in faults), *feature_cells(hop), *faults]
