"""What a reader should know before trusting the tables, and should not have to work out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from edge.report.attempts import Person
from edge.report.people import Cohort

_MOST_NAMED = 8
_LOPSIDED = 0.75


def alarms(cohort: Cohort) -> Iterator[str]:
    """What must not be missed."""
    summaries = cohort.summaries
    if simulated := sum(summary.is_simulated for _, summary in summaries):
        yield (
            f"Simulated bundle in {simulated} of {counted(len(summaries), 'session')}: it was "
            "trained on simulated data, so its estimates, and their agreement with ratings, say "
            "nothing about a person."
        )
    if alerted := [name for name, summary in summaries if summary.alerts_s]:
        yield f"An alert was raised for {listed(alerted)}. See that it was followed up."
    for path, problem in cohort.unreadable.items():
        yield f"Left out: {problem.replace(str(path), path.name)}"


def cautions(cohort: Cohort) -> Iterator[str]:
    summaries = cohort.summaries
    attempts = [(person.name, a) for person in cohort.people for a in person.attempts]
    standing = [(name, a.outcome) for name, a in attempts if a.stands]
    ended = [name for name, outcome in standing if outcome == "ended"]
    for names, text in (
        (ended, "Ended early"),
        (
            [n for n, o in standing if o in ("interrupted", "never_reached") and n not in ended],
            "Did not reach the end of the protocol",
        ),
        ([name for name, outcome in standing if outcome == "skipped"], "Steps were skipped"),
        (
            [name for name, attempt in attempts if not attempt.is_in_last_run],
            "Began a protocol again, so only the last run counts",
        ),
        (
            [n for n, s in summaries if any(a.protocol != a.body.protocol for a in s.answers)],
            "Answers that name no protocol count with the one whose topics and items they have",
        ),
        ([n for n, s in summaries if s.breaks], "The daemon restarted, which left a break"),
        ([n for n, s in summaries if any(t.breaks for t in s.talks)], "A break cut a talk"),
        ([n for n, s in summaries if not s.was_closed], "Not closed, so cut off or still running"),
        ([n for n, s in summaries if s.dropped_events], "The recorder dropped events"),
        (
            [n for n, s in summaries if s.overrides],
            "An override set the face and replies for a time",
        ),
        (
            [person.name for person in cohort.people if len(person.summaries) > 1],
            "Merged from several sessions",
        ),
        (
            [n for n, s in summaries if {t.status for t in s.talks} & {"unfinished", "repeated"}],
            "Unfinished or repeated talks are left out",
        ),
        (_short_of_talks(cohort.people), "Fewer topics in one condition than in another"),
        (
            [
                n
                for n, s in summaries
                if s.received and any(not t.windows for t in s.talks if t.counts)
            ],
            "A talk was shorter than a window, so it has no features or estimate",
        ),
        (_alike(cohort.people), "Counted apart, though they differ only in letter case"),
        ([path.name for path in cohort.empty], "Left out as empty"),
        ([path.name for path in cohort.between], "Left out as time between sessions"),
        ([path.name for path in cohort.copies], "Left out as a copy of another"),
    ):
        if names:
            yield f"{text}: {listed(names)}."
    if len(protocols := cohort.protocols) > 1:
        yield f"Each protocol is reported apart: {listed(sorted(map(protocol_name, protocols)))}."
    if len(models := {model for _, summary in summaries for model in summary.models}) > 1:
        yield f"The estimates come from different bundles: {listed(sorted(models))}."
    if len({summary.window_s for _, summary in summaries}) > 1:
        yield "The sessions have windows of different lengths, on which some features depend."
    firsts = first_conditions(cohort.people)
    for condition, count in firsts.most_common(1):
        if count > max(1, _LOPSIDED * firsts.total()):
            yield (
                f"The {condition} condition came first for {count} of {firsts.total()} "
                "participants. Practice, tiredness or a sensor's drift could pass for its effect."
            )


def first_conditions(people: Iterable[Person]) -> Counter[str]:
    """Of those who had more than one in a protocol."""
    orders = (
        [talk.condition for talk in person.talks if talk.counts and talk.protocol == protocol]
        or [answers.body.condition for answers in person.answers if answers.protocol == protocol]
        for person in people
        for protocol in dict.fromkeys(
            [*(talk.protocol for talk in person.talks), *(a.protocol for a in person.answers)]
        )
    )
    return Counter(order[0] for order in orders if len(set(order)) > 1)


def protocol_name(protocol: str | None) -> str:
    return protocol or "no named protocol"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - _MOST_NAMED} more" * (len(unique) > _MOST_NAMED)
    return ", ".join(unique[:_MOST_NAMED]) + more


def _short_of_talks(people: list[Person]) -> list[str]:
    talks: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    conditions: dict[str | None, set[str]] = defaultdict(set)
    for person in people:
        for talk in (talk for talk in person.talks if talk.counts):
            talks[person.name, talk.protocol][talk.condition] += 1
            conditions[talk.protocol].add(talk.condition)
    return [n for (n, its), own in talks.items() if len({own[c] for c in conditions[its]}) > 1]


def _alike(people: list[Person]) -> list[str]:
    spellings = defaultdict(list)
    for person in people:
        spellings[person.name.lower()].append(person.name)
    return [name for same in spellings.values() if len(same) > 1 for name in same]
