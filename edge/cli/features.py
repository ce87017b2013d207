"""Print CSV with a row for each window: whether each signal is usable, then its raw features.

A feature that is unknown is an empty cell.
"""

import argparse
import itertools
import logging
import sys

from edge.affect.bundle import Bundle
from edge.cli.options import add_config
from edge.cli.recipe_options import add_recipe, recipe_from
from edge.cli.recording_options import add_recordings, read_markers, read_tracks
from edge.config.loading import load_config
from edge.dialog.repertoire import load_repertoire
from edge.engine.core import Engine, Hop
from edge.export.csv_file import write_csv
from edge.modalities.extract import FEATURES
from edge.readers.playback import play
from firmware_bridge.stream import SIGNALS

log = logging.getLogger(__name__)

HEADER = [
    "end_s",
    *(f"{signal}_usable" for signal in SIGNALS),
    *(name for signal in SIGNALS for name in FEATURES[signal]),
    *(f"{signal}_reason" for signal in SIGNALS),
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
    engine = Engine(config, Bundle("untrained", recipe_from(args)), load_repertoire())
    hops = (hop for event in play(tracks) for hop in engine.feed(event) if isinstance(hop, Hop))
    whole = (hop for hop in hops if hop.end_s >= config.window.length_s)
    if not (first := next(whole, None)):
        log.warning("The recording is shorter than a window of %g s.", config.window.length_s)
    write_csv(sys.stdout, HEADER, map(row_of, itertools.chain([first] if first else [], whole)))


def row_of(hop: Hop) -> list[object]:
    faults = [hop.readings[signal].fault for signal in SIGNALS]
    row: list[object] = [hop.end_s, *(not fault for fault in faults)]
    for signal in SIGNALS:
        values = hop.estimate.features.get(signal)
        row += [None] * len(FEATURES[signal]) if values is None else values.tolist()
    return [*row, *faults]
