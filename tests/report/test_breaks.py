"""Restarts of the daemon within a session, and files that begin in the middle of one."""

from dataclasses import replace

from edge.engine.events import Tick
from firmware_bridge.stream import DeviceState
from tests.report.cohort import OPENED_AT, record
from tests.report.test_command import Page, rows
from tests.report.test_people import session
from tests.report.test_steps import Run, column, counted, reported
from tests.support import at, engine_with


def resumption(asked, stopped_s, resumed_s):
    engine = engine_with()
    for event in (at(0, "session_start", pseudonym="P01"), *asked):
        engine.feed(event)
    return replace(engine.checkpoint(stopped_s), time_s=resumed_s)


def test_a_break_and_the_talk_that_it_cut_are_shown(tmp_path):
    before = [DeviceState("shimmer", 0, "streaming"), at(1, "topic", topic="a")]
    before += [at(9, "topic", topic="b"), Tick(20)]
    after = [DeviceState("shimmer", 32, "disconnected", "Not yet."), at(50, "topic", topic=None)]
    session(tmp_path, "a", *before, resumption(before, 20, 32), *after)
    out = reported(tmp_path)
    expected = {"breaks": "1", "missed_s": "12", "duration_s": "50", "drop_outs": "0"}
    assert expected.items() <= rows(out, "sessions")[0].items()
    assert [(r["topic"], r["end_s"], r["missed_s"]) for r in rows(out, "talks")] == [
        *(("a", "9", "0"), ("b", "50", "12"))
    ]
    text = Page(out).text
    for words in (
        "left a break: P01",
        "A break cut a talk: P01",
        "1 break, 12 s missed",
        "b (cut)",
    ):
        assert words in text


def test_a_studys_talk_ends_at_the_break_and_its_next_attempt_counts(tmp_path):
    run = Run().do("begin")
    run.asked.insert(-1, resumption(run.asked[:-1], 10, 30))
    run.do(4).file(tmp_path, "a")
    out = reported(tmp_path)
    assert [(r["end_s"], r["breaks"], r["status"]) for r in rows(out, "talks")] == [
        *(("10", "1", "unfinished"), ("67", "0", "counted"))
    ]


def test_a_later_file_alone_has_the_condition_and_topic_and_no_break(tmp_path):
    before = [at(1, "condition", condition="neutral"), at(2, "topic", topic="a")]
    events = [resumption(before, 20, 20), at(50, "topic", topic=None)]
    record(tmp_path / "b.sqlite", events, "P01")
    out = reported(tmp_path)
    expected = {"condition": "neutral", "topic": "a", "status": "counted", "breaks": "0"}
    assert expected.items() <= rows(out, "talks")[0].items()
    assert column(out, "sessions", "breaks") == ["0"]


def test_a_studys_talk_in_two_files_counts_once_and_also_in_the_later_alone(tmp_path):
    asked = Run().do(4).asked
    before, after = ([r for r in asked if (r.time_s < 10) == side] for side in (True, False))
    record(tmp_path / "b.sqlite", [resumption(before, 10, 10), *after], "P01", OPENED_AT + 10)
    out = reported(tmp_path).rename(tmp_path / "alone")
    assert counted(out, protocol="first") == [("a", 4)]
    session(tmp_path, "a", *before, Tick(10))
    out = reported(tmp_path)
    assert counted(out, protocol="first") == [("a", 4)]
    assert column(out, "talks", "status") == ["unfinished", "counted"]
