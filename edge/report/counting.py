"""Which protocol a participant's talks, answers and ratings belong to, and which of them count."""

import re
from collections import defaultdict
from collections.abc import Sequence

from edge.common.axes import AXES
from edge.report.attempts import Person, StepAttempt
from edge.report.summary import SessionSummary
from edge.report.talks import Answers, Rated, Status, TopicAttempt, stars_in
from edge.wire.requests import Step

_PROMPT = re.compile(r"calibration \d+ [HL]A[HL]V")
"""The topics of affectd calibrate, which are no talk with an agent."""


def decide_what_counts(people: Sequence[Person]) -> None:
    for person in people:
        _place_talks(person)
    _adopt(people)
    questioned = {answers.body.topic for person in people for answers in person.answers}
    for person in people:
        _join_answers(person)
        _choose_talks(person, questioned)
        _choose_answers(person)
        _choose_ratings(person)


def _place_talks(person: Person) -> None:
    """A talk that is open as a file begins takes its attempt from the records around it."""
    by_id = {attempt.id: attempt for attempt in person.attempts if attempt.id}
    before: list[TopicAttempt] = []
    for summary in person.summaries:
        for talk in summary.talks:
            if talk.attempt is None and talk.start_s <= summary.opened_s:
                begun_here = {other.attempt for other in summary.talks}
                records: list[TopicAttempt | Step] = [*before, *(step for _, step in summary.steps)]
                around = (
                    other.attempt
                    for other in records
                    if (other.condition, other.topic) == (talk.condition, talk.topic)
                )
                talk.attempt = next((found for found in around if found not in begun_here), None)
            if attempt := by_id.get(talk.attempt or ""):
                talk.protocol, talk.run = attempt.protocol, attempt.run
            else:
                talk.attempt = None
        before = summary.talks[-1:]


def _adopt(people: Sequence[Person]) -> None:
    """A study may have begun before sessions named their protocol, and must stay one study."""
    forms: dict[str | None, set[object]] = defaultdict(set)
    topics: dict[str | None, set[str | None]] = defaultdict(set)
    for person in people:
        for answers in person.answers:
            forms[answers.protocol].add(_form_of(answers))
        for attempt in person.attempts:
            topics[attempt.protocol].add(attempt.topic)
    for person in people:
        unnamed = [answers for answers in person.answers if answers.protocol is None]
        resumed = {
            a.protocol
            for a in person.attempts
            if a.run and not a.id and a.outcome != "never_reached"
        }
        alike = {
            protocol
            for protocol in forms.keys() - {None, *person.protocols}
            if unnamed
            and all(
                _form_of(a) in forms[protocol] and a.body.topic in topics[protocol] for a in unnamed
            )
        }
        if len(fitting := resumed or alike) == 1:
            (protocol,) = fitting
            for answers in unnamed:
                if answers.body.topic in topics[protocol]:
                    answers.protocol = protocol
            for talk in person.talks:
                if talk.protocol is None and talk.topic in topics[protocol]:
                    talk.protocol = protocol


def _form_of(answers: Answers) -> object:
    return answers.body.form, answers.body.points, frozenset(i.id for i in answers.body.items)


def _join_answers(person: Person) -> None:
    """A questionnaire joins the talk of its attempt, or else the latest, in whichever session."""
    talks: dict[tuple[str, str | None], list[TopicAttempt]] = defaultdict(list)
    for summary in person.summaries:
        steps: list[TopicAttempt | Answers] = [*summary.talks, *summary.answers]
        for step in sorted(
            steps, key=lambda s: s.start_s if isinstance(s, TopicAttempt) else s.time_s
        ):
            if isinstance(step, TopicAttempt):
                talks[step.condition, step.topic].append(step)
                continue
            alike = talks[step.body.condition, step.body.topic]
            own = [talk for talk in alike if talk.attempt and talk.attempt == step.body.attempt]
            fitting = (
                {step.protocol} if step.protocol in person.protocols else {step.protocol, None}
            )
            unnamed = [talk for talk in alike if not talk.attempt and talk.protocol in fitting]
            for talk in own or unnamed[-1:]:
                talk.answers.append(step)
                talk.protocol = talk.protocol or step.protocol


