"""affectd's own session files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from edge.readers.formats.labels import with_sites
from edge.readers.options import Options
from edge.readers.recording import Recording
from edge.readers.source import Source, is_session
from firmware_bridge.stream import Floats, Track

FORMAT = "affectd session"


def read_session(source: Source, options: Options) -> Recording | None:
    if not is_session(source.path):
        return None
    # Late: a session's settings bring in Numba, which reading any other format does without.
    from edge.modalities.table import MODALITIES
    from edge.readers.grid import on_grid
    from edge.readers.survey import marker_of, survey
    from edge.sessions.reader import Session

    found = survey(Session(source.path))
    tracks = []
    notes: list[str] = []
    for signal in filter(found.streams.__contains__, MODALITIES):
        stream, start_s = found.streams[signal], found.starts_s[signal]
        track = Track(stream, partial(on_grid, found, signal, stream.rate_hz, start_s), start_s)
        if signal == "eeg" and options.channels:
            track, notes = _renamed(track, options, source)
        tracks.append(track)
    if not found.session.was_closed:
        notes.append(f"{source} was not closed: it is still being written, or was cut off.")
    return Recording(
        source.path,
        FORMAT,
        tuple(tracks),
        tuple(notes),
        started_at=found.started_at,
        find_markers=lambda: map(marker_of, found.requests),
    )


def _renamed(track: Track, options: Options, source: Source) -> tuple[Track, list[str]]:
    """For a session that was recorded with the wrong eeg.channels."""
    count = len(track.stream.channels)
    names, notes = with_sites([None] * count, range(count), options, source, is_known_eeg=True)
    sites = {index: named[1] for index, named in enumerate(names) if named}
    stream = replace(track.stream, channels=tuple(sites.values()))

    def chunks() -> Iterator[Floats]:
        return (chunk.take(list(sites), axis=1) for chunk in track.chunks())

    return Track(stream, chunks, track.start_s), notes
