"""Signals and tables as NumPy arrays, to and from a lab's own program."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.common.toml_file import suggest
from edge.modalities.table import MODALITIES
from edge.readers.recording import MAX_GAP_S, checked_rate
from firmware_bridge.sites import UNUSED, site_list
from firmware_bridge.stream import Floats, Stream, Track
from firmware_bridge.units import conversion

Table = dict[str, NDArray[Any]]
"""Columns by name, as pandas.DataFrame takes them. An unknown number is NaN, and text None."""


@dataclass(frozen=True, slots=True, eq=False)
class Signal:
    values: NDArray[Any]
    """A row for each sample, and a column for each channel. A lost sample is NaN."""
    rate_hz: float
    channels: Sequence[str] = ()
    """Needed for EEG, whose channels are sites. One that is named - is left out."""
    unit: str | None = None
    """By default uV for EEG and uS for skin conductance. A pulse may have any."""
    start_s: float = 0.0
    rails: tuple[float, float] | None = None
    """The least and greatest value that the device can report."""

    @property
    def times_s(self) -> Floats:
        return self.start_s + np.arange(len(self.values), dtype=np.float64) / self.rate_hz


def signal_of(track: Track) -> Signal:
    stream, its = track.stream, MODALITIES.get(track.stream.signal)
    values = np.concatenate([np.empty((0, len(stream.channels))), *track.chunks()])
    unit = stream.unit or (its.unit if its else None)
    return Signal(values, stream.rate_hz, stream.channels, unit, track.start_s, stream.rails)


def track_of(name: str, signal: Signal) -> Track:
    if not (modality := MODALITIES.get(name)):
        raise InputError(f"There is no signal {name}. {suggest(str(name), MODALITIES)}")
    if not isinstance(signal, Signal):
        raise InputError(f"{name} needs its rate. Give affectd.Signal(values, rate_hz).")
    if not 0 <= signal.start_s <= MAX_GAP_S:
        raise InputError(f"{name}: count start_s from the earliest signal's first sample.")
    try:
        values = np.array(signal.values, np.float64, ndmin=1)
        channels = tuple(signal.channels) or (() if modality.has_sites else (name,))
        channels = site_list(channels, any_name=True) if modality.has_sites else channels
    except (ValueError, TypeError) as error:
        raise InputError(f"{name}: {error}.") from None
    values = values[:, np.newaxis] if values.ndim == 1 else values
    if values.shape[1:] != (len(channels),) or len(channels) > modality.most_channels:
        columns = f"a named column for each of up to {modality.most_channels} channels"
        is_turned = values.ndim == 2 and len(values) == len(channels)
        raise InputError(
            f"{name} has the shape {values.shape} and the channels {channels}. Give a row for each "
            f"sample, and {columns if modality.most_channels > 1 else 'one column'}."
            + (" This has a row for each channel, so give values.T." if is_turned else "")
        )
    values = values[:, [channel != UNUSED for channel in channels]]
    rails = signal.rails
    if signal.unit not in (None, modality.unit):
        if not (convert := conversion(name, signal.unit)):
            raise InputError(f"{signal.unit} is not a unit of {name}. Give it in {modality.unit}.")
        measured = slice(None if modality.has_sites else 1)
        values[:, measured] = convert(values[:, measured])
        if rails:
            low, high = sorted(convert(np.array(rails, np.float64)).tolist())
            rails = low, high
    values[~np.isfinite(values).all(axis=1)] = np.nan
    channels = tuple(channel for channel in channels if channel != UNUSED)
    stream = Stream(name, checked_rate(float(signal.rate_hz), name), channels, rails)
    return Track(stream, lambda: iter([np.ascontiguousarray(values)]), signal.start_s)


def table_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return {name: _column(cells) for name, cells in zip(header, columns, strict=True)}


def _column(cells: Sequence[object]) -> NDArray[Any]:
    plain = [float(cell) if isinstance(cell, Decimal) else cell for cell in cells]
    kinds = set(map(type, plain))
    if kinds in ({bool}, {int}):
        return np.array(plain)
    return np.array(plain, float if kinds <= {int, float, np.float64, type(None)} else object)
