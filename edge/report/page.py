"""The findings as one HTML file, which needs no network and no script."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from itertools import groupby
from typing import IO

from edge.common.axes import STATES
from edge.common.pages import rendered
from edge.modalities.table import MODALITIES
from edge.report import cautions, csv_tables, paired
from edge.report.attempts import Person, StepAttempt
from edge.report.condition_plot import panels
from edge.report.findings import Findings
from edge.report.hops import USABLE
from edge.report.measures import Family
from edge.report.timeline_plot import timeline

_NOTHING = "–"
_PUBLISHED = {
    "arousal": {"eeg": 0.648, "ppg": 0.654, "eda": 0.582, "body": 0.691, "fused": 0.691},
    "valence": {"eeg": 0.571, "ppg": 0.581, "eda": 0.527, "body": 0.573, "fused": 0.573},
}
"""The agreement that Saffaryazdi et al. report for their 23 people."""


def write_page(found: Findings, file: IO[str]) -> None:
    names_protocols = len(found.cohort.protocols) > 1
    filters: dict[str, Callable[..., object]] = {
        "percent": _percent,
        "number": _number,
        "p_value": _p_value,
        "clock": _clock,
        "title_of": partial(_title, names_protocols=names_protocols),
        "protocol_name": cautions.protocol_name,
        "runs": _runs,
        "step_names": _step_names,
        "counted": cautions.counted,
        "opened": csv_tables.opened,
        "directions": _directions,
        "can_differ": paired.can_differ,
        "timeline": timeline,
        "panels": panels,
    }
    cohort = found.cohort
    parts = rendered(
        __package__,
        filters,
        found=found,
        summaries=cohort.summaries,
        alarms=list(cautions.alarms(cohort)),
        cautions=list(cautions.cautions(cohort)),
        firsts=cautions.first_conditions(cohort.people),
        reversed_items={
            (answers.protocol, answers.body.form, item.id)
            for person in cohort.people
            for answers in person.answers
            for item in answers.body.items
            if item.reverse
        },
        names_protocols=names_protocols,
        published=_PUBLISHED,
        signals=MODALITIES,
        states=list(STATES.values()),
        usable=USABLE,
        version=version("affectd"),
    )
    file.writelines(parts)


def _percent(share: float | None, decimals: int = 0) -> str:
    if share is None:
        return _NOTHING
    # Rounding must not turn a small loss into none.
    least = 10.0**-decimals
    if 0 < 100 * share < least:
        return f"<{least:g}%"
    return f">{100 - least:g}%" if 100 - least < 100 * share < 100 else f"{share:.{decimals}%}"


def _number(value: float | None, form: str = "") -> str:
    """By default, to three figures, or whole."""
    if value is None:
        return _NOTHING
    form = form or ("#.3g" if 0 < abs(value) < 99.95 else ".0f")
    return format(value, f"z{form}").replace("-", "−")


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else "0.049" if 0.049 < p < paired.ALPHA else f"{p:.3f}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _directions(tests: list[paired.Comparison]) -> dict[tuple[str, str], list[str]]:
    """The measures that differ, by the higher condition and the lower."""
    found = defaultdict(list)
    for test in tests:
        if test.differs:
            pair = test.first, test.second
            found[pair if (test.rank_biserial or 0) > 0 else pair[::-1]].append(test.measure)
    return found


def _title(family: Family, *, names_protocols: bool) -> str:
    title = f"{family.kind.capitalize()}s of {family.source}, from 1 to {family.points}"
    title = f"{family.source.upper()} features" if family.kind == "feature" else title
    return f"{title} ({cautions.protocol_name(family.protocol)})" if names_protocols else title


def _runs(person: Person) -> list[list[StepAttempt]]:
    return [list(run) for _, run in groupby(person.attempts, lambda a: (a.protocol, a.run))]


def _step_names(attempts: Iterable[StepAttempt]) -> list[str]:
    """A talk stands for its questions too."""
    names: dict[tuple[str | None, str | None], str] = {}
    for a in attempts:
        name = " of ".join(filter(None, (a.form, a.topic)))
        names.setdefault((a.condition, a.topic), f"{name} ({a.condition})" if name else "a step")
    return list(names.values())
