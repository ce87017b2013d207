"""XDF, as LabRecorder writes it: picks the EEG, pulse and skin conductance among its streams."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from edge.common.errors import InputError
from edge.readers.arrival import placed_on_arrival
from edge.readers.choosing import Candidate, choose
from edge.readers.formats.labels import with_sites
from edge.readers.formats.xdf_chunks import MAGIC
from edge.readers.formats.xdf_streams import Channel, XdfStream, find_streams
from edge.readers.options import Options
from edge.readers.placing import Placed, filled
from edge.readers.recording import (
    EARLIEST_UNIX_S,
    MAX_GAP_S,
    SIGNALS,
    Marker,
    Recording,
    checked_rate,
    listed,
)
from edge.readers.source import Source
from edge.readers.text.columns import Batch
from edge.readers.timing import placed_as_stamped, steady_clock, true_rate_hz
from firmware_bridge.stream import Signal, Stream, Track
from firmware_bridge.units import USUAL_UNIT, by_column, conversion

FORMAT = "XDF"


def read_xdf(source: Source, options: Options) -> Recording | None:
    if source.head(len(MAGIC)) != MAGIC:
        return None
    streams, begun_at, notes = find_streams(source)
    tracks: dict[Signal, Track] = {}
    offering = set()
    for signal in SIGNALS:
        offers = [(s, its) for s in streams for its in _offers(s, signal, options, notes)]
        if not offers:
            continue
        candidates = [_candidate(stream, signal, its, options) for stream, its in offers]
        best, choice = choose(source, signal, candidates, options)
        tracks[signal] = candidates[best].track()
        notes += choice + _named(offers[best][0], signal, offers[best][1], options)[1]
        offering |= {stream for stream, _ in offers}
    unused = [repr(s.name) for s in streams if s not in offering and not s.is_markers]
    if not tracks:
        raise InputError(
            f"{source} has no stream of EEG, PPG or EDA that can be used"
            f"{f' (it has {listed(unused)})' if unused else ''}. Record streams of those types, "
            "with units, and name unlabelled EEG channels with --channels."
        )
    if unused:
        notes.append(f"{source}: left out the streams {listed(unused)}.")

    starts_s = [track.start_s for track in tracks.values()]
    origin_s = min(starts_s)
    if max(starts_s) - origin_s > MAX_GAP_S:
        raise InputError(
            f"{source}: its streams start {max(starts_s) - origin_s:.0f} s apart, so they are not "
            "on one clock. Have each source stamp its samples with LSL's clock."
        )
    return Recording(
        source.path,
        FORMAT,
        tuple(replace(track, start_s=track.start_s - origin_s) for track in tracks.values()),
        tuple(notes),
        started_at=origin_s if origin_s >= 10 * EARLIEST_UNIX_S else begun_at,
        find_markers=lambda: (its for stream in streams for its in _markers(stream, origin_s)),
        picked=frozenset(tracks),
    )


def _has_unit(signal: Signal, channel: Channel) -> bool:
    return bool(conversion(signal, channel.unit or USUAL_UNIT[signal]))


def _offers(
    stream: XdfStream, signal: Signal, options: Options, notes: list[str]
) -> list[list[Channel]]:
    """The groups of channels that could each be the signal. Adds to `notes`."""
    own = [its for its in stream.channels if (its.named[0] if its.named else "eeg") == signal]
    if unknown := {repr(channel.unit) for channel in own if not _has_unit(signal, channel)}:
        notes.append(
            f"{stream.source}: {signal.upper()} in {stream.name!r} is left out where its unit is "
            f"{listed(sorted(unknown))}."
        )
    usable = [channel for channel in own if _has_unit(signal, channel)]
    if stream.n_samples < 2 or not usable:
        return []
    if signal != "eeg":
        return [[channel] for channel in usable]
    # Too many sites in --channels are a fault only of the stream that is chosen.
    fitting = replace(options, channels=options.channels and options.channels[: len(own)])
    return [own] if _named(stream, signal, own, fitting)[0] else []


def _named(
    stream: XdfStream, signal: Signal, channels: Sequence[Channel], options: Options
) -> tuple[dict[str, Channel], list[str]]:
    """Those to use, by their names in the track, and notes on what was assumed."""
    names, notes = [channel.named for channel in channels], list[str]()
    if signal == "eeg":
        places = range(len(names))
        names, notes = with_sites(names, places, options, stream.source, is_known_eeg=True)
    used: dict[str, Channel] = {}
    for channel, named in zip(channels, names, strict=True):
        if named and _has_unit(signal, channel):
            used.setdefault(named[1], channel)
    if USUAL_UNIT[signal] and not all(channel.unit for channel in used.values()):
        notes.append(
            f"{stream.source}: {signal.upper()} in {stream.name!r} names no unit, and is taken to "
            f"be in {USUAL_UNIT[signal]}."
        )
    return used, notes


def _candidate(
    stream: XdfStream, signal: Signal, channels: Sequence[Channel], options: Options
) -> Candidate:
    label = "" if signal == "eeg" else channels[0].label
    names = (f"{stream.name}/{label}".removesuffix("/"), stream.name, label, stream.source_id)
    track = cache(lambda: _track(stream, signal, _named(stream, signal, channels, options)[0]))
    return Candidate(names, track, stream.n_samples / (stream.rate_hz or _mean_hz(stream) or 1))


def _mean_hz(stream: XdfStream) -> float:
    ends_s = [batch.values[[0, -1], 0].tolist() for batch in stream.batches([])]
    span_s = ends_s[-1][1] - ends_s[0][0]
    return (stream.n_samples - 1) / span_s if span_s > 0 else 0.0


def _track(stream: XdfStream, signal: Signal, channels: dict[str, Channel]) -> Track:
    """It starts at its time on the file's clock."""
    place = f"{stream.source}, {stream.name!r}"
    # A source that stamps each chunk on arrival is even within its chunks, but bunches somewhere.
    clock = steady_clock(stream.batches([]), stream)
    rate_hz = checked_rate(stream.rate_hz or (clock.rate_hz if clock else _mean_hz(stream)), place)

    def placed(batches: Iterable[Batch]) -> Placed:
        if clock:
            return placed_as_stamped(batches, stream, clock, keeps_repeats=True)
        return placed_on_arrival(batches, stream, rate_hz)

    true_hz = true_rate_hz(stream.batches([]), placed, rate_hz, is_even=bool(clock))
    batches = partial(stream.batches, [channel.index for channel in channels.values()])
    convert = by_column(signal, [channel.unit for channel in channels.values()])
    return Track(
        Stream(signal, checked_rate(true_hz, place), tuple(channels)),
        lambda: filled(placed(batches()), convert),
        float(next(stream.batches([])).values[0, 0]),
    )


def _markers(stream: XdfStream, origin_s: float) -> Iterator[Marker]:
    for indices in [[]] if stream.is_markers else [[n] for n in stream.marker_channels]:
        before = ""
        for time_s, label in stream.labels(indices):
            # A stream with a rate repeats its value, and rests at 0; so does a signal's channel.
            is_idle = (stream.rate_hz or indices) and label in (before, "0")
            if label and not is_idle and math.isfinite(time_s):
                yield Marker(time_s - origin_s, label)
            before = label
