"""windows.csv: for each hop, the estimate that was published and the features behind it."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, cast

from edge.affect import manifest
from edge.affect.bundle import Bundle, bundle_from_files, parse_manifest
from edge.common.axes import AXES
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.engine import compose
from edge.engine.core import Engine, Hop
from edge.engine.events import Event, Resumed
from edge.export.csv_file import field, write_csv
from edge.modalities.extract import FEATURES
from edge.sessions.reader import Session, with_bundles
from edge.wire import messages
from edge.wire.messages import Message
from firmware_bridge.stream import SIGNALS

log = logging.getLogger(__name__)

_AXES = {f"{a}_{part}": f"{a}.{part}" for a in AXES for part in ("level", "p_high", "reason")}
_WORDS = {
    **{f"words_{axis}_p_high": f"modalities.words.{axis}" for axis in AXES},
    **{f"words_{part}": f"modalities.words.{part}" for part in ("usable", "reason", "age_s")},
}
_PUBLISHED = {
    **_AXES,
    "state": "state",
    "baseline": "baseline",
    **{f"{s}_{axis}_p_high": f"modalities.{s}.{axis}" for s in SIGNALS for axis in AXES},
    "model": "model.id",
    "synthetic": "model.synthetic",
}
_HEADER = [
    *("pseudonym", "start_s", "end_s", "condition", "topic"),
    *_PUBLISHED,
    *(f"{signal}_{part}" for signal in SIGNALS for part in ("usable", "reason")),
    *(name for signal in SIGNALS for name in FEATURES[signal]),
    *_WORDS,
    *(f"body_{name}" for name in _AXES),
    "break_s",
]


@dataclass(frozen=True, slots=True)
class Window:
    hop: Hop
    """Computed again."""
    session: messages.Session | None
    published: dict[str, Any] | None
    """The hop's affect message, unless it was dropped."""
    break_s: float = 0.0
    """How long the daemon was away since the hop before."""

    @property
    def body(self) -> dict[str, Any] | None:
        """The estimate without the words. Sessions of format 1 did not publish it."""
        if self.published is None:
            return None
        return cast(dict[str, Any], self.published.get("body") or compose.body(self.hop.estimate))


def export_windows(file: IO[str], session: Session) -> None:
    write_csv(file, _HEADER, _rows(session))


def windows_of(session: Session, events: Iterable[Event]) -> Iterator[Window]:
    """Every hop of the session's `events`. Those before its first sample end at 0."""
    load = partial(_bundle, session)
    config = Config.model_validate(session.settings)
    engine = Engine(config, load(session.bundle_files), session.repertoire)
    estimates = _estimates(session)
    published_s, published = -math.inf, None
    state, break_s = None, 0.0
    for event in with_bundles(events, load):
        break_s += event.break_s if isinstance(event, Resumed) else 0.0
        for output in engine.feed(event):
            if isinstance(output, Message) and output.topic == "session":
                state = output.body
            if not isinstance(output, Hop):
                continue
            while published_s < output.end_s:
                published_s, published = next(estimates, (math.inf, None))
            if published_s == output.end_s:
                yield Window(output, state, published, break_s)
                published_s = -math.inf
            else:
                yield Window(output, state, None, break_s)
            break_s = 0.0


def _rows(session: Session) -> Iterator[list[object]]:
    length_s = Config.model_validate(session.settings).window.length_s
    for window in windows_of(session, session.events()):
        if end_s := window.hop.end_s:
            yield [
                session.pseudonym,
                max(0.0, round(end_s - length_s, 6)),
                end_s,
                field(window.session, "condition"),
                field(window.session, "topic"),
                *(field(window.published, path) for path in _PUBLISHED.values()),
                *_measured(window.hop),
                *(field(window.published, path) for path in _WORDS.values()),
                *(field(window.body, path) for path in _AXES.values()),
                round(window.break_s, 3),
            ]


def _measured(hop: Hop) -> Iterator[object]:
    for signal in SIGNALS:
        yield from (hop.readings[signal].fault is None, hop.readings[signal].fault)
    for signal in SIGNALS:
        values = hop.estimate.features.get(signal)
        yield from [None] * len(FEATURES[signal]) if values is None else values.tolist()


def _estimates(session: Session) -> Iterator[tuple[float, dict[str, Any] | None]]:
    for topic, payload in session.messages():
        if topic == "affect" and isinstance(end_s := field(payload, "end_s"), float):
            yield end_s, payload


def _bundle(session: Session, files: Mapping[str, bytes]) -> Bundle:
    """Forests that are refused must not keep the signals from their owner."""
    where = f"in {session.path}"
    stored = parse_manifest(files.get(manifest.FILE_NAME, b""), where)
    try:
        return bundle_from_files(files, where)
    except InputError as error:
        log.warning("%s Its forests are left out.", error)
        return Bundle(stored.id, stored.recipe)
