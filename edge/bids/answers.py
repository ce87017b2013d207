"""Questionnaires: every answer with its run, and those that count with a row for each person."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge.bids.files import write_table
from edge.bids.labels import labels_for
from edge.export.csv_file import free_columns
from edge.modalities.base import Column
from edge.report.talks import Answers
from edge.wire.requests import Item

_COLUMNS = {
    "protocol": Column(None, "The study's protocol."),
    "form": Column(None, "The questionnaire."),
    "condition": Column(None, "The condition that the answer is about."),
    "topic": Column(None, "The topic that the answer is about."),
    "item": Column(None, "The question's ID."),
    "answer": Column(None, "As it was given, from 1 to points."),
    "points": Column(None, "The highest possible answer."),
    "scale": Column(None, "The scale that the item belongs to."),
    "reverse": Column(None, "Whether a high answer counts against that scale."),
    "counted": Column(None, "False for an answer that was set aside, as when a step was repeated."),
}


def write_answers(path: Path, given: Sequence[Answers]) -> None:
    rows = (
        {"protocol": its.protocol, "counted": its.counts, "item": item.id, "answer": item.value}
        | {name: getattr(its.body, name) for name in ("form", "condition", "topic", "points")}
        | {"scale": item.scale, "reverse": item.reverse}
        for its in given
        for item in its.body.items
    )
    write_table(path, _COLUMNS, rows)


def write_phenotype(folder: Path, given: Mapping[str, Sequence[Answers]]) -> None:
    """`given` is by participant_id, which BIDS allows on only one row of each table."""
    counted = [(who, its) for who, some in given.items() for its in some if its.counts]
    has_several = len({its.protocol for _, its in counted}) > 1
    forms: dict[str, list[tuple[str, Answers]]] = defaultdict(list)
    for who, its in counted:
        forms[f"{its.protocol or ''} " * has_several + its.body.form].append((who, its))
    for form, label in labels_for(forms).items():
        _write_form(folder / f"{label}.tsv", forms[form])


def _write_form(path: Path, answered: Sequence[tuple[str, Answers]]) -> None:
    columns: dict[str, Column] = {}
    people: dict[str, dict[str, object]] = defaultdict(dict)
    for who, its in answered:
        for item in its.body.items:
            key = ".".join(filter(None, (its.body.condition, its.body.topic, item.id)))
            columns[key], people[who][key] = _about(item, its.body.points), item.value
    names = free_columns([dict(sorted(columns.items()))], ())
    rows = (
        {"participant_id": who} | {names[key]: value for key, value in values.items()}
        for who, values in people.items()
    )
    write_table(path, {"participant_id": None} | {names[key]: columns[key] for key in names}, rows)


def _about(item: Item, points: int) -> Column:
    scale = f" It belongs to the scale {item.scale}." if item.scale else ""
    reverse = " A high answer counts against that scale." if item.reverse else ""
    return Column(None, f"The item {item.id} as it was given, from 1 to {points}.{scale}{reverse}")
