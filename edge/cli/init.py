"""Find the devices that are attached, and write a config that reads them.

Switch them on first, put on any chest strap, and start the programs that send LSL streams. Only a
port that looks like an OpenBCI dongle, and that no program has open, is opened and asked.
"""

import argparse
import logging
import shlex
from pathlib import Path

from edge.cli.options import between
from edge.common.errors import InputError
from edge.doctor.first_config import as_toml, search, sentence
from firmware_bridge.checks import Host

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        type=Path,
        default=Path("lab.toml"),
        metavar="F",
        help="the file to write (default lab.toml)",
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.add_argument(
        "--seconds",
        type=between(0.5, 600),
        default=5.0,
        metavar="N",
        help="how long to listen for straps and streams (default 5)",
    )
    parser.add_argument(
        "--link-dir",
        type=Path,
        metavar="DIR",
        help="look for the ports of affectd emulate there, and at no real ones",
    )


def run(args: argparse.Namespace) -> None:
    path: Path = args.config
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if (path.exists() or path.is_symlink()) and not args.force:
        raise InputError(f"{path} exists. Name another file with --config, or add --force.")
    if args.link_dir and not args.link_dir.is_dir():
        raise InputError(f"{args.link_dir} is not a folder. Give that of affectd emulate.")
    log.info("Looking for devices for %g s.", args.seconds)
    host = Host(dev=args.link_dir.absolute(), list_ports=tuple) if args.link_dir else Host()
    found = search(host, args.seconds)
    with path.open("w" if args.force else "x", encoding="utf-8") as file:
        file.write(as_toml(found))

    for section, all_found in found.items():
        for its in all_found:
            print(f"{'not used' if its.doubt else 'used':10}{f'[{section}]':11}{sentence(its)}")
    if not any(its.signals and not its.doubt for each in found.values() for its in each):
        print("No sensor is set, so with this config affectd reads only words.")
    print(f"Wrote {path}. Next, run: affectd doctor --config {shlex.quote(str(path))}")
