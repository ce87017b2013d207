"""Build a pack of emotional concepts from your copy of ConceptNet.

Name the pack as `concepts` under [words] in the config. It is under ConceptNet's licence,
CC BY-SA 4.0, and carries its credit.
"""

import argparse
import json
from pathlib import Path

from edge.cli.options import between
from edge.common.errors import InputError
from edge.modalities.words.conceptnet import build_pack, read_edges
from edge.modalities.words.concepts import Concepts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "conceptnet",
        type=Path,
        metavar="CONCEPTNET_FILE",
        help="the assertions file, or a table of head, relation and tail; either may end in .gz",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="PACK", help="the file to write")
    parser.add_argument(
        "--min-intensity",
        type=between(0, 1),
        default=0.6,
        metavar="X",
        help="keep concepts of at least this emotional intensity, from 0 to 1 (default: 0.6)",
    )


def run(args: argparse.Namespace) -> None:
    _check_out(args.out)
    pack = build_pack(read_edges(args.conceptnet), args.min_intensity)
    if not pack["links"]:
        raise InputError(
            f"{args.conceptnet} links no English word to a concept of intensity "
            f"{args.min_intensity:g} or more. Check the file, or lower --min-intensity."
        )
    args.out.write_text(json.dumps(pack) + "\n", encoding="utf-8")
    print(f"{args.out}: {len(pack['links'])} words linked to {len(pack['concepts'])} concepts")


def _check_out(out: Path) -> None:
    """Before the long read."""
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}. Create it, or change --out.")
    if out.exists():
        try:
            Concepts(out)
        except InputError:
            raise InputError(
                f"{out} exists and is not a pack that can be replaced. Give --out a new file name."
            ) from None
