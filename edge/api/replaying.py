"""An engine with the events to feed it, from recordings or from a session."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from edge.affect.bundle import Bundle, bundle_from_files, load_bundle, locate
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.daemon.llm import LanguageModel
from edge.dialog.faces import read_faces
from edge.dialog.repertoire import Repertoire, load_bank, load_script
from edge.engine.core import Engine
from edge.engine.events import Event, MicrophoneReport, RecorderState, Request, time_of
from edge.engine.jobs import Reword
from edge.engine.reading_words import reader_for, with_meaning
from edge.modalities.words.reader import Reader
from edge.readers.playback import play
from edge.sessions.reader import Session, with_bundles
from edge.wire.messages import Message
from firmware_bridge.stream import DeviceState, Track

log = logging.getLogger(__name__)


class Replay(NamedTuple):
    engine: Engine
    events: Iterable[Event]
    llm: LanguageModel | None


def of_tracks(
    tracks: Sequence[Track], script: Sequence[Request], config: Config, model: str | None
) -> Replay:
    bundle = load_bundle(locate(model or config.model.path))
    bundle.check_fit(config.window.length_s, [track.stream.signal for track in tracks])
    engine = Engine(config, bundle, config.repertoire())
    if not script:
        return Replay(engine, play(tracks), None)
    reader = reader_for(config.words, engine.repertoire.bank, engine.repertoire.script)
    events = _read_anew(play(tracks, script), reader, engine)
    return Replay(engine, events, LanguageModel(config.llm, reader))


def _read_with(repertoire: Repertoire) -> object:
    """As much of it as the reading of a turn depends on."""
    return repertoire.bank, repertoire.script.meanings, repertoire.script.is_english


def _read_anew(events: Iterable[Event], reader: Reader, engine: Engine) -> Iterator[Event]:
    """Each is read only when the engine has been fed those before it."""
    for event in events:
        if isinstance(event, Request):
            event = with_meaning(event, reader, engine.dialog.context)
        yield event


def of_session(path: Path, config_path: Path | None, model: str | None) -> Replay:
    """With no language model: a session has its own wordings, and may name a stranger's address."""
    session = Session(path)
    if not session.was_closed:
        log.info("%s was not closed: it is still being written, or was cut off.", session.path)
    # The recorded wordings answer what was felt then, which another bundle would change.
    llm = {"url": None} if model else session.settings.get("llm", {})
    config = load_config(config_path, defaults=session.settings, llm=llm)

    def as_recorded(files: Mapping[str, bytes]) -> Bundle:
        return bundle_from_files(files, f"in {session.path}")

    bundle = load_bundle(locate(model)) if model else as_recorded(session.bundle_files)
    bundle.check_fit(config.window.length_s, config.signals)
    bank, script, own = config.empathy.bank, config.dialog.script, session.repertoire
    repertoire = Repertoire(
        load_bank(bank) if bank else own.bank,
        load_script(script) if script else own.script,
        {**own.faces, **read_faces(faces)} if (faces := config.empathy.faces) else own.faces,
    )
    # Another bundle serves from start to end, whatever the session changed to on the way.
    events = session.events() if model else with_bundles(session.events(), as_recorded)
    engine = Engine(config, bundle, repertoire)
    is_set = "words" in config.model_fields_set
    if _read_with(repertoire) != _read_with(own) or (
        is_set and config.words.model_dump(mode="json") != session.words
    ):
        events = _read_anew(
            events, reader_for(config.words, repertoire.bank, repertoire.script), engine
        )
    elif model or repertoire != own or not session.ran_with(config):
        events = (replace(e, recorded=None) if isinstance(e, Request) else e for e in events)
    return Replay(engine, events, None)


def messages_of(replay: Replay) -> Iterator[tuple[float, Message]]:
    """Each message with its time from the start."""
    engine, events, llm = replay
    for at_s, event in timed(events):
        outputs = engine.feed(event)
        for output in outputs:
            if isinstance(output, Message):
                yield at_s, output
            elif llm and isinstance(output, Reword):
                outputs += engine.feed(llm.reword(output))


def timed(events: Iterable[Event]) -> Iterator[tuple[float, Event]]:
    start_s, at_s = None, 0.0
    for event in events:
        if not isinstance(
            event, DeviceState | RecorderState | MicrophoneReport
        ):  # These may be older.
            start_s = time_of(event) if start_s is None else start_s
            at_s = max(at_s, time_of(event) - start_s)
        yield at_s, event
