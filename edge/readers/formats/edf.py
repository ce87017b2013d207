"""EDF, EDF+ and BDF: picks the EEG, pulse and skin conductance among a file's signals."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.choosing import Candidate, choose
from edge.readers.formats.edf_records import BDF_MAGIC, EDF_MAGIC, GAP_LABEL, EdfSignal, Records
from edge.readers.formats.labels import is_marker, with_sites
from edge.readers.options import Options
from edge.readers.placing import lost_rows
from edge.readers.recording import SIGNALS, Marker, Recording, checked_rate, listed
from edge.readers.source import Source
from firmware_bridge.labels import Named, channels_named, may_be_eeg
from firmware_bridge.stream import Floats, Signal, Stream, Track
from firmware_bridge.units import Convert, conversion, microvolts_in

# Writers mostly fit the physical range to the data, so only a known amplifier's counts as rails.
_CYTON_RAILS_UV = (-187_500.0, 187_500.0)
_TRIGGER_BITS = 0xFFFF  # Above these, BioSemi reports the amplifier's own state.
_NO_RANGE = "no valid physical and digital range"
_NO_RANGE_ADVICE = "The header's ranges give the samples their size. Export the file again."
_LABEL_ADVICE = (
    "Label EEG by site (Fp1, in uV), pulse as PPG and skin conductance as EDA (in uS), or name "
    "the EEG channels with --channels."
)


@dataclass(frozen=True, slots=True)
class _Channel:
    index: int
    name: str
    header: EdfSignal
    convert: Convert


def read_edf(source: Source, options: Options) -> Recording | None:
    if source.head(len(EDF_MAGIC)) not in (EDF_MAGIC, BDF_MAGIC):
        return None
    records = Records(source)
    labels = [header.label for header in records.signals]
    names = channels_named(labels)
    candidates = [
        index
        for index, header in enumerate(records.signals)
        if may_be_eeg(header.label, names[index]) and microvolts_in(header.physical_dimension)
    ]
    names, naming = with_sites(names, candidates, options, source, is_known_eeg=False)
    chosen, left_out = _choose(records.signals, names)
    reasons = [f"{listed(labels)} ({reason})" for reason, labels in left_out.items()]
    if not chosen:
        advice = _NO_RANGE_ADVICE if _NO_RANGE in left_out else _LABEL_ADVICE
        raise InputError(
            f"{source} has no signal that can be used: {'; '.join(reasons) or 'it holds none'}. "
            + advice
        )
    tracks = []
    for signal in filter(chosen.__contains__, SIGNALS):
        groups = [chosen[signal]] if signal == "eeg" else [[its] for its in chosen[signal]]
        offers = [
            Candidate((its[0].header.label,), partial(_track, source, records, signal, its))
            for its in groups
        ]
        best, choice = choose(source, signal, offers, options)
        tracks.append(offers[best].track())
        naming += choice
    next(records.runs())  # Finds bad record times near the start now rather than in play.
    return Recording(
        source.path,
        "BDF" if records.is_bdf else "EDF",
        tuple(tracks),
        (*naming, *(f"{source}: left out {reason}." for reason in reasons), *records.notes),
        started_at=records.started_at(),
        find_markers=lambda: _markers(records),
        picked=frozenset(chosen),
    )


def _markers(records: Records) -> Iterator[Marker]:
    yield from (Marker(onset_s, text) for onset_s, _, text in records.annotations())
    for index, header in enumerate(records.signals):
        is_status = header.label.strip().lower() == "status"
        if not (is_status or is_marker(header.label)):
            continue
        before = 0
        for start_s, signals in records.runs():
            codes = signals[index].digital.astype(np.int64) & _TRIGGER_BITS
            if not is_status and _has_scale(header):
                codes = signals[index].data.round().astype(np.int64)
            for row in np.flatnonzero((np.diff(codes, prepend=before) != 0) & (codes != 0)):
                yield Marker(start_s + int(row) / header.sampling_frequency, str(codes[row]))
            before = codes[-1]


def _choose(
    headers: tuple[EdfSignal, ...], names: list[Named]
) -> tuple[dict[Signal, list[_Channel]], dict[str, list[str]]]:
    """The channels of each signal, and the labels of the rest under the reason."""
    chosen: dict[Signal, list[_Channel]] = defaultdict(list)
    left_out: dict[str, list[str]] = defaultdict(list)
    eeg_rates_hz = Counter(
        header.sampling_frequency
        for header, named in zip(headers, names, strict=True)
        if named and named[0] == "eeg"
    )
    for index, (header, named) in enumerate(zip(headers, names, strict=True)):
        if not named:
            reason = "not a single EEG site, PPG or EDA"
        elif not (convert := conversion(named[0], header.physical_dimension)):
            reason = f"unknown unit {header.physical_dimension!r}"
        elif not _has_scale(header):
            reason = _NO_RANGE
        elif named[0] == "eeg" and header.sampling_frequency != eeg_rates_hz.most_common(1)[0][0]:
            reason = "not at the rate of the other EEG"
        elif named[0] == "eeg" and any(its.name == named[1] for its in chosen.get("eeg", ())):
            reason = "an earlier signal is used instead"
        else:
            chosen[named[0]].append(_Channel(index, named[1], header, convert))
            continue
        left_out[reason].append(repr(header.label))
    return chosen, left_out


def _has_scale(header: EdfSignal) -> bool:
    """Without one, edfio would pass off the stored integers as physical values."""
    try:
        span = header.physical_max - header.physical_min
        return 1e-18 < abs(span) < 1e18 and header.digital_min != header.digital_max
    except ValueError:
        return False


def _filler_rows(records: Records, signal: Signal, rate_hz: float) -> NDArray[np.int64]:
    """The start and stop of each stretch that one of our exports filled in."""
    annotations = records.annotations() if records.is_our_export else ()
    spans_s = [(at_s, at_s + s) for at_s, s, text in annotations if text == GAP_LABEL + signal]
    return np.array(np.rint(np.multiply(spans_s, rate_hz)), np.int64).reshape(-1, 2)


def _track(source: Source, records: Records, signal: Signal, channels: list[_Channel]) -> Track:
    rate_hz = checked_rate(channels[0].header.sampling_frequency, f"{source}, {signal.upper()}")
    is_cyton = signal == "eeg" and all(
        np.allclose(channel.convert(np.array(channel.header.physical_range)), _CYTON_RAILS_UV)
        for channel in channels
    )

    def chunks() -> Iterator[Floats]:
        n_rows = 0
        fillers = _filler_rows(records, signal, rate_hz)
        for start_s, signals in records.runs():
            n_lost = max(0, round(start_s * rate_hz) - n_rows)
            yield from lost_rows(n_lost, len(channels))
            values = np.column_stack([c.convert(signals[c.index].data) for c in channels])
            n_rows += n_lost
            spans = (fillers - n_rows).clip(0, len(values))
            for start, stop in spans[spans[:, 0] < spans[:, 1]]:
                values[start:stop] = np.nan
            n_rows += len(values)
            yield values

    names = tuple(channel.name for channel in channels)
    return Track(Stream(signal, rate_hz, names, _CYTON_RAILS_UV if is_cyton else None), chunks)
