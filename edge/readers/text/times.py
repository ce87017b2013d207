"""A table's column of times: its unit, and when it says that the recording began."""

from edge.readers.recording import EARLIEST_UNIX_S
from edge.readers.text.cells import loose_number, unix_s
from edge.readers.text.columns import Column, Numbers
from edge.readers.text.table import Table


def unix_scale(value: float) -> float | None:
    """Seconds per unit, if the value can be a Unix time in s, ms or µs."""
    scales = (s for s in (1.0, 1e-3, 1e-6) if EARLIEST_UNIX_S <= value * s < 100 * EARLIEST_UNIX_S)
    return next(scales, None)


def absolute_time(table: Table, index: int, name: str) -> Column | None:
    """The column, if its first cell is a date, a time of day or a Unix time."""
    for row in table.top(1):
        cell = table.padded(row)[index]
        if ":" in cell:
            return Column(index, name, is_date=True)
        if scale := unix_scale(loose_number(cell)):
            return Column(index, name, scale=scale)
    return None


def start_of(numbers: Numbers, time: Column | None) -> tuple[float | None, float | None]:
    """A Recording's started_at and time_of_day_s, for the table's first row."""
    if time is None:
        return None, None
    first_s = float(next(numbers.batches([time])).values[0, 0])
    if not time.is_date:
        return first_s if first_s >= EARLIEST_UNIX_S else None, None
    started_at = unix_s(numbers.table.top(1)[0].cells[time.index])
    return started_at, first_s if started_at is None else None
