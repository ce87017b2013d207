"""One session file as a run: its EEG, its other signals and its events."""

import gzip
from pathlib import Path

import numpy as np

from edge.bids.events import write_events
from edge.bids.files import UNKNOWN, created, described, write_json, write_table
from edge.bids.labels import labels_for
from edge.config.settings import Config
from edge.export.bdf import GriddedSignal, record_length_s
from edge.export.bdf_file import Annotation, write_bdf
from edge.modalities.base import Column
from edge.modalities.table import MODALITIES
from edge.readers.grid import Clock, on_grid, own_clock
from edge.readers.survey import Survey
from firmware_bridge.stream import Signal, Stream

_EEG = "eeg"
_PHYSIO = {
    "ppg": ("cardiac", "The pulse wave."),
    "eda": ("skin_conductance", "Skin conductance, or 0 for an open circuit."),
}
_BEATS = (
    "rr_interval",
    "In the row of a heart beat, the interval that it ends. Rows between beats hold 0, and -1 "
    "while the device finds no beats.",
)


def write_run(folder: Path, name: str, found: Survey, task: str, *, with_words: bool) -> None:
    """`folder` is the session's, and `name` has the entities up to the run."""
    has_eeg = _EEG in found.streams
    stem = folder / (_EEG if has_eeg else "beh") / name
    clock, gaps = _clock(found), []
    if has_eeg:
        gaps = _write_eeg(stem, found, clock, task)
    for signal, label in labels_for(found.streams.keys() - {_EEG}).items():
        label = "beats" if found.streams[signal].has_beats else label
        _write_physio(f"{stem}_recording-{label}_physio", found, signal, clock)
    write_events(Path(f"{stem}_events.tsv"), found, clock, gaps, with_words=with_words)


def _clock(found: Survey) -> Clock:
    """The EEG's if there is any, so that none of its samples is repeated or dropped."""
    if not found.streams:
        return lambda time_s: time_s + found.origin_s - (found.opened_s or 0.0)
    if _EEG not in found.streams:
        stream = max(found.streams.values(), key=lambda its: (not its.has_beats, its.rate_hz))
        return own_clock(found, stream.signal, stream.rate_hz)
    record_s = record_length_s([rate_hz := found.streams[_EEG].rate_hz])
    return own_clock(found, _EEG, round(rate_hz * record_s) / record_s)


def _write_eeg(stem: Path, found: Survey, clock: Clock, task: str) -> list[Annotation]:
    """Returns its gaps."""
    stream = found.streams[_EEG]
    record_s = record_length_s([stream.rate_hz])
    signal = GriddedSignal(found, _EEG, record_s, clock)
    channels = signal.channels()
    end_s = max(signal.end_s, *(clock(request.time_s) for request in found.requests), record_s)
    n_records = int(np.ceil(end_s / record_s - 1e-9))
    gaps = list(signal.gaps(n_records))
    with created(Path(f"{stem}_eeg.bdf")) as file:
        length = {"record_s": record_s, "n_records": n_records}
        write_bdf(file, [channels], gaps, **length, pseudonym=None, started_at=None)
    sidecar = {
        "TaskName": task,
        "SamplingFrequency": channels.n_per_record / record_s,
        "PowerLineFrequency": Config.model_validate(found.session.settings).mains_hz,
        "EEGReference": UNKNOWN,
        "SoftwareFilters": UNKNOWN,
        "EEGChannelCount": len(stream.channels),
        "RecordingType": "continuous",
        "RecordingDuration": n_records * record_s,
    }
    write_json(Path(f"{stem}_eeg.json"), sidecar)
    rows = ({"name": name, "type": "EEG", "units": channels.unit} for name in channels.labels)
    write_table(Path(f"{stem}_channels.tsv"), dict.fromkeys(("name", "type", "units")), rows)
    return gaps


def _write_physio(stem: str, found: Survey, signal: Signal, clock: Clock) -> None:
    stream, start_s = found.streams[signal], clock(found.starts_s[signal])
    form = "\t".join(["%.10g"] * len(stream.channels)) + "\n"
    with (
        created(Path(f"{stem}.tsv.gz")) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) as packed,  # It would hold the date.
    ):
        for chunk in on_grid(found, signal, stream.rate_hz, start_s, clock):
            values = np.where(np.isfinite(chunk), chunk, np.nan).ravel().tolist()
            packed.write((form * len(chunk) % tuple(values)).replace("nan", UNKNOWN).encode())
    columns = _columns(stream)
    timing = {"SamplingFrequency": stream.rate_hz, "StartTime": round(start_s, 6)}
    about = {name: described(column) for name, column in columns.items()}
    write_json(Path(f"{stem}.json"), {**timing, "Columns": list(columns), **about})


def _columns(stream: Stream) -> dict[str, Column]:
    modality = MODALITIES.get(stream.signal)
    unit = stream.unit or (modality.unit if modality else None)
    columns = [
        (name, Column(unit if modality and modality.has_sites else None, f"The device's {name}."))
        for name in stream.channels
    ]
    if not (modality and modality.has_sites):
        own = _PHYSIO.get(stream.signal, (stream.channels[0], f"The signal {stream.signal}."))
        name, description = _BEATS if stream.has_beats else own
        columns[0] = name, Column(unit, description)
    return dict(columns)
