"""One session file, boiled down in one pass to what a report needs. No sample is kept."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.common.axes import AXES, Axis
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.export.csv_file import field
from edge.export.turns import Turn, turns_of
from edge.export.windows import windows_of
from edge.learn.outcomes import FUSED
from edge.readers.source import is_session
from edge.readers.survey import Survey
from edge.report.hops import WORDS, Hops, known_mean, share_at
from edge.report.talks import (
    Answers,
    Estimates,
    Rated,
    Span,
    Stretch,
    TopicAttempt,
    conditions_of,
    overrides_of,
    ratings_of,
    talks_of,
)
from edge.sessions.reader import Session
from edge.wire import requests
from firmware_bridge.stream import Device, Floats, Signal

_LAST_DATE = 2**33


@dataclass(frozen=True, slots=True, eq=False)
class SessionSummary:
    """Times are seconds from the first sample, as in an export, or else from the opening."""

    path: Path
    pseudonym: str | None
    identity: tuple[str, ...]
    """The same for copies of a session, even one made while it was being written."""
    opened_at: float | None
    """Unix seconds."""
    opened_s: float
    closed_s: float
    was_closed: bool
    window_s: float
    hop_s: float
    models: dict[str, bool]
    """Whether each bundle was trained on simulated data."""

    verdicts: dict[Signal, Counter[str]]
    """This and the next two have only the signals that streamed."""
    received: dict[Signal, int]
    lost: dict[Signal, int]
    drop_outs: list[tuple[Device, float]]
    dropped_events: int
    breaks: list[Span]
    """From the daemon's last sign of life until it resumed the session."""
    overrides: list[Stretch]
    alerts_s: list[float]

    conditions: list[Stretch]
    talks: list[TopicAttempt]
    turns: list[tuple[float, float]]
    marks: list[tuple[float, str]]
    steps: list[tuple[float, requests.Step]]
    ratings: list[Rated]
    answers: list[Answers]

    ends_s: Floats
    """Of the windows, which the next two describe."""
    p_high: dict[Axis, Floats]
    is_usable: dict[Signal, NDArray[np.bool_]]

    @property
    def duration_s(self) -> float:
        return self.closed_s - self.opened_s

    @property
    def is_simulated(self) -> bool:
        return any(self.models.values())


def summarise(path: Path) -> SessionSummary | None:
    """None if no device streamed and nothing was asked."""
    if not is_session(path):
        raise InputError(f"{path} is not a session. Name the .sqlite files in recording.dir.")
    session = Session(path)
    found = Survey(session)
    window = Config.model_validate(session.settings).window
    hops = Hops(windows_of(session, found.watch(session.events())), window.length_s)
    asked, origin_s = found.requests, found.origin_s
    is_idle = all(isinstance(r.body, requests.SessionStart | requests.SessionEnd) for r in asked)
    if found.opened_s is None or (is_idle and not found.streams):
        return None

    opened_s, closed_s = found.opened_s - origin_s, found.closed_s - origin_s
    hops.ends_s = hops.ends_s - origin_s
    talks = talks_of(found, closed_s)
    ratings = list(ratings_of(asked, talks))
    taken = turns_of(found)
    _measure(hops, talks, ratings, taken)

    turns = {
        str(turn.id): (min(times_s), max(times_s))
        for turn in taken
        if (times_s := [s for s in (turn.start_s, turn.end_s) if s is not None])
    }
    first = next((payload for _, payload in session.messages()), None)
    opened_at = field(first, "time")
    return SessionSummary(
        path=path,
        pseudonym=None if session.pseudonym is None else str(session.pseudonym),
        identity=tuple(
            map(repr, (session.pseudonym, found.opened_s, opened_at, field(first, "boot_id")))
        ),
        opened_at=opened_at
        if isinstance(opened_at, float) and 0 < opened_at < _LAST_DATE
        else None,
        opened_s=opened_s,
        closed_s=closed_s,
        was_closed=session.was_closed,
        window_s=window.length_s,
        hop_s=window.hop_s,
        models=hops.models,
        verdicts={signal: hops.verdicts[signal] for signal in found.streams},
        received={signal: found.tallies[signal].received for signal in found.streams},
        lost={signal: found.tallies[signal].lost for signal in found.streams},
        drop_outs=[(device, time_s - origin_s) for device, time_s in found.drop_outs],
        dropped_events=found.dropped_events,
        breaks=found.breaks,
        overrides=overrides_of(found, closed_s),
        alerts_s=[
            turns.get(str(field(payload, "turn_id")), (closed_s, closed_s))[1]
            for topic, payload in session.messages()
            if topic == "alert"
        ],
        conditions=conditions_of(found, opened_s, closed_s),
        talks=talks,
        turns=list(turns.values()),
        marks=[(r.onset_s, r.body.label) for r in asked if isinstance(r.body, requests.Mark)],
        steps=[(r.time_s, r.body) for r in asked if isinstance(r.body, requests.Step)],
        ratings=ratings,
        answers=[
            Answers(r.time_s, r.body, r.body.protocol)
            for r in asked
            if isinstance(r.body, requests.Questionnaire)
        ],
        ends_s=hops.ends_s,
        p_high={axis: hops.p_high[axis, FUSED] for axis in AXES},
        is_usable={s: np.isfinite(hops.features[s][:, 0]) for s in found.streams},
    )


def _measure(
    hops: Hops, talks: list[TopicAttempt], ratings: list[Rated], turns: list[Turn]
) -> None:
    for talk in talks:
        inside = hops.within(talk.start_s, talk.end_s)
        talk.windows = inside.stop - inside.start
        for signal, rows in hops.features.items():
            talk.usable_windows[signal] = int(np.isfinite(rows[inside, 0]).sum())
            talk.features[signal] = known_mean(rows[inside])
        talk.estimates = {axis: _estimates(hops, turns, axis, talk) for axis in AXES}
    for rated in ratings:
        inside = hops.within(rated.start_s, rated.end_s)
        rated.windows = inside.stop - inside.start
        rated.estimates = _estimates(hops, turns, rated.axis, rated)


def _estimates(hops: Hops, turns: list[Turn], axis: Axis, span: TopicAttempt | Rated) -> Estimates:
    inside = hops.within(span.start_s, span.end_s)
    estimates = {
        source: p_high[inside] for (its, source), p_high in hops.p_high.items() if its == axis
    }
    # Their vote in the windows would linger into the next topic, and can miss a turn.
    estimates[WORDS] = np.array(
        [
            share_at(turn.response, f"why.words.{axis}.p_high")
            for turn in turns
            if turn.end_s is not None and span.start_s < turn.end_s <= span.end_s
        ]
    )
    return {
        source: (float(known.mean()), len(known) / len(p_high))
        for source, p_high in estimates.items()
        if len(known := p_high[np.isfinite(p_high)])
    }
