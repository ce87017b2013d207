"""Writing for a person at a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def printable(text: str) -> str:
    """Text from a file or a broker must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def progress(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """One line that counts up on a terminal; in a log, a line for each fifth."""
    for done, item in enumerate(items, start=1):
        if sys.stderr.isatty():
            print(f"\r{what}: {done}/{total}", end="\n" * (done == total), file=sys.stderr)
        elif 5 * done // total > 5 * (done - 1) // total:
            print(f"{what}: {done}/{total}", file=sys.stderr)
        yield item
