"""Session files written as the daemon writes them, but in no real time."""

import json
from dataclasses import replace

import numpy as np

from edge.affect.bundle import load_bundle, locate
from edge.config.settings import Config
from edge.dialog.repertoire import load_repertoire
from edge.engine.core import Engine
from edge.engine.events import Request, Tick, time_of
from edge.readers.playback import play
from edge.sessions.writer import Header, Published, SessionWriter
from edge.wire import requests
from edge.wire.messages import Message, enveloped
from firmware_bridge.emulation.participant import REST, simulate

OPENED_AT = 1_798_200_000.0
CLOCK_S = 5000.0
"""The daemon's clock at the first sample, which comes two seconds after the session opens."""
DEVICE_ID = "lab-pi-7"


def participant(seconds, lost=(), **options):
    """Tracks and their values. `lost` has a signal, a start and an end for each gap."""
    tracks, values = [], {}
    for track in simulate(lambda _: REST, **options):
        signal, rate_hz = track.stream.signal, track.stream.rate_hz
        chunks, rows = track.chunks(), []
        while sum(map(len, rows)) < seconds * rate_hz:
            rows.append(next(chunks))
        values[signal] = np.concatenate(rows)[: round(seconds * rate_hz)]
        for name, start_s, end_s in lost:
            if name == signal:
                values[signal][round(start_s * rate_hz) : round(end_s * rate_hz)] = np.nan
        tracks.append(replace(track, chunks=lambda signal=signal: iter([values[signal]])))
    return tracks, values


def played(tracks, script=()):
    asked = [
        Request(CLOCK_S + at_s, requests.VERBS[verb](**fields)) for at_s, verb, fields in script
    ]
    return play(tracks, asked, CLOCK_S)


def write_session(path, events, pseudonym="P07", bundle_files=None):
    config = Config(device_id=DEVICE_ID, baseline={"seconds": 20})
    engine = Engine(config, load_bundle(locate("demo")), load_repertoire())
    header = Header.of(path, engine, pseudonym, OPENED_AT)
    writer = SessionWriter(
        replace(header, bundle_files={**header.bundle_files, **(bundle_files or {})})
    )
    opened_s = CLOCK_S - 2
    start = requests.SessionStart(pseudonym=pseudonym, condition="mirror")
    items = []
    for event in (Request(opened_s, start) if pseudonym else Tick(opened_s), *events):
        items.append(event)
        for output in engine.feed(event):
            if isinstance(output, Message):
                payload = enveloped(output, "boot", 0, OPENED_AT + time_of(event) - opened_s)
                items.append(Published(output.topic, json.dumps(payload)))
    writer.append(items)
    writer.close()
    return path
