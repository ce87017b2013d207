"""Opens a recording of any supported format, which is known by its content."""

from collections.abc import Callable, Sequence
from pathlib import Path

from edge.errors import InputError
from edge.recordings.formats.e4 import read_e4
from edge.recordings.formats.edf import read_edf
from edge.recordings.formats.shimmer import read_shimmer
from edge.recordings.recording import Recording
from edge.recordings.source import Source
from edge.recordings.text.table import NotTextError
from firmware_bridge.samples import Signal
from firmware_bridge.tracks import Track

__all__ = ["Recording", "read_recording", "read_together"]

# A reader returns None for a file that is not its own. Binary formats come before text.
_READERS: dict[str, Callable[[Source], Recording | None]] = {
    "EDF or BDF": read_edf,
    "Empatica E4 (a zip or folder with BVP.csv or EDA.csv, or either file)": read_e4,
    "Shimmer Consensys or Capture": read_shimmer,
}


def read_recording(path: Path) -> Recording:
    """Checks the header and the first samples; a later fault is raised by a track's chunks."""
    source = Source(path)
    supported = f"Supported: {'; '.join(_READERS)}."
    try:
        for read in _READERS.values():
            if recording := read(source):
                return recording
    except NotTextError as error:
        raise InputError(f"{error} {supported}") from error
    raise InputError(f"{path} is not a recording of a known format. {supported}")


def read_together(paths: Sequence[Path]) -> tuple[list[Track], list[str]]:
    """The tracks and notes of recordings that are played together from their starts."""
    tracks: list[Track] = []
    notes: list[str] = []
    path_of: dict[Signal, Path] = {}
    for path in paths:
        recording = read_recording(path)
        for track in recording.tracks:
            signal = track.stream.signal
            if signal in path_of:
                raise InputError(
                    f"{path_of[signal]} and {path} both hold {signal.upper()}. "
                    "Recordings are played together, so give one for each signal."
                )
            path_of[signal] = path
        tracks += recording.tracks
        notes += recording.notes
    return tracks, notes
