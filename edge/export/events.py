"""events.csv: each mark with all that came with it, the body's response and its rating."""

from dataclasses import dataclass

from edge.export import evoked
from edge.export.csv_file import Rows, exact, free_columns
from edge.readers.survey import Survey
from edge.sessions.ratings import rated_spans
from edge.wire import requests

SCORES = ("arousal", "valence", "dominance", "scale_min", "scale_max")
_HEADER = (
    *("pseudonym", "onset_s", "duration_s", "label", "value", "condition", "topic"),
    *("timed_by", "arrived_s", "time", *evoked.COLUMNS, *SCORES),
)


@dataclass(frozen=True, slots=True)
class Marked:
    onset_s: float
    arrived_s: float
    mark: requests.Mark
    cells: dict[str, object]
    """By column, what else is known of it."""


def marked(found: Survey) -> list[Marked]:
    """In order of onset."""
    asked = [(r, r.body) for r in found.requests if isinstance(r.body, requests.Mark)]
    asked.sort(key=lambda pair: pair[0].onset_s)
    spans = [(request.onset_s, mark.duration_s or 0.0) for request, mark in asked]
    ratings: dict[float, list[requests.Rating]] = {}
    for span in rated_spans(found.requests):
        ratings.setdefault(span.start_s, []).append(span.given)
    events = []
    for (request, mark), cells in zip(asked, evoked.responses(found, spans), strict=True):
        context = found.context_at(request.onset_s)
        cells |= {"condition": context.condition, "topic": context.topic}
        cells["timed_by"] = "arrival" if request.happened_s is None else "sender"
        given = ratings.get(max(0.0, request.onset_s), [])
        cells |= _scores([rating for rating in given if rating.stimulus in mark.names])
        events.append(Marked(request.onset_s, request.time_s, mark, cells))
    return events


def _scores(ratings: list[requests.Rating]) -> dict[str, float]:
    """Each question may have had a rating of its own. A row has room for one scale: the last."""
    scores: dict[str, float] = {}
    for rating in ratings:
        scale = {"scale_min": rating.scale_min, "scale_max": rating.scale_max}
        if rating.scores:
            scores = (scores if scale.items() <= scores.items() else scale) | rating.scores
    return scores


def events_table(found: Survey) -> Rows:
    events = marked(found)
    free = free_columns((event.mark.fields for event in events), _HEADER)
    rows = (
        event.cells
        | {"pseudonym": found.session.pseudonym, "label": event.mark.label}
        | {"onset_s": round(event.onset_s, 6), "arrived_s": round(event.arrived_s, 6)}
        | {name: exact(getattr(event.mark, name)) for name in ("duration_s", "value", "time")}
        | {free[key]: exact(value) for key, value in event.mark.fields.items()}
        for event in events
    )
    header = [*_HEADER, *free.values()]
    return header, ([row.get(name) for name in header] for row in rows)
