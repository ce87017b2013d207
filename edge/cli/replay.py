"""Put recordings, or one recorded session, through the engine.

A session is replayed with its own settings, responses and requests, and so repeats what happened.
With --model or --config it shows what would have happened instead.
"""

import argparse
import json
import logging
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from edge.api.replaying import Replay, messages_of, of_session, of_tracks, timed
from edge.cli.options import add_config
from edge.cli.recording_options import add_recordings, read_tracks
from edge.cli.view import Transcript
from edge.common.errors import AffectdError, InputError
from edge.config.loading import load_config
from edge.engine.core import Engine
from edge.engine.events import Event
from edge.readers.request_script import read_script
from edge.readers.source import is_session
from edge.wire.messages import Message, enveloped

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
    engine, events, llm = _replay_of(args)
    if engine.bundle.synthetic:
        log.info("The bundle %s knows only simulated people.", engine.bundle.id)
    said = messages_of(Replay(engine, _paced(events) if args.publish else events, llm))
    if args.publish:
        said = _published(engine, said)
    transcript, windows = Transcript(), 0
    for seq, (at_s, message) in enumerate(said):
        if message.topic == "affect":
            windows += message.body["end_s"] >= engine.config.window.length_s
        if args.json:
            payload = enveloped(message, "replay", seq, at_s)
            print(json.dumps({"topic": message.topic, "payload": payload}), flush=args.publish)
        elif line := transcript.line(message.topic, message.body):
            print(line, flush=args.publish)
    if not windows:
        log.warning("The recording is shorter than a window of %g s.", engine.extractor.length_s)


def _replay_of(args: argparse.Namespace) -> Replay:
    if len(args.recordings) > 1 or not is_session(args.recordings[0]):
        config, tracks = load_config(args.config), read_tracks(args)
        script = read_script(args.events) if args.events else []
        return of_tracks(tracks, script, config, args.model)
    for flag in ("events", "channels", "columns", "pick", "align"):
        if getattr(args, flag):
            raise InputError(f"A session holds its own signals and requests. Leave out --{flag}.")
    return of_session(args.recordings[0], args.config, args.model)


def _paced(events: Iterable[Event]) -> Iterator[Event]:
    began_s = time.monotonic()
    for at_s, event in timed(events):
        time.sleep(max(0.0, began_s + at_s - time.monotonic()))
        yield event


def _published(
    engine: Engine, said: Iterable[tuple[float, Message]]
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
            for at_s, message in said:
                link.publish(message)
                yield at_s, message
        finally:
            link.stop()
