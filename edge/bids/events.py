"""A run's events. They are chosen by kind, so that none gives away what the person said."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from edge.bids.files import write_table
from edge.export import evoked
from edge.export.bdf_file import Annotation
from edge.export.csv_file import exact, field, free_columns
from edge.export.events import SCORES, marked
from edge.export.turns import turns_of
from edge.modalities.base import Column
from edge.readers.grid import Clock
from edge.readers.survey import Survey, marker_of
from edge.wire import requests

_PLAIN = (
    *(requests.SessionStart, requests.Condition, requests.Topic, requests.Override),
    *(requests.TakeBaseline, requests.SpeechStart, requests.SpeechEnd),
)
_LASTING = ("session_start", "condition", "topic", "override", "BAD_break")
_COLUMNS: dict[str, Column | None] = {
    "onset": None,
    "duration": None,
    "trial_type": Column(None, "A mark's label, or the kind of another event."),
    "value": Column(None, "A mark's value, a rating's stimulus, or the new topic or condition."),
    "condition": Column(None, "The agent's condition."),
    "topic": Column(None, "What was being talked about."),
    "timed_by": Column(None, "Whether a mark has its sender's time or that of its arrival."),
    **evoked.COLUMNS,
    **{name: Column(None, f"The person's own rating of {name}.") for name in SCORES[:3]},
    "scale_min": Column(None, "The low end of the rating's scale."),
    "scale_max": Column(None, "The high end of the rating's scale."),
}
_WORDS = {
    "text": Column(None, "What the person said."),
    "response_text": Column(None, "What the agent answered."),
}
_RESERVED = (
    *("sample", "response_time", "stim_file", "HED", "channel"),  # BIDS gives these a meaning,
    *("description", "ch_names", "event_id", "orig_time"),  # and MNE these.
)
_FREE = Column(None, "A field that the experiment sent with its marks or ratings.")

_Event = tuple[float, float, dict[str, object]]
"""Onset, duration and the other cells."""


def write_events(
    path: Path, found: Survey, clock: Clock, gaps: Iterable[Annotation], *, with_words: bool
) -> None:
    """`clock` gives the run's time for the session's, and `gaps` are in the run's."""
    bodies = (r.body for r in found.requests)
    sent = (body.fields for body in bodies if isinstance(body, requests.Mark | requests.Rating))
    free = free_columns(sent, (*_COLUMNS, *_WORDS, *_RESERVED))
    events: list[_Event] = [(g.onset_s, g.duration_s, {"trial_type": g.text}) for g in gaps]
    for time_s, duration_s, cells in _events(found, free):
        onset_s, context = clock(time_s), found.context_at(time_s)
        # MNE drops an event that precedes the samples, as the session's start always does.
        if cells["trial_type"] in _LASTING and "timed_by" not in cells and onset_s < 0:
            onset_s, duration_s = 0.0, max(0.0, onset_s + duration_s)
        cells = {"condition": context.condition, "topic": context.topic} | cells
        events.append((onset_s, duration_s, cells))
    rows = (
        {"onset": round(onset_s, 6), "duration": round(duration_s, 6)} | cells
        for onset_s, duration_s, cells in sorted(events, key=lambda event: event[0])
    )
    columns = _COLUMNS | (_WORDS if with_words else {}) | dict.fromkeys(free.values(), _FREE)
    write_table(path, columns, rows)


def _events(found: Survey, free: dict[str, str]) -> Iterator[_Event]:
    def own(body: requests.Mark | requests.Rating) -> dict[str, object]:
        return {free[key]: exact(value) for key, value in body.fields.items()}

    for request in found.requests:
        if isinstance(body := request.body, _PLAIN):
            verb, _, value = marker_of(request).label.partition("/")
            yield request.time_s, 0.0, {"trial_type": verb, "value": value}
        elif isinstance(body, requests.Rating):
            cells = {score: getattr(body, score) for score in SCORES} | own(body)
            yield request.time_s, 0.0, cells | {"trial_type": "rating", "value": body.stimulus}
    for event in marked(found):
        mark = event.mark
        cells = event.cells | own(mark) | {"trial_type": mark.label, "value": exact(mark.value)}
        yield event.onset_s, mark.duration_s or 0.0, cells
    for turn in turns_of(found):
        if times_s := [time_s for time_s in (turn.start_s, turn.end_s) if time_s is not None]:
            words = {"text": turn.text, "response_text": field(turn.response, "text")}
            yield times_s[0], times_s[-1] - times_s[0], {"trial_type": "turn", **words}
    for start_s, end_s in found.breaks:
        yield start_s, end_s - start_s, {"trial_type": "BAD_break"}
