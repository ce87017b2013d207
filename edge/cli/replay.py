"""Put recordings, or one recorded session, through the engine.

A session is replayed with its own settings, responses and requests, and so repeats what happened.
With --model or --config it shows what would have happened instead.
"""

import argparse
import json
import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from edge.affect.bundle import Bundle, bundle_from_files, load_bundle, locate
from edge.cli.options import add_config
from edge.cli.recording_options import add_recordings, read_tracks
from edge.cli.view import Transcript
from edge.common.errors import AffectdError, InputError
from edge.config.loading import load_config
from edge.daemon.llm import LanguageModel
from edge.dialog.faces import read_faces
from edge.dialog.repertoire import Repertoire, load_bank, load_script
from edge.engine.core import Engine
from edge.engine.events import Event, MicrophoneReport, RecorderState, Request, time_of
from edge.engine.jobs import Reword
from edge.engine.reading_words import reader_for, with_meaning
from edge.modalities.words.reader import Reader
from edge.readers.playback import play
from edge.readers.request_script import read_script
from edge.readers.source import is_session
from edge.sessions.reader import Session, with_bundles
from edge.wire.messages import Message, enveloped
from firmware_bridge.stream import DeviceState

log = logging.getLogger(__name__)

_CONNECT_S = 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser)
    add_config(parser)
    parser.add_argument(
        "--events",
        type=Path,
        metavar="F",
        help='requests as JSON Lines: {"at_s": 70, "verb": "turn_start"}',
    )
    parser.add_argument("--model", metavar="DIR", help="a bundle, in place of model.path")
    parser.add_argument("--json", action="store_true", help="print every message as a JSON line")
    parser.add_argument("--publish", action="store_true", help="play to the broker in real time")


def run(args: argparse.Namespace) -> None:
    is_one_session = len(args.recordings) == 1 and is_session(args.recordings[0])
    # A session has its own wordings, and the address in it may be a stranger's.
    engine, events, llm = (*_from_session(args), None) if is_one_session else _from_recordings(args)
    if engine.bundle.synthetic:
        log.info("The bundle %s knows only simulated people.", engine.bundle.id)
    timed = _messages(engine, _paced(events) if args.publish else events, llm)
    if args.publish:
        timed = _published(engine, timed)
    transcript, windows = Transcript(), 0
    for seq, (at_s, message) in enumerate(timed):
        if message.topic == "affect":
            windows += message.body["end_s"] >= engine.config.window.length_s
        if args.json:
            payload = enveloped(message, "replay", seq, at_s)
            print(json.dumps({"topic": message.topic, "payload": payload}), flush=args.publish)
        elif line := transcript.line(message.topic, message.body):
            print(line, flush=args.publish)
    if not windows:
        log.warning("The recording is shorter than a window of %g s.", engine.extractor.length_s)


def _from_recordings(
    args: argparse.Namespace,
) -> tuple[Engine, Iterable[Event], LanguageModel | None]:
    config = load_config(args.config)
    tracks = read_tracks(args)
    bundle = load_bundle(locate(args.model or config.model.path))
    bundle.check_fit(config.window.length_s, [track.stream.signal for track in tracks])
    script = read_script(args.events) if args.events else []
    engine = Engine(config, bundle, config.repertoire())
    if not script:
        return engine, play(tracks, script), None
    reader = reader_for(config.words, engine.repertoire.bank)
    return (
        engine,
        _read_anew(play(tracks, script), reader, engine),
        LanguageModel(config.llm, reader),
    )


def _read_anew(events: Iterable[Event], reader: Reader, engine: Engine) -> Iterator[Event]:
    """Each is read only when the engine has been fed those before it."""
    for event in events:
        if isinstance(event, Request):
            event = with_meaning(event, reader, engine.dialog.context)
        yield event


def _from_session(args: argparse.Namespace) -> tuple[Engine, Iterable[Event]]:
    for flag in ("events", "channels", "columns", "align"):
        if getattr(args, flag):
            raise InputError(f"A session holds its own signals and requests. Leave out --{flag}.")
    session = Session(args.recordings[0])
    if not session.was_closed:
        log.info("%s was not closed: it is still being written, or was cut off.", session.path)
    # The recorded wordings answer what was felt then, which another bundle would change.
    llm = {"url": None} if args.model else session.settings.get("llm", {})
    config = load_config(args.config, defaults=session.settings, llm=llm)

    def as_recorded(files: Mapping[str, bytes]) -> Bundle:
        return bundle_from_files(files, f"in {session.path}")

    bundle = load_bundle(locate(args.model)) if args.model else as_recorded(session.bundle_files)
    bundle.check_fit(config.window.length_s, config.signals)
    bank, script, own = config.empathy.bank, config.dialog.script, session.repertoire
    repertoire = Repertoire(
        load_bank(bank) if bank else own.bank,
        load_script(script) if script else own.script,
        {**own.faces, **read_faces(faces)} if (faces := config.empathy.faces) else own.faces,
    )
    # Another bundle serves from start to end, whatever the session changed to on the way.
    events = session.events() if args.model else with_bundles(session.events(), as_recorded)
    engine = Engine(config, bundle, repertoire)
    is_set = "words" in config.model_fields_set
    if repertoire.bank != own.bank or (
        is_set and config.words.model_dump(mode="json") != session.words
    ):
        events = _read_anew(events, reader_for(config.words, repertoire.bank), engine)
    elif args.model or repertoire != own or not session.ran_with(config):
        events = (replace(e, recorded=None) if isinstance(e, Request) else e for e in events)
    return engine, events


def _messages(
    engine: Engine, events: Iterable[Event], llm: LanguageModel | None
) -> Iterator[tuple[float, Message]]:
    """Each message with its time from the start."""
    for at_s, event in _timed(events):
        outputs = engine.feed(event)
        for output in outputs:
            if isinstance(output, Message):
                yield at_s, output
            elif llm and isinstance(output, Reword):
                outputs += engine.feed(llm.reword(output))


def _timed(events: Iterable[Event]) -> Iterator[tuple[float, Event]]:
    start_s, at_s = None, 0.0
    for event in events:
        if not isinstance(
            event, DeviceState | RecorderState | MicrophoneReport
        ):  # These may be older.
            start_s = time_of(event) if start_s is None else start_s
            at_s = max(at_s, time_of(event) - start_s)
        yield at_s, event


def _paced(events: Iterable[Event]) -> Iterator[Event]:
    began_s = time.monotonic()
    for at_s, event in _timed(events):
        time.sleep(max(0.0, began_s + at_s - time.monotonic()))
        yield event


def _published(
    engine: Engine, timed: Iterable[tuple[float, Message]]
) -> Iterator[tuple[float, Message]]:
    from edge.daemon.link import Link, broker_if_needed  # Late: most replays need no MQTT.

    link = Link(engine.config)
    engine.extractor.warm_up()
    with broker_if_needed(engine.config):
        link.start()
        try:
            if not link.connected.wait(_CONNECT_S):
                raise AffectdError(
                    "There is no broker to publish to. Check mqtt.host and mqtt.port."
                )
            for at_s, message in timed:
                link.publish(message)
                yield at_s, message
        finally:
            link.stop()
