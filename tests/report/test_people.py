"""Which sessions, attempts and answers count."""

import shutil

import pytest

from edge.engine.events import Tick
from edge.readers.playback import play
from edge.report.findings import analyse
from edge.report.measures import Family, scale_scores
from edge.report.people import read_cohort, session_files
from tests.report.cohort import OPENED_AT, Design, record, write_cohort
from tests.support import at, person

ITEMS = Family("item", "after_topic", 5)


def session(folder, name, *asked, who="P01", later_s=0):
    events = [at(0, "session_start", pseudonym=who), *asked]
    return record(folder / f"{name}.sqlite", events, who, OPENED_AT + later_s)


def answer(time_s, topic, value, condition="empathetic", **more):
    fields = {"form": "after_topic", "items": [{"id": "q", "value": value}]} | more
    return at(time_s, "questionnaire", condition=condition, topic=topic, **fields)


def talk(start_s, topic, value=None, **more):
    asked = [at(start_s, "topic", topic=topic), at(start_s + 30, "topic", topic=None)]
    if value:
        asked += [
            at(start_s + 35, "rating", arousal=value, since_s=35, until_s=5),
            answer(start_s + 35, topic, value, **more),
        ]
    return asked


def found_in(*paths):
    return analyse(read_cohort(session_files(paths)))


def answered(found):
    return [(one.topic, one.value) for one in found.observations if one.family == ITEMS]


def statuses(found):
    return [(t.topic, t.status) for person in found.cohort.people for t in person.talks]


def test_an_interrupted_participant_is_one_however_the_files_are_given(tmp_path):
    first = session(tmp_path, "z", *talk(1, "a", 1), *talk(40, "b", 2), *talk(80, "c"))
    second = session(
        tmp_path, "y", *talk(1, "c", 3), *talk(40, "a", 5), *talk(80, "b"), later_s=999
    )
    copy = shutil.copy(first, tmp_path / "zz.sqlite")
    for paths in ([first, second], [second, copy, first, second, tmp_path]):
        found = found_in(*paths)
        assert [person.name for person in found.cohort.people] == ["P01"]
        assert statuses(found) == [
            *(("a", "repeated"), ("b", "counted"), ("c", "unfinished")),
            *(("c", "counted"), ("a", "counted"), ("b", "unfinished")),
        ]
        assert sorted(answered(found)) == [("a", 5), ("b", 2), ("c", 3)]
        assert found.agreement[0].ratings == 3
    assert found.cohort.copies == [copy]


def test_of_a_session_copied_while_it_was_written_the_fuller_counts(tmp_path):
    part = session(tmp_path, "a", *talk(1, "a", 1))
    whole = session(tmp_path, "b", *talk(1, "a", 1), *talk(40, "b", 2))
    assert answered(found_in(part, whole)) == [("a", 1), ("b", 2)]


def test_answers_given_after_a_restart_finish_the_talk_before_it(tmp_path):
    session(tmp_path, "a", *talk(1, "a"))
    session(tmp_path, "b", answer(1, "a", 4), later_s=99)
    found = found_in(tmp_path)
    assert (statuses(found), answered(found)) == ([("a", "counted")], [("a", 4)])


def test_a_second_answer_replaces_the_first_but_another_stretch_is_another_rating(tmp_path):
    again = [at(38, "rating", arousal=5, since_s=37, until_s=7), answer(38, "a", 5)]
    minutes = [at(40, "topic", topic="b"), *(at(s, "rating", valence=2) for s in (100, 160))]
    found = found_in(session(tmp_path, "a", *talk(1, "a", 1), *again, *minutes))
    assert answered(found) == [("a", 5)]
    assert [r.stars for r in found.cohort.people[0].summaries[0].ratings if r.counts] == [5, 2, 2]


def test_someone_who_left_in_their_first_topic_has_no_finished_talk(tmp_path):
    session(tmp_path, "a", *talk(1, "a", 1))
    session(tmp_path, "b", *talk(1, "a"), who="P02")
    assert statuses(found_in(tmp_path)) == [("a", "counted"), ("a", "unfinished")]


def test_without_a_study_a_talk_counts_once_it_is_ended(tmp_path):
    topics = [at(10 * n, "topic", topic=name) for n, name in enumerate("aab", start=1)]
    found = found_in(session(tmp_path, "a", *topics, at(40, "condition", condition="neutral")))
    assert [(t.topic, t.condition, t.status) for t in found.cohort.people[0].talks] == [
        ("a", "empathetic", "unfinished"),
        ("a", "empathetic", "counted"),
        ("b", "empathetic", "counted"),
        ("b", "neutral", "unfinished"),
    ]


