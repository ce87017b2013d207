"""The folder of results that a paper needs: tables as CSV, figures, and the methods."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from edge.affect.folder import write_folder
from edge.common.errors import InputError
from edge.export.csv_file import write_csv
from edge.learn import hops
from edge.learn.evaluation import Evaluation, Part
from edge.learn.outcomes import FUSED, SIGNS, Outcome
from edge.learn.page import Page
from edge.learn.paired import MEASURES, own_scores

Record = dict[str, Any]
_METHODS, _PAGE = "methods.md", "evaluation.html"
_LEVELS = {sign: level or "unknown" for level, sign in SIGNS.items()}


def _level(is_high: bool) -> str:
    return "high" if is_high else "low"


def _predictions(found: Sequence[Outcome]) -> Iterator[Record]:
    for outcome in found:
        trial, shown = outcome.trial, Counter(outcome.hops[:, 1].tolist())
        yield {
            **{name: getattr(trial, name) for name in ("person", "task", "start_s", "end_s")},
            "label": _level(outcome.is_high),
            "p_high": outcome.p_high,
            **{f"hops_{name}": shown[sign] if shown else None for sign, name in _LEVELS.items()},
        }


def _people(found: Sequence[Outcome]) -> Iterator[Record]:
    for person, own in hops.by_person(found).items():
        shown = hops.stacked(own)[2]
        yield {
            "person": person,
            "trials": len(own),
            **dict(zip(MEASURES, own_scores(own) or (None, None), strict=True)),
            "hops_answered": float(np.mean(shown != 0)) if len(shown) else None,
            "hop_accuracy": hops.accuracy_of(own),
        }


def _confusion(found: Sequence[Outcome]) -> Iterator[Record]:
    trials = Counter(
        (1 if o.is_high else -1, 0 if o.p_high is None else np.sign(o.p_high - 0.5)) for o in found
    )
    labels, _, shown = hops.stacked(found)
    by_hop = Counter(zip(labels.tolist(), shown.tolist(), strict=True))
    for unit, counts in (("trial", trials), ("hop", by_hop)):
        for label in (1, -1) if counts else ():
            called = {f"called_{name}": counts[label, sign] for sign, name in _LEVELS.items()}
            yield {"unit": unit, "label": _LEVELS[label], **called}


def _coverage(found: Sequence[Outcome]) -> Iterator[Record]:
    for point in hops.against_coverage(found) if found[0].source == FUSED else ():
        yield dict(zip(("surer_than", "hops_answered", "hop_accuracy"), point, strict=True))


def _by_row(
    records: Callable[[Sequence[Outcome]], Iterator[Record]],
) -> Callable[[Part], list[Record]]:
    return lambda part: [
        {"axis": axis, "method": method, "source": source, **record}
        for (axis, method, source), found in part.outcomes.items()
        for record in records(found)
    ]


def _scores(part: Part) -> Iterator[Record]:
    for record in map(asdict, part.scores):
        for name in ("balanced_accuracy_95", "auc_95"):
            record[f"{name}_low"], record[f"{name}_high"] = record.pop(name) or (None, None)
        yield record


_TABLES: dict[str, Callable[[Part], Iterable[Record]]] = {
    "scores.csv": _scores,
    "hops.csv": lambda part: map(asdict, part.hops),
    "predictions.csv": _by_row(_predictions),
    "people.csv": _by_row(_people),
    "confusion.csv": _by_row(_confusion),
    "coverage.csv": _by_row(_coverage),
    "comparisons.csv": lambda part: map(asdict, part.comparisons),
}
_IMPORTANCE = "importance.csv"
_FIGURE = re.compile(r"figure-\d+-(arousal|valence)\.svg")


def check_results(folder: Path) -> None:
    """Before the work. Only earlier results are replaced."""
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder.absolute().parent).close()
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error.strerror}. Choose another --results."
        ) from None
    others = names - {*_TABLES, _IMPORTANCE, _METHODS, _PAGE}
    if not all(map(_FIGURE.fullmatch, others)) or (names and _PAGE not in names):
        raise InputError(f"{folder} holds other files. Give --results a new or empty folder.")


def write_results(folder: Path, evaluation: Evaluation, page: Page, methods: str) -> None:
    tables = {
        name: [{"data": part.name, **its} for part in evaluation.parts for its in records(part)]
        for name, records in _TABLES.items()
    }
    tables[_IMPORTANCE] = [
        {"method": method, **its._asdict()}
        for method, found in evaluation.importances.items()
        for its in found
    ]
    texts = {_METHODS: methods, _PAGE: page.html, **page.figures}
    for name, records in tables.items():
        if records:
            write_csv(file := io.StringIO(), [*records[0]], ([*its.values()] for its in records))
            texts[name] = file.getvalue()
    # Private, as they name the participants.
    write_folder(folder, {name: text.encode() for name, text in texts.items()}, 0o700)
