"""The tidy tables: one row for each thing, one column for each of its properties."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

from edge.common.axes import AXES, STATES
from edge.export.csv_file import exact
from edge.modalities.table import MODALITIES
from edge.report.agreement import CHANCE
from edge.report.findings import Findings
from edge.report.hops import BODY, SOURCES
from edge.report.measures import scale_scores
from edge.report.paired import Comparison
from edge.report.summary import SessionSummary
from edge.report.talks import Span, keyed
from edge.report.topic_check import rated_level

Rows = Iterator[tuple[object, ...]]

_WHOSE = "participant session"
_FAMILY = "kind source points"
_ANSWERS = f"{_WHOSE} form condition topic intended_state points counted"
_RUN = "protocol run attempt"
# A new column goes last, so that a program which counts columns keeps working.
_FIRST_SOURCES = tuple(source for source in SOURCES if source != BODY)


def opened(summary: SessionSummary, form: str) -> str | None:
    return (
        None
        if not summary.opened_at
        else f"{datetime.fromtimestamp(summary.opened_at, UTC):{form}}"
    )


def _sessions(found: Findings) -> Rows:
    for name, s in found.cohort.summaries:
        yield (
            *(name, s.path.name, opened(s, "%Y-%m-%dT%H:%M:%SZ"), round(s.duration_s, 3)),
            *(s.was_closed, " ".join(s.models), s.is_simulated, len(s.turns), len(s.drop_outs)),
            *(s.dropped_events, len(s.overrides), len(s.alerts_s)),
            *(counts.get(signal) for signal in MODALITIES for counts in (s.received, s.lost)),
            *_breaks(s.breaks),
        )


def _breaks(breaks: list[Span]) -> tuple[int, float]:
    return len(breaks), round(sum(end_s - start_s for start_s, end_s in breaks), 3)


def _steps(found: Findings) -> Rows:
    for person in found.cohort.people:
        for a in person.attempts:
            yield (
                *(person.name, a.path.name, a.protocol, a.run, a.id, a.number, a.form, a.condition),
                *(a.topic, None if a.outcome == "never_reached" else round(a.time_s, 6)),
                *(a.outcome, a.stands, a.counts),
            )


def _quality(found: Findings) -> Rows:
    for name, summary in found.cohort.summaries:
        for signal, verdicts in summary.verdicts.items():
            for verdict, count in verdicts.most_common():
                yield name, summary.path.name, signal, verdict, count, count / verdicts.total()


def _talks(found: Findings) -> Rows:
    for name, summary in found.cohort.summaries:
        for talk in summary.talks:
            yield (
                *(name, summary.path.name, talk.condition, talk.topic),
                *(round(talk.start_s, 6), round(talk.end_s, 6), talk.status, talk.windows),
                *(talk.usable_windows[signal] for signal in MODALITIES),
                *(talk.protocol, talk.run, talk.attempt, *_breaks(talk.breaks)),
            )


def _estimates(found: Findings) -> Rows:
    for name, summary in found.cohort.summaries:
        for r in summary.ratings:
            about = (r.talk.condition, r.talk.topic) if r.talk else (None, None)
            yield (
                *(name, summary.path.name, *about, round(r.start_s, 6), round(r.end_s, 6)),
                *(r.counts, r.axis, r.stars, r.windows),
                *(r.estimates[s][0] if s in r.estimates else None for s in (*_FIRST_SOURCES, BODY)),
                r.protocol,
            )


def _agreement(found: Findings) -> Rows:
    for a in found.agreement:
        yield (
            *(a.axis, a.source, a.ratings, a.answered, a.people, a.unknown_share, a.agreement),
            *(a.majority_rate, CHANCE, a.balanced_accuracy),
            *(a.balanced_accuracy_95 or (None, None)),
            a.protocol,
        )


def _questionnaires(found: Findings, *, by_scale: bool) -> Rows:
    for name, summary in found.cohort.summaries:
        for answers in summary.answers:
            b = answers.body
            about = name, summary.path.name, b.form, b.condition, b.topic, b.topic_state, b.points
            items = ((i.id, i.scale, i.reverse, i.value, keyed(i, b.points)) for i in b.items)
            for row in scale_scores(b) if by_scale else items:
                yield *about, answers.counts, *row, answers.protocol, b.run, b.attempt


def _means(found: Findings) -> Rows:
    for compared in found.families:
        *family, protocol = compared.family
        for measure, by_condition in compared.means.items():
            for condition, by_person in by_condition.items():
                for name, mean in by_person.items():
                    yield name, condition, *family, measure, mean, protocol


def _tests(found: Findings) -> Rows:
    for compared in found.families:
        *family, protocol = compared.family
        yield from ((*family, *_test(test), protocol) for test in compared.tests)
    for check in found.topics:
        yield from (("topic_check", "rating", 5, *_test(t), check.protocol) for t in check.tests)


def _test(t: Comparison) -> tuple[object, ...]:
    return (
        *(t.measure, t.first, t.second, t.pairs, t.first_mean, t.second_mean, t.shift),
        *(t.shift_95 or (None, None)),
        *(t.rank_biserial, t.positive_rank_sum, t.p, t.p_holm, t.not_tested),
    )


def _topics(found: Findings) -> Rows:
    for check in found.topics:
        for row in check.rows:
            yield (
                *(row.topic, row.intended, row.rated.total(), *row.mean_stars.values()),
                *(row.rated[state] for state in STATES.values()),
                *(row.share_as_intended, check.protocol),
            )


def _artool(found: Findings) -> Rows:
    """Unrounded, as means of rounded thirds differ, which would break their ties in R."""
    for one in found.observations:
        *family, protocol = one.family
        yield (
            *(one.person, one.condition, one.topic, one.episode.intended),
            *(rated_level(one.episode, axis) for axis in AXES),
            *(*family, one.measure, exact(one.value), protocol),
        )


def _each(form: str, names: Iterable[str]) -> str:
    return " ".join(map(form.format, names))


TABLES: dict[str, tuple[str, Callable[[Findings], Rows]]] = {
    "sessions.csv": (
        f"{_WHOSE} opened duration_s closed models synthetic turns drop_outs dropped_events "
        f"overrides alerts {_each('{0}_samples {0}_lost_samples', MODALITIES)} breaks missed_s",
        _sessions,
    ),
    "steps.csv": (
        f"{_WHOSE} {_RUN} step form condition topic time_s outcome final counted",
        _steps,
    ),
    "quality.csv": (f"{_WHOSE} signal verdict windows share", _quality),
    "talks.csv": (
        f"{_WHOSE} condition topic start_s end_s status windows "
        f"{_each('{}_usable_windows', MODALITIES)} {_RUN} breaks missed_s",
        _talks,
    ),
    "estimates.csv": (
        f"{_WHOSE} condition topic start_s end_s counted axis rating windows "
        f"{_each('{}_p_high', (*_FIRST_SOURCES, BODY))} protocol",
        _estimates,
    ),
    "agreement.csv": (
        "axis source ratings answered participants unknown_share agreement majority_rate chance "
        "balanced_accuracy balanced_accuracy_low balanced_accuracy_high protocol",
        _agreement,
    ),
    "items.csv": (
        f"{_ANSWERS} item scale reverse value keyed_value {_RUN}",
        lambda found: _questionnaires(found, by_scale=False),
    ),
    "scales.csv": (
        f"{_ANSWERS} scale score answered items {_RUN}",
        lambda found: _questionnaires(found, by_scale=True),
    ),
    "means.csv": (f"participant condition {_FAMILY} measure value protocol", _means),
    "tests.csv": (
        f"{_FAMILY} measure first second pairs first_mean second_mean shift shift_low shift_high "
        "rank_biserial positive_rank_sum p p_holm not_tested protocol",
        _tests,
    ),
    "topics.csv": (
        "topic intended_state ratings mean_arousal mean_valence "
        f"{_each('rated_{}', tuple(STATES.values()))} share_as_intended protocol",
        _topics,
    ),
    "artool.csv": (
        "participant condition topic intended_state rated_arousal rated_valence "
        f"{_FAMILY} measure value protocol",
        _artool,
    ),
}
"""By file name: the columns, and the rows."""
