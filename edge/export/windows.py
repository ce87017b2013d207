"""windows.csv: for each hop, the estimate that was published and the features behind it."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edge.affect import manifest
from edge.affect.bundle import Bundle, bundle_from_files, parse_manifest
from edge.affect.fuser import Fuser
from edge.affect.recipe import Recipe
from edge.common.axes import AXES
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.engine import compose
from edge.engine.events import Event, Request, Resumed
from edge.engine.jobs import JobDone
from edge.engine.opinions import opinions_of
from edge.engine.sensing import Hop, Sensing
from edge.export.csv_file import Rows, field
from edge.modalities.table import MODALITIES
from edge.readers.playback import play
from edge.sessions.reader import Session
from edge.wire import messages, requests
from firmware_bridge.stream import Track

log = logging.getLogger(__name__)

_AXES = {f"{a}_{part}": f"{a}.{part}" for a in AXES for part in ("level", "p_high", "reason")}
_WORDS = {
    **{f"words_{axis}_p_high": f"modalities.words.{axis}" for axis in AXES},
    **{f"words_{part}": f"modalities.words.{part}" for part in ("usable", "reason", "age_s")},
}
_VOICE = {
    "voice_arousal_p_high": "modalities.voice.arousal",
    **{f"voice_{part}": f"modalities.voice.{part}" for part in ("usable", "reason", "age_s")},
}
_PUBLISHED = {
    **_AXES,
    "state": "state",
    "baseline": "baseline",
    **{f"{s}_{axis}_p_high": f"modalities.{s}.{axis}" for s in MODALITIES for axis in AXES},
    "model": "model.id",
    "synthetic": "model.synthetic",
}
_HEADER = [
    *("pseudonym", "start_s", "end_s", "condition", "topic"),
    *_PUBLISHED,
    *(f"{signal}_{part}" for signal in MODALITIES for part in ("usable", "reason")),
    *(name for signal in MODALITIES for name in MODALITIES[signal].features),
    *_WORDS,
    *(f"body_{name}" for name in _AXES),
    "break_s",
    *_VOICE,
]
FEATURES_HEADER = [
    "end_s",
    *(f"{signal}_usable" for signal in MODALITIES),
    *(name for signal in MODALITIES for name in MODALITIES[signal].features),
    *(f"{signal}_reason" for signal in MODALITIES),
]


@dataclass(frozen=True, slots=True)
class Window:
    hop: Hop
    """Computed again."""
    session: dict[str, Any] | None
    """The session message that was in force."""
    published: dict[str, Any] | None
    """The hop's affect message, unless it was dropped."""
    body: Mapping[str, Any] | None
    """The estimate without the words."""
    break_s: float
    """How long the daemon was away since the hop before."""


def windows_table(session: Session) -> Rows:
    return _HEADER, _rows(session)


def features_table(tracks: Sequence[Track], config: Config, recipe: Recipe) -> Rows:
    """Of recordings, for each whole window."""
    hops = Sensing(config, recipe).hops(play(tracks))
    whole = (hop for hop in hops if hop.end_s >= config.window.length_s)
    if not (first := next(whole, None)):
        log.warning("The recording is shorter than a window of %g s.", config.window.length_s)
    return FEATURES_HEADER, map(_features_row, itertools.chain([first] if first else [], whole))


def _features_row(hop: Hop) -> list[object]:
    faults = [hop.readings[signal].fault for signal in MODALITIES]
    return [hop.end_s, *(not fault for fault in faults), *feature_cells(hop), *faults]


def windows_of(session: Session, events: Iterable[Event]) -> Iterator[Window]:
    """Every hop of the session's `events`. Those before its first sample end at 0."""
    config, first = Config.model_validate(session.settings), _recipe(session, session.bundle_files)
    sensing = Sensing(config, first)
    unpublished = _BodyEstimator(session, config) if session.format_version == 1 else None
    estimates = _estimates(session)
    published_s, break_s = -math.inf, 0.0
    state = published = None
    for event in events:
        if isinstance(event, Resumed):
            sensing, break_s = Sensing(config, first), break_s + event.break_s
        if changed := _files_after(event, session):
            sensing.use(_recipe(session, changed))
            if unpublished:
                unpublished.use(changed)
        for hop in sensing.feed(event):
            body = unpublished.estimate(hop) if unpublished else None
            while published_s < hop.end_s:
                published_s, state, published = next(estimates, (math.inf, state, None))
            if published and published_s == hop.end_s:
                yield Window(hop, state, published, body or published.get("body"), break_s)
                published_s = -math.inf
            else:
                yield Window(hop, state, None, None, break_s)
            break_s = 0.0


def _files_after(event: Event, session: Session) -> Mapping[str, bytes] | None:
    """Those of the bundle that this event changes to, if it does."""
    match event:
        case JobDone(files=files) | Resumed(changes=(*_, JobDone(files=files))):
            return files
        case Request(body=requests.ModelLoad(name=None)):
            return session.bundle_files
    return None


class _BodyEstimator:
    """Sessions of format 1 did not publish the body's own estimate, so it is made again."""

    def __init__(self, session: Session, config: Config) -> None:
        self._where, self._fuser = f"in {session.path}", Fuser(config.profile, config.window.hop_s)
        self._bundle: Bundle | None = None
        self.use(session.bundle_files)

    def use(self, files: Mapping[str, bytes]) -> None:
        before, self._bundle = self._bundle, None
        try:
            self._bundle = bundle = bundle_from_files(files, self._where)
        except InputError as error:  # That must not keep the signals from their owner.
            log.warning("%s The body's own estimate is left out.", error)
            return
        if before is None or before.recipe != bundle.recipe:
            self._fuser.begin_afresh(bundle.recipe.pace)

    def estimate(self, hop: Hop) -> messages.BodyEstimate | None:
        if self._bundle is None:
            return None
        opinions = opinions_of(self._bundle, hop)
        self._fuser.fuse_hop(hop.time_s, opinions.evidence, opinions.doubts)
        return compose.body(self._fuser)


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
                *(field(window.published, path) for path in _VOICE.values()),
            ]


def _measured(hop: Hop) -> Iterator[object]:
    for reading in hop.readings.values():
        yield from (reading.fault is None, reading.fault)
    yield from feature_cells(hop)


def feature_cells(hop: Hop) -> Iterator[float | None]:
    for signal, modality in MODALITIES.items():
        values = hop.features.get(signal)
        yield from [None] * len(modality.features) if values is None else values.tolist()


def _estimates(session: Session) -> Iterator[tuple[float, dict[str, Any] | None, dict[str, Any]]]:
    state = None
    for topic, payload in session.messages():
        if topic == "session":
            state = payload
        elif topic == "affect" and isinstance(end_s := field(payload, "end_s"), float):
            yield end_s, state, payload


def _recipe(session: Session, files: Mapping[str, bytes]) -> Recipe:
    return parse_manifest(files.get(manifest.FILE_NAME, b""), f"in {session.path}").recipe
