"""The arguments that name recordings and say how to read them."""

import argparse
import logging
from pathlib import Path

from edge.recordings.read import read_together
from firmware_bridge.tracks import Track

log = logging.getLogger(__name__)


def add_recordings(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "recordings",
        nargs="*" if optional else "+",
        type=Path,
        metavar="RECORDING",
        help="any supported file; several are played together from their starts",
    )


def read_tracks(args: argparse.Namespace) -> list[Track]:
    tracks, notes = read_together(args.recordings)
    for note in notes:
        log.info("%s", note)
    return tracks
