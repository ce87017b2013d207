"""EDF, EDF+ and BDF: picks the EEG, pulse and skin conductance among a file's signals."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge.errors import InputError
from edge.recordings.formats.edf_records import BDF_MAGIC, EDF_MAGIC, EdfSignal, Records
from edge.recordings.formats.labels import channels_named
from edge.recordings.recording import Recording, checked_rate, listed
from edge.recordings.source import Source
from edge.recordings.timing import lost_rows
from edge.recordings.units import Convert, microvolts_in, to_microsiemens
from firmware_bridge.samples import SIGNALS, Floats, Signal, Stream
from firmware_bridge.tracks import Track

# Writers mostly fit the physical range to the data, so only a known amplifier's counts as rails.
_CYTON_RAILS_UV = (-187_500.0, 187_500.0)


@dataclass(frozen=True, slots=True)
class _Channel:
    index: int
    name: str
    header: EdfSignal
    convert: Convert


def read_edf(source: Source) -> Recording | None:
    if source.head(len(EDF_MAGIC)) not in (EDF_MAGIC, BDF_MAGIC):
        return None
    records = Records(source)
    chosen, left_out = _choose(records.signals)
    reasons = [f"{listed(labels)} ({reason})" for reason, labels in left_out.items()]
    if not chosen:
        raise InputError(
            f"{source} has no signal that can be used: {'; '.join(reasons) or 'it holds none'}. "
            "Label EEG by site (Fp1, in uV), pulse as PPG and skin conductance as EDA (in uS)."
        )
    tracks = tuple(_track(source, records, s, chosen[s]) for s in SIGNALS if s in chosen)
    next(records.runs())  # Finds bad record times near the start now rather than in play.
    notes = (*(f"{source}: left out {reason}." for reason in reasons), *records.notes)
    return Recording(source.path, "BDF" if records.is_bdf else "EDF", tracks, notes)


def _choose(
    headers: tuple[EdfSignal, ...],
) -> tuple[dict[Signal, list[_Channel]], dict[str, list[str]]]:
    """The channels of each signal, and the labels of the rest under the reason."""
    chosen: dict[Signal, list[_Channel]] = defaultdict(list)
    left_out: dict[str, list[str]] = defaultdict(list)
    names = channels_named([header.label for header in headers])
    eeg_rates_hz = Counter(
        header.sampling_frequency
        for header, named in zip(headers, names, strict=True)
        if named and named[0] == "eeg"
    )
    for index, (header, named) in enumerate(zip(headers, names, strict=True)):
        if not named:
            reason = "not a single EEG site, PPG or EDA"
        elif not (convert := _conversion(named[0], header.physical_dimension)):
            reason = f"unknown unit {header.physical_dimension!r}"
        elif not _has_scale(header):
            reason = "no valid physical and digital range"
        elif named[0] == "eeg" and header.sampling_frequency != eeg_rates_hz.most_common(1)[0][0]:
            reason = "not at the rate of the other EEG"
        elif any(channel.name == named[1] for channel in chosen[named[0]]):
            reason = "an earlier signal is used instead"
        else:
            chosen[named[0]].append(_Channel(index, named[1], header, convert))
            continue
        left_out[reason].append(repr(header.label))
    return chosen, left_out


def _conversion(signal: Signal, unit: str) -> Convert | None:
    if signal == "eda":
        return to_microsiemens(unit)
    factor = microvolts_in(unit) if signal == "eeg" else 1.0
    return None if factor is None else lambda values: values * factor


def _has_scale(header: EdfSignal) -> bool:
    """Without one, edfio would pass off the stored integers as physical values."""
    try:
        span = header.physical_max - header.physical_min
        return 1e-18 < abs(span) < 1e18 and header.digital_min != header.digital_max
    except ValueError:
        return False


def _track(source: Source, records: Records, signal: Signal, channels: list[_Channel]) -> Track:
    rate_hz = checked_rate(channels[0].header.sampling_frequency, f"{source}, {signal.upper()}")
    is_cyton = signal == "eeg" and all(
        np.allclose(channel.convert(np.array(channel.header.physical_range)), _CYTON_RAILS_UV)
        for channel in channels
    )

    def chunks() -> Iterator[Floats]:
        n_rows = 0
        for start_s, signals in records.runs():
            n_lost = max(0, round(start_s * rate_hz) - n_rows)
            yield from lost_rows(n_lost, len(channels))
            values = np.column_stack([c.convert(signals[c.index].data) for c in channels])
            n_rows += n_lost + len(values)
            yield values

    names = tuple(channel.name for channel in channels)
    return Track(Stream(signal, rate_hz, names, _CYTON_RAILS_UV if is_cyton else None), chunks)
