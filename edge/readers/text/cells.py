"""What the text of one cell means: a name, a number or a time."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime

MAX_MAGNITUDE = 1e18
DAY_S = 86_400.0
EITHER_MARK = {".": True, ",": True}

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
_PLAIN = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_TIME_OF_DAY = re.compile(r"(?<!\d)(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)\s*([ap]m)?", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1)


def key(name: str) -> str:
    """A name without its case, spacing and punctuation: "Start (s)" is "start_s"."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def words(cell: str) -> str:
    """Text in one spelling, however its accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else cell[:40] + "...")


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def decimal_marks(cells: Iterable[str], separator: str) -> dict[str, bool]:
    """Whether a point or a comma in the likes of 1,250 is a decimal mark, as far as is known.

    Numbers that can be read in one way only settle it. A spreadsheet may have rewritten only some
    columns, so both can be.
    """
    seen = set()
    for cell in cells:
        grouped = _GROUPED.fullmatch(cell)
        if grouped or _PLAIN.fullmatch(cell):
            for mark in ".,":
                if mark in cell and not (grouped and grouped[1] == mark):
                    seen.add(mark)
    if seen:
        return {mark: mark in seen for mark in ".,"}
    # Semicolons come from the locales in which a point groups thousands.
    return {} if separator == ";" else {".": True}


def number(cell: str, is_decimal: Mapping[str, bool]) -> float:
    """Raises ValueError, with the cause and the fix as the rest of a sentence about the cell."""
    text = cell.replace("−", "-")
    grouped = _GROUPED.fullmatch(text)
    if grouped and _PLAIN.fullmatch(text):
        if grouped[1] not in is_decimal:
            raise ValueError(
                "could have a decimal mark or a thousands separator. "
                "Write it with no separator, or with another decimal place."
            )
        if is_decimal[grouped[1]]:
            grouped = None
    if grouped:
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text):
        raise ValueError("is not a number. Correct it.")
    value = float(text.replace(",", "."))
    if abs(value) > MAX_MAGNITUDE:
        raise ValueError("is too large to be a measurement. Correct it.")
    return value


def measurement(cell: str, is_decimal: Mapping[str, bool]) -> float:
    return math.nan if is_missing(cell) else number(cell, is_decimal)


def loose_number(cell: str) -> float:
    """For telling what a column holds: a lone point or comma is a decimal mark; text is NaN."""
    with suppress(ValueError):
        return number(cell, EITHER_MARK)
    return math.nan


def unix_s(cell: str) -> float | None:
    """Of a date that begins with its year. Without a zone it is in this computer's."""
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(cell.replace("/", "-")).timestamp()
    return None


def clock_s(cell: str) -> float:
    """Seconds on the writer's clock, of which only differences matter.

    A date that does not begin with its year is passed over, so day and month are never guessed.
    """
    try:
        moment = datetime.fromisoformat(cell.replace("/", "-"))
    except ValueError:
        if not (match := _TIME_OF_DAY.search(cell)):
            raise ValueError("is not a time. Write it as 2024-05-31 14:05:09.250.") from None
        hours = int(match[1])
        if match[4]:
            hours = hours % 12 + (12 if match[4].lower() == "pm" else 0)
        return hours * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
