"""Opens a recording of any supported format, which is known by its content."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from edge.common.errors import InputError
from edge.readers.align import offsets_s
from edge.readers.formats import plain
from edge.readers.formats.brainflow import read_brainflow
from edge.readers.formats.e4 import read_e4
from edge.readers.formats.edf import read_edf
from edge.readers.formats.octopus import read_octopus
from edge.readers.formats.openbci_gui import read_openbci_gui
from edge.readers.formats.own_session import read_session
from edge.readers.formats.shimmer import read_shimmer
from edge.readers.formats.xdf import read_xdf
from edge.readers.options import COLUMNS_EXAMPLE, Options
from edge.readers.recording import Marker, Recording
from edge.readers.source import Source
from edge.readers.text.cells import shown
from edge.readers.text.table import NotTextError
from firmware_bridge.sites import UNUSED
from firmware_bridge.stream import Signal, Track

__all__ = ["Recording", "markers_together", "read_recording", "read_together"]

_NO_OPTIONS = Options()
# Binary formats come before text, and text with a header of its own before text with none.
_READERS: dict[str, Callable[[Source, Options], Recording | None]] = {
    "EDF or BDF": read_edf,
    "XDF": read_xdf,
    "sessions": read_session,
    "Empatica E4 (zip, folder, BVP.csv or EDA.csv)": read_e4,
    "Shimmer Consensys or Capture": read_shimmer,
    "OpenBCI GUI": read_openbci_gui,
    "Octopus Sensing": read_octopus,
    "plain tables": plain.read_plain,
    "BrainFlow (Cyton)": read_brainflow,
}


def read_recording(path: Path, options: Options = _NO_OPTIONS) -> Recording:
    """Checks the header and the first samples; a later fault is raised by a track's chunks."""
    source = Source(path)
    supported = f"Supported: {'; '.join(_READERS)}."
    try:
        for read in _READERS.values():
            if recording := read(source, options):
                return recording
    except NotTextError as error:
        raise InputError(f"{error} {supported}") from error
    if options.columns and options.columns.entries:
        raise InputError(
            f"{path} is not of a known format, and no line near its top has the mapped columns. "
            "Spell them as in its header, or give positions such as eda=#2."
        )
    raise InputError(
        f"{path} is not a recording of a known format. {supported} "
        f"For a table, say what is where: --columns {COLUMNS_EXAMPLE}."
    )


def read_together(
    paths: Sequence[Path], options: Sequence[Options] = (), *, align: bool = False
) -> tuple[list[Track], list[str]]:
    """The tracks and notes of recordings that are played together.

    They begin together, unless `align` places them by their timestamps; time 0 is then the start
    of the earliest. `options`, if any, has one for each path.
    """
    placed = _placed(paths, options, align)
    tracks = [
        replace(track, start_s=track.start_s + offset_s)
        for recording, offset_s in placed
        for track in recording.tracks
    ]
    notes = [note for recording, _ in placed for note in recording.notes]
    notes += [f"{r.path} starts at {offset_s:.3f} s." for r, offset_s in placed if offset_s]
    return tracks, notes


def markers_together(
    paths: Sequence[Path], options: Sequence[Options] = (), *, align: bool = False
) -> tuple[list[Marker], list[str]]:
    """In order, on the time line of what read_together gives for the same arguments; and notes."""
    placed = _placed(paths, options, align)
    markers = [
        Marker(marker.time_s + offset_s, marker.label)
        for recording, offset_s in placed
        for marker in recording.markers
    ]
    notes = [note for recording, _ in placed for note in recording.notes]
    return sorted(markers, key=lambda marker: marker.time_s), notes


def _placed(
    paths: Sequence[Path], options: Sequence[Options], align: bool
) -> list[tuple[Recording, float]]:
    options = options or [_NO_OPTIONS] * len(paths)
    options = [replace(own, is_one_of_several=len(paths) > 1) for own in options]
    recordings = list(map(read_recording, paths, options))
    if any(o.columns for o in options) and all(r.format != plain.FORMAT for r in recordings):
        raise InputError(
            f"{paths[0]} is read as {recordings[0].format}, and a column map is for plain tables "
            "only. Leave it out; to name EEG channels, use --channels."
        )
    _check_heeded(recordings, options)
    path_of: dict[Signal, Path] = {}
    for recording in recordings:
        for signal in (track.stream.signal for track in recording.tracks):
            if signal in path_of:
                raise InputError(
                    f"{path_of[signal]} and {recording.path} both hold {signal.upper()}. "
                    "Recordings are played together, so give one for each signal, or one session. "
                    "For the features of each by itself, use affectd features --each."
                )
            path_of[signal] = recording.path
    offsets = offsets_s(recordings) if align and len(paths) > 1 else [0.0] * len(paths)
    return list(zip(recordings, offsets, strict=True))


def _check_heeded(recordings: Sequence[Recording], options: Sequence[Options]) -> None:
    """Each file takes what it has, so a slip of the pen shows only in that none did."""
    files = list(zip(recordings, options, strict=True))
    for own in options:
        alike = [recording for recording, its in files if its.columns == own.columns]
        for entry in own.columns.entries if own.columns else ():
            tables = [str(its.path) for its in alike if its.format == plain.FORMAT]
            is_found = any(entry.role in its.mapped for its in alike)
            if tables and entry.column != UNUSED and not is_found:
                raise InputError(
                    f"There is no column {shown(entry.column)} in {' or '.join(tables)}. Spell it "
                    "as in the header."
                )
        for signal, name in own.picks:
            if not any(signal in its.picked for its in recordings):
                raise InputError(
                    f"{signal}={name} cannot be picked: no EDF, BDF, XDF or plain table that is "
                    f"given offers a choice of {signal.upper()}. Leave it out."
                )
