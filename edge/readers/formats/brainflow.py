"""What BrainFlow saves of a Cyton, with or without a Daisy: no header, and a fixed order."""

from dataclasses import replace

from edge.readers.arrival import COUNTER_WRAP
from edge.readers.formats.openbci_rows import Layout, read_rows
from edge.readers.options import Options
from edge.readers.recording import Recording
from edge.readers.source import Source
from edge.readers.text.cells import loose_number
from edge.readers.text.columns import SAMPLE_ROWS, Column, Numbers, unix_scale
from edge.readers.text.table import find_table

FORMAT = "BrainFlow"

_N_OTHERS = 13  # Accelerometer, footer and analog columns, between the EEG and the time.
# Octopus Sensing ends some rows with a time of day, a Unix time and a trigger.
_N_APPENDED = 3


def read_brainflow(source: Source, options: Options) -> Recording | None:
    table = find_table(source, lambda cells: _columns(cells) is not None)
    if not table or not (columns := _columns(list(table.header))):
        return None
    counter, n_channels = columns
    time = counter + 1 + n_channels + _N_OTHERS
    table = table.without_header()
    width, markers = len(table.header), [time + 1]
    # Older BrainFlows have no marker column, so the time of day shows where their part ends.
    rows = table.top(SAMPLE_ROWS)
    if ends := [i for row in rows for i, cell in enumerate(row.cells) if i > time and ":" in cell]:
        width = min(ends)
        table = replace(table, header=("",) * (width + _N_APPENDED))
        markers = [*range(time + 1, width)[:1], width + _N_APPENDED - 1]
    layout = Layout(
        FORMAT,
        range(counter + 1, counter + 1 + n_channels),
        counter,
        Column(time, "the timestamp"),
        markers,
    )
    return read_rows(Numbers(table, n_required=width), layout, options)


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """The counter's index, which is 1 after pandas has saved the file, and the count of EEG."""
    for counter in (0, 1):
        for n_channels in (8, 16):
            time = counter + 1 + n_channels + _N_OTHERS
            if (
                time < len(cells)
                and unix_scale(loose_number(cells[time])) == 1
                and 0 <= loose_number(cells[counter]) < COUNTER_WRAP
            ):
                return counter, n_channels
    return None
