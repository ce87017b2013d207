"""Check the set-up, then show signal quality while the sensors are fitted.

On a terminal it runs until Ctrl-C, and otherwise for one full pass. It opens only the ports that
the config names, and none while the daemon is online. The exit status is 1 if there is a fault.
"""

import argparse
import contextlib
import json
import os
import select
import sys
import threading
import time

from edge.cli.options import add_config, add_seconds, between, on_termination
from edge.config.loading import load_config
from edge.doctor.examination import DRY_LIMIT_KOHM, Examination
from edge.doctor.findings import Report
from edge.doctor.screen import Screen
from firmware_bridge.checks import Host

_FRAME_S = 0.25
_LONGEST_PASS_S = 120.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add_seconds(parser, "counted from opening the devices")
    parser.add_argument("--json", action="store_true", help="print one JSON object at the end")
    parser.add_argument(
        "--no-quality", action="store_true", help="check the set-up only; nobody need wear anything"
    )
    parser.add_argument(
        "--no-impedance",
        action="store_true",
        help="never turn on the test current (6 nA) in the electrodes",
    )
    parser.add_argument(
        "--max-kohm",
        type=between(1, 100_000),
        default=DRY_LIMIT_KOHM,
        metavar="N",
        help=f"warn above this impedance (default {DRY_LIMIT_KOHM:g}, for dry electrodes)",
    )


def run(args: argparse.Namespace) -> int:
    examination = Examination(
        load_config(args.config),
        Host(),
        wants_quality=not args.no_quality,
        wants_impedance=not args.no_impedance,
        most_kohm=args.max_kohm,
    )
    screen = None if args.json else Screen(sys.stdout)
    if screen:
        screen.show_checks(examination.first_checks)
    examination.load_kernels()

    stopping = threading.Event()
    on_termination(stopping.set)  # From here on, a board may have settings to be restored.
    with examination, screen or contextlib.nullcontext():
        report = _watch(examination, screen, args, stopping)
    if screen:
        screen.finish(report)
    else:
        print(json.dumps(report.as_json(), allow_nan=False))
    return 1 if report.count("fault") else 0


def _watch(
    examination: Examination,
    screen: Screen | None,
    args: argparse.Namespace,
    stopping: threading.Event,
) -> Report:
    is_watched = screen is not None and screen.is_terminal
    start_s = time.monotonic()
    while True:
        report, elapsed_s = examination.report(), time.monotonic() - start_s
        if not report.signals and report.is_complete and not examination.has_daemon:
            return report  # There is nothing to watch.
        if args.seconds is not None:
            is_over = elapsed_s >= args.seconds
        elif is_watched and not args.no_quality:
            is_over = False
        else:
            is_over = report.is_complete or elapsed_s > _LONGEST_PASS_S
        if is_over or stopping.is_set():
            return report
        if screen:
            screen.update(report, elapsed_s)
        time.sleep(_FRAME_S)
        if screen and is_watched and _was_enter_pressed():
            screen.undo_enter()
            examination.measure_again()


def _was_enter_pressed() -> bool:
    """A terminal hands over what is typed only at the end of a line."""
    if not (sys.stdin and sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]):
        return False
    return os.read(sys.stdin.fileno(), 4096).endswith(b"\n")