@pytest.mark.parametrize(("rest", "stars"), [([], [4]), (talk(50, "a", 2), [2])])
def test_a_calibration_is_no_talk_and_stays_out_of_a_studys_agreement(tmp_path, rest, stars):
    prompt = [*talk(1, "calibration 1 HAHV"), at(33, "rating", arousal=4)]
    found = found_in(session(tmp_path, "a", *prompt, *rest))
    assert statuses(found)[0] == ("calibration 1 HAHV", "calibration")
    assert [r.stars for r in found.cohort.people[0].summaries[0].ratings if r.counts] == stars


def test_unnamed_sessions_are_people_of_their_own_unless_empty(tmp_path):
    for n in range(2):
        session(tmp_path, f"s{n}", *talk(1, "a", 1), who=None, later_s=n)
    idle = record(tmp_path / "idle.sqlite", [Tick(0), Tick(9), at(9, "session_end")])
    cohort = found_in(tmp_path).cohort
    assert ([p.name for p in cohort.people], cohort.empty) == (["unnamed 1", "unnamed 2"], [idle])


def test_what_is_recorded_between_named_sessions_is_no_participant(tmp_path):
    session(tmp_path, "named", *talk(1, "a", 1))
    between = record(tmp_path / "between.sqlite", play(person(3), [at(1, "speech_end")]))
    session(tmp_path, "forgotten", *talk(1, "a", 1), who=None, later_s=99)
    cohort = found_in(tmp_path).cohort
    assert ([p.name for p in cohort.people], cohort.between) == (["P01", "unnamed 1"], [between])


@pytest.mark.parametrize(
    ("points", "values", "score"),
    [
        (5, (5, 1, 4, 2), (5 + 5 + 4 + 4) / 4),
        (7, (6, 7, None, 2), (6 + 1 + 6) / 3),
        (5, (None, 2, 1, None), (4 + 1) / 2),
        (5, (None, None, 1, None), None),
    ],
)
def test_a_scale_is_the_mean_of_its_keyed_items_if_half_were_answered(points, values, score):
    items = [
        {"id": f"q{n}", "value": value, "scale": "s", "reverse": n % 2 == 1}
        for n, value in enumerate(values)
    ]
    body = answer(0, None, 1, points=points, items=[*items, {"id": "loose", "value": 1}]).body
    assert [(one.scale, one.score) for one in scale_scores(body)] == [("s", pytest.approx(score))]


def test_answers_on_different_points_are_not_pooled(tmp_path):
    found = found_in(session(tmp_path, "a", answer(1, "a", 5), answer(2, "b", 7, points=7)))
    assert [(c.family.points, c.means["q"]) for c in found.families] == [
        (5, {"empathetic": {"P01": 5}}),
        (7, {"empathetic": {"P01": 7}}),
    ]


def test_the_topic_check_takes_the_rating_or_else_the_items(tmp_path):
    def items(arousal, valence):
        return [{"id": "arousal", "value": arousal}, {"id": "valence", "value": valence}]

    asked = [
        *talk(1, "a", 5, topic_state="HALV", items=items(1, 3)),
        answer(50, "a", 1, "neutral", topic_state="HALV", points=7, items=items(4, 7)),
        answer(51, "a", 1, "mirror", topic_state="HALV", items=items(None, 1)),
    ]
    (row,) = found_in(session(tmp_path, "a", *asked)).topics[0].rows
    assert row.rated == {"HALV": 1, "LAHV": 1, None: 1}
    assert (row.share_as_intended, row.mean_stars) == (0.5, {"arousal": 4, "valence": 3})


def test_three_conditions_are_compared_in_pairs_and_corrected_together(tmp_path):
    conditions = ("mirror", "neutral", "empathetic")
    design = Design(people=10, conditions=conditions, topics=1, signals=(), answer_effect=3)
    found = found_in(*write_cohort(tmp_path, design))
    tests = next(c.tests for c in found.families if c.family[:2] == ("scale", "after_agent"))
    assert [(t.measure, t.first, t.second, t.shift > 0) for t in tests if t.differs] == [
        ("rapport", "empathetic", "mirror", False),
        ("rapport", "mirror", "neutral", True),
    ]
    assert min(t.p_holm for t in tests) == pytest.approx(12 * min(t.p for t in tests))
