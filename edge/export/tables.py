"""signals.csv, turns.csv and ratings.csv."""

import re
from collections.abc import Sequence
from functools import cache
from typing import IO

import numpy as np

from edge.export.csv_file import Rows, cell, exact, field, free_columns
from edge.export.events import SCORES
from edge.export.turns import Turn
from edge.modalities.table import MODALITIES
from edge.readers.survey import Survey
from edge.sessions.ratings import rated_spans
from edge.wire.requests import TurnTone
from firmware_bridge.stream import Block, Stream

_RESPONSE = {
    "response_id": "id",
    "response_text": "text",
    "state": "state",
    "arousal_level": "why.arousal",
    "valence_level": "why.valence",
    "basis": "why.basis",
    "policy": "why.policy",
    "expression": "expression",
    "synthetic": "model.synthetic",
}


def export_signals(file: IO[str], found: Survey) -> None:
    """A row for each value, at its recorded time. A lost sample has none."""
    file.write("time_s,signal,channel,value,unit\n")
    for event in found.session.events():
        if isinstance(event, Block):
            stream, rows = event.stream, event.values.tolist()
            times_s = event.start_s - found.origin_s + np.arange(len(rows)) / stream.rate_hz
            form = _sample_form(stream)
            for time_s, row in zip(times_s.tolist(), rows, strict=True):
                file.write(f"{time_s:.6f}".join(form) % tuple(row))


@cache
def _sample_form(stream: Stream) -> list[str]:
    """A sample's rows as a template, split where its time goes. The csv module is far slower."""
    form = [""]
    its = MODALITIES.get(stream.signal)
    for n, channel in enumerate(stream.channels):
        unit = _plain(stream.unit or its.unit) if its and (its.has_sites or n == 0) else ""
        form.append(f",{stream.signal},{_plain(channel)},%.10g,{unit}\n")
    return form


def _plain(text: str) -> object:
    return cell(re.sub(r'[,"%\s]', "_", text))


def turns_table(found: Survey, turns: Sequence[Turn]) -> Rows:
    header = ["pseudonym", "turn_id", "start_s", "end_s", "condition", "topic", "text", *_RESPONSE]
    header += (f"tone_{name}" for name in TurnTone.model_fields)
    rows = (
        [
            *(found.session.pseudonym, turn.id, _rounded(turn.start_s), _rounded(turn.end_s)),
            *(turn.condition, turn.topic, turn.text),
            *(field(turn.response, path) for path in _RESPONSE.values()),
            *(getattr(turn.tone, name, None) for name in TurnTone.model_fields),
        ]
        for turn in turns
    )
    return header, rows


def ratings_table(found: Survey) -> Rows:
    header = ["pseudonym", "time_s", "start_s", "end_s", "condition", "topic", *SCORES, "stimulus"]
    spans = list(rated_spans(found.requests))
    free = free_columns((span.given.fields for span in spans), header)
    rows = (
        [
            found.session.pseudonym,
            *map(_rounded, (span.time_s, span.start_s, span.end_s)),
            *(found.context_at((span.start_s + span.end_s) / 2).condition, span.topic),
            *(getattr(span.given, name) for name in (*SCORES, "stimulus")),
            *(exact(span.given.fields.get(key)) for key in free),
        ]
        for span in spans
    )
    return [*header, *free.values()], rows


def _rounded(time_s: float | None) -> float | None:
    return None if time_s is None else round(time_s, 6)