def _records(
    person: Person, about: tuple[str | None, str, str | None], attempt: str | None
) -> dict[str | None, StepAttempt]:
    """By form: how the steps of an attempt at a protocol, condition and topic came out."""
    return {
        a.form: a
        for a in person.attempts
        if (a.protocol, a.condition, a.topic) == about
        and a.id == attempt
        and a.outcome != "never_reached"
    }


def _choose_talks(person: Person, questioned: set[str | None]) -> None:
    is_in_study = person.is_in_study
    finished: dict[tuple[str | None, str, str], list[TopicAttempt]] = defaultdict(list)
    for talk in person.talks:
        # A study also ends the topic when it is broken off, but then asks nothing about it.
        awaits_answers = is_in_study or talk.topic in questioned
        if _PROMPT.fullmatch(talk.topic):
            talk.status = "calibration"
        elif talk.protocol in person.protocols:
            talk.status = _status(_records(person, talk.about, talk.attempt))
        elif talk.status != "skipped" and (
            talk.answers or talk.ratings or (talk.was_ended and not awaits_answers)
        ):
            talk.status = "counted"
        if talk.counts:
            finished[talk.about].append(talk)
    for talks in finished.values():
        best = max(reversed(talks), key=_completeness)
        for talk in talks:
            if talk is not best:
                talk.status = "unfinished" if talk.attempt else "repeated"


def _status(records: dict[str | None, StepAttempt]) -> Status:
    outcomes = {attempt.outcome for attempt in records.values()}
    if None in records and records[None].counts:
        return "counted"
    if "skipped" in outcomes:
        return "skipped"
    is_replaced = outcomes == {"done"} and not any(a.is_in_last_run for a in records.values())
    return "repeated" if is_replaced or "repeated" in outcomes else "unfinished"


def _completeness(talk: TopicAttempt) -> tuple[int, bool, float]:
    """Of one attempt in two files, the longer part is the more complete."""
    forms = {answers.body.form for answers in talk.answers}
    return len(forms), bool(forms or talk.ratings), talk.end_s - talk.start_s if talk.attempt else 0


def _choose_answers(person: Person) -> None:
    passed_over = {a for talk in person.talks if not talk.counts for a in talk.answers}
    latest = {}
    for answers in person.answers:
        body, may_count = answers.body, answers not in passed_over
        if answers.protocol in person.protocols:
            record = _records(person, answers.about, body.attempt).get(body.form)
            may_count = bool(record and record.counts and (body.attempt or may_count))
        if may_count:
            latest[*answers.about, body.form] = answers
    for answers in latest.values():
        answers.counts = True


def _choose_ratings(person: Person) -> None:
    is_in_study = person.is_in_study
    for summary in person.summaries:
        for talk in summary.talks:
            _rate_by_answers(summary, talk)
        protocols = {talk.protocol for talk in summary.talks} - {None}
        for rated in summary.ratings:
            if talk_rated := rated.talk:
                is_practice = talk_rated.status == "calibration" and not is_in_study
                rated.counts &= talk_rated.counts or is_practice
                rated.protocol = talk_rated.protocol
            elif len(protocols) == 1:
                (rated.protocol,) = protocols


def _rate_by_answers(summary: SessionSummary, talk: TopicAttempt) -> None:
    """A rating cannot reach a talk in another session, and a crash may take it alone."""
    for axis in AXES:
        given = [stars[axis] for a in talk.answers if axis in (stars := stars_in(a.body))]
        if given and not any(rated.axis == axis for rated in talk.ratings):
            rated = Rated(talk.start_s, talk.end_s, axis, given[-1], talk)
            rated.windows, rated.estimates = talk.windows, talk.estimates[axis]
            talk.ratings.append(rated)
            summary.ratings.append(rated)
    summary.ratings.sort(key=lambda rated: rated.start_s)
