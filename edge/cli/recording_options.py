"""The arguments that name recordings and say how to read them."""

import argparse
import logging
from pathlib import Path

from edge.config.loading import load_config
from edge.readers.options import COLUMNS_EXAMPLE, PICK_EXAMPLE, Options
from edge.readers.read import markers_together, read_together
from edge.readers.recording import Marker
from firmware_bridge.stream import Track

log = logging.getLogger(__name__)


def add_recordings(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "recordings",
        nargs="*" if optional else "+",
        type=Path,
        metavar="RECORDING",
        help="any supported file; several are played together from their starts",
    )
    reading = parser.add_argument_group("reading recordings")
    reading.add_argument(
        "--channels",
        metavar="SITES",
        help="the EEG channels' sites in the file's order, such as Fp1,Fp2,-,C4; - leaves one out "
        "(default: the file's own names, else eeg.channels, else OpenBCI's order)",
    )
    reading.add_argument(
        "--columns",
        metavar="MAP",
        help=f"what is where in a plain table, such as {COLUMNS_EXAMPLE} or rate=128,eda=#2",
    )
    reading.add_argument(
        "--pick",
        metavar="WHICH",
        help=f"where a file has several streams or channels of a signal, such as {PICK_EXAMPLE} "
        "(default: the one with a pulse, else the first of full length)",
    )
    reading.add_argument(
        "--align", action="store_true", help="line the recordings up by their timestamps"
    )


def read_tracks(args: argparse.Namespace) -> list[Track]:
    tracks, notes = read_together(args.recordings, reading_options(args), align=args.align)
    for note in notes:
        log.info("%s", note)
    return tracks


def read_markers(args: argparse.Namespace) -> list[Marker]:
    """In order, on the time line of the tracks. It reads the files again."""
    markers, notes = markers_together(args.recordings, reading_options(args), align=args.align)
    for note in notes:
        log.info("%s", note)
    return markers


def reading_options(args: argparse.Namespace) -> list[Options]:
    usual = load_config(args.config).listed_sites
    options = Options.given(args.channels, args.columns, args.pick, usual)
    return [options] * len(args.recordings)
