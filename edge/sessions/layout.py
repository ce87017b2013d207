"""The layout of a session file, and events to and from its rows."""

import dataclasses
import functools
import json
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from edge.common.axes import KernelState
from edge.engine.events import Event, MicrophoneReport, RecorderState, Request, Resumed, Tick
from edge.engine.jobs import JobDone, Reworded
from edge.engine.snapshot import Snapshot
from edge.modalities.words.types import Meaning
from edge.sessions import packing
from edge.wire import requests
from edge.wire.messages import Calibration, MicrophoneHealth, RecordingHealth
from firmware_bridge.stream import Block, DeviceState, Floats, Gap, Stream

FORMAT_VERSION = 4
APPLICATION_ID = int.from_bytes(b"afct")
SUFFIX = ".sqlite"
UNNAMED = "unnamed"
LONGEST_SESSION_S = 366 * 86_400.0
NAME = re.compile(rf"(.+)_\d{{8}}T\d{{6}}Z_[0-9a-f]+-\d+{re.escape(SUFFIX)}")
"""As the daemon names a file. The group is the pseudonym."""

TABLES = (
    "meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "bundle_files (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "streams (id INTEGER PRIMARY KEY, description TEXT NOT NULL)",
    "events (n INTEGER PRIMARY KEY, time_s REAL NOT NULL, kind TEXT, stream INTEGER, data)",
    "messages (n INTEGER PRIMARY KEY, topic TEXT NOT NULL, payload NOT NULL)",
)
PACKED_TOPICS = ("affect", "expression", "health")
"""These come all the time. One that is a blob is packed against the last that is text."""

_SAMPLE = np.dtype("<f8")
STREAM = TypeAdapter(Stream)
_GAP = TypeAdapter(Gap)
_DEVICE = TypeAdapter(DeviceState)
_StoredJob = tuple[float, str | None, Calibration | None, dict[str, str]]
_JOB = TypeAdapter(_StoredJob)
_CHANGES = TypeAdapter(list[_StoredJob])
_REWORDED = TypeAdapter(Reworded)
_MEANING: TypeAdapter[Meaning | None] = TypeAdapter(Meaning | None)
_KERNELS: TypeAdapter[KernelState] = TypeAdapter(KernelState)
_RECORDER = TypeAdapter(RecordingHealth)
_MICROPHONE = TypeAdapter(MicrophoneHealth)


class Row(NamedTuple):
    time_s: float
    kind: str
    stream: int | None
    data: bytes | str | None


def to_row(event: Event, stream_ids: dict[Stream, int]) -> Row:
    """Gives a stream that is not in `stream_ids` the next number."""
    match event:
        case Block():
            stream_id = stream_ids.setdefault(event.stream, len(stream_ids))
            values = event.values.astype(_SAMPLE)
            is_bounded = 0 < values.size <= packing.MOST_VALUES
            if is_bounded and len(packed := packing.pack(values)) < values.nbytes:
                return Row(event.start_s, "packed", stream_id, packed)
            return Row(event.start_s, "block", stream_id, values.tobytes())
        case Tick():
            return Row(
                event.time_s, "tick", None, None if event.kernels == "ready" else event.kernels
            )
        case Gap():
            return Row(event.start_s, "gap", None, json.dumps(dataclasses.asdict(event)))
        case DeviceState():
            return Row(event.time_s, "device", None, json.dumps(dataclasses.asdict(event)))
        case RecorderState():
            return Row(event.time_s, "recorder", None, json.dumps(event.health))
        case MicrophoneReport():
            return Row(event.time_s, "microphone", None, json.dumps(event.health))
        case JobDone():
            return Row(event.time_s, "job", None, json.dumps(_stored(event)))
        case Resumed():
            parts = {
                "snapshot": event.snapshot.model_dump(),
                "changes": [*map(_stored, event.changes)],
                "recording": event.recording,
            }
            return Row(event.time_s, "resumed", None, json.dumps(parts))
        case Reworded():
            return Row(event.time_s, "reworded", None, json.dumps(dataclasses.asdict(event)))
        case Request():
            fields = event.body.model_dump(mode="json")
            if event.meaning:
                fields["meaning"] = _MEANING.dump_python(event.meaning)
            if event.happened_s is not None:
                fields["happened_s"] = event.happened_s
            verb = requests.VERB_OF[type(event.body)]
            return Row(event.time_s, f"request/{verb}", None, json.dumps(fields))


def from_row(row: Row, streams: Mapping[int | None, Stream], *, has_samples: bool = True) -> Event:
    """Raises ValueError, TypeError or KeyError for a row that this format does not have.

    Without `has_samples`, only the shape of a block's values can be relied on.
    """
    time_s, data = float(row.time_s), row.data or b""
    match row.kind:
        case "block" if data and isinstance(data, bytes):
            stream = streams[row.stream]
            return Block(
                stream, time_s, np.frombuffer(data, _SAMPLE).reshape(-1, len(stream.channels))
            )
        case "packed" if isinstance(data, bytes):
            stream = streams[row.stream]
            if has_samples:
                return Block(stream, time_s, packing.unpack(data, len(stream.channels)))
            return Block(stream, time_s, _unknown(packing.shape_of(data, len(stream.channels))))
        case "tick":
            return Tick(time_s, _KERNELS.validate_python(data)) if data else Tick(time_s)
        case "gap":
            return _GAP.validate_json(data)
        case "device":
            return _DEVICE.validate_json(data)
        case "recorder":
            return RecorderState(time_s, _RECORDER.validate_json(data))
        case "microphone":
            return MicrophoneReport(time_s, _MICROPHONE.validate_json(data))
        case "reworded":
            return _REWORDED.validate_json(data)
        case "job":
            return _job(time_s, _JOB.validate_json(data))
        case "resumed":
            parts = json.loads(data)
            changes = (_job(time_s, job) for job in _CHANGES.validate_python(parts["changes"]))
            snapshot = Snapshot.model_validate(parts["snapshot"])
            return Resumed(
                time_s, snapshot, tuple(changes), _RECORDER.validate_python(parts["recording"])
            )
    verb = str(row.kind).removeprefix("request/")
    body = requests.VERBS[verb].model_validate_json(data)
    fields = json.loads(data)
    happened_s = fields.get("happened_s")
    if happened_s is not None and not abs(happened_s - time_s) < LONGEST_SESSION_S:
        raise ValueError("a jump in time")
    meaning = _MEANING.validate_python(fields.get("meaning"))
    return Request(time_s, body, meaning, happened_s=happened_s)


@functools.lru_cache(maxsize=256)
def _unknown(shape: tuple[int, int]) -> Floats:
    return np.broadcast_to(np.nan, shape)


def _stored(job: JobDone) -> _StoredJob:
    files = {name: content.decode("latin-1") for name, content in job.files.items()}
    return job.asked_s, job.error, job.calibration, files


def _job(time_s: float, stored: _StoredJob) -> JobDone:
    asked_s, error, calibration, texts = stored
    files = {name: text.encode("latin-1") for name, text in texts.items()}
    return JobDone(time_s, asked_s, error, calibration, files)
