"""Arguments that several commands share."""

import argparse
import math
import signal
from collections.abc import Callable
from pathlib import Path


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="F", help="TOML settings; AFFECTD_SECTION__KEY overrides it"
    )


def add_seconds(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--seconds", type=between(0, 1e6), metavar="N", help=f"stop after N seconds ({default})"
    )


def between(least: float, most: float, *, whole: bool = False) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            number = int(text) if whole else float(text)
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            kind = "a whole number" if whole else "a number"
            raise argparse.ArgumentTypeError(f"give {kind} from {least:g} to {most:.0f}")
        return number

    return parse


def on_termination(stop: Callable[[], None]) -> None:
    """Ctrl-C, systemd's stop and a closed terminal all end a command in good order."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Under nohup.
            signal.signal(number, lambda *_: stop())
