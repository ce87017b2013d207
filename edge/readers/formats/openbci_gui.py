"""Text files of the OpenBCI GUI, from before version 4 to version 6."""

import re

from edge.common.errors import InputError
from edge.readers.formats.openbci_rows import CYTON_RATE_HZ, Layout, read_rows
from edge.readers.options import Options
from edge.readers.recording import Recording, checked_rate
from edge.readers.source import Source
from edge.readers.text.cells import key, loose_number
from edge.readers.text.columns import Column, Numbers, absolute_time
from edge.readers.text.table import Table, find_table, top_lines

FORMAT = "OpenBCI GUI"

_GANGLION_CHANNELS = 4
_TITLE = re.compile(r"%\s*openbci raw e[ex]g")
_RATE = re.compile(r"%\s*sample rate\s*=\s*(\d+(?:[.,]\d+)?)")
_N_CHANNELS = re.compile(r"%\s*number of channels\s*=\s*(\d{1,4})")
_COMMAS_FOR_BOTH = re.compile(r"^\d+(,0)?, -?\d+,\d+, ", re.MULTILINE)


def read_openbci_gui(source: Source, options: Options) -> Recording | None:
    top = "\n".join(top_lines(source)).lower()
    named = find_table(
        source, lambda cells: {"sample_index", "exg_channel_0"} <= {*map(key, cells)}
    )
    if not named and not _TITLE.search(top):
        return None
    if _COMMAS_FOR_BOTH.search(top):
        raise InputError(
            f"{source} has commas both between its values and inside them. "
            "Replace each comma that is followed by a digit with a point."
        )
    rate = _RATE.search(top)
    rate_hz = checked_rate(loose_number(rate[1]), str(source)) if rate else None
    table, layout = _by_name(named, rate_hz) if named else _by_position(source, top, rate_hz)
    if rate_hz is None and len(layout.eeg) not in CYTON_RATE_HZ:
        raise InputError(
            f"{source} lacks its line '%Sample Rate = 200 Hz'. Put it back at the top."
        )
    return read_rows(Numbers(table), layout, options)


def _by_name(table: Table, rate_hz: float | None) -> tuple[Table, Layout]:
    keys = [key(name) for name in table.header]
    pins = [
        (int(match[1]), index)
        for index, name in enumerate(keys)
        if (match := re.fullmatch(r"exg_channel_(\d{1,4})", name))
    ]
    if sorted(pin for pin, _ in pins) != list(range(len(pins))):
        raise InputError(
            f"{table.place(table.header_line)} lacks or repeats an EXG channel. "
            "Use the original file, and leave channels out with --channels."
        )
    times = [keys.index(name) for name in ("timestamp", "timestamp_formatted") if name in keys]
    markers = [index for index, name in enumerate(keys) if name in ("marker_channel", "marker")]
    eeg = [index for _, index in sorted(pins)]
    counter = keys.index("sample_index")
    return table, Layout(FORMAT, eeg, counter, _time(table, times), markers, rate_hz)


def _by_position(source: Source, top: str, rate_hz: float | None) -> tuple[Table, Layout]:
    if not (table := find_table(source, _is_sample)):
        raise InputError(f"{source} has a header but no samples. Export it again.")
    table, width = table.without_header(), len(table.header)
    # The oldest files do not say; their EEG is followed by at most five other columns.
    fitting = max(n for n in (_GANGLION_CHANNELS, *CYTON_RATE_HZ) if n < width)
    n_channels = int(match[1]) if (match := _N_CHANNELS.search(top)) else fitting
    if not 0 < n_channels < width:
        raise InputError(
            f"{table.place(table.header_line)} does not have the {n_channels} channels that the "
            "header promises. Use the original file."
        )
    time = _time(table, list(range(n_channels + 1, width)))
    return table, Layout(FORMAT, range(1, n_channels + 1), 0, time, (), rate_hz)


def _is_sample(cells: list[str]) -> bool:
    """One version's sample file has a row of zeros where the names belong."""
    values = [loose_number(cell) for cell in cells]
    return len(cells) > _GANGLION_CHANNELS and values[0] >= 0 and any(values)


def _time(table: Table, indices: list[int]) -> Column | None:
    """Unix time if there is any, since the formatted time has no zone and may have no date."""
    times = filter(None, (absolute_time(table, index, "the timestamp") for index in indices))
    return min(times, key=lambda column: (column.is_date, -column.index), default=None)
