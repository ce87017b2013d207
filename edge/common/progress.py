"""How far a long command has come."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """A bar on a terminal; in a log, a line for each fifth."""
    is_log = not sys.stderr.isatty()
    shown = items if is_log else track(items, what, total, console=Console(stderr=True))
    for done, item in enumerate(shown, start=1):
        if is_log and 5 * done // total > 5 * (done - 1) // total:
            print(f"{what}: {done}/{total}", file=sys.stderr)
        yield item
