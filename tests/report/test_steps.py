"""Runs, protocols and the outcomes of steps, from the study's own records to the report."""

import json
import tomllib

import pytest

from edge.engine.events import Request
from edge.readers.playback import play
from edge.study.ledger import Ledger
from edge.study.order import steps
from edge.study.progress import Progress
from edge.study.protocol import Protocol
from edge.wire.requests import parse_request
from tests.report.cohort import OPENED_AT, record
from tests.report.test_command import Page, report, rows
from tests.report.test_people import answer, session, talk
from tests.support import at, person

PROTOCOL = """
version = 1
name = "first"
conditions = ["empathetic"]
topics = [{ name = "a", state = "HAHV" }, { name = "b", state = "LALV" }]
after_topic = { items = [{ id = "arousal", text = "?" }, { id = "valence", text = "?" }] }
after_agent = { items = [{ id = "warm", text = "?" }] }
"""


class Run:
    """A study's requests. Its participant meets a, then b, then the questions on the agent."""

    def __init__(self, name="first", **progress):
        protocol = Protocol.model_validate(tomllib.loads(PROTOCOL) | {"name": name})
        self.steps, self.asked, self.now_s = steps(protocol, "P01"), [], 1
        self.progress = Progress(steps=[], **progress)
        self.ledger = Ledger(protocol, self.steps, self.progress)

    def do(self, *moves):
        """A number talks and answers, or only answers where a form is open."""
        for move in moves:
            is_talk = self.steps[min(self.progress.position, 4)].kind == "talk"
            if move in ("talk", "begin") or (isinstance(move, int) and is_talk):
                self._talk(is_finished=move != "begin")
            if isinstance(move, int):
                self.ledger.begin()
                self.ledger.answer(dict.fromkeys(("arousal", "valence", "warm"), move))
            elif move in ("skip", "end"):
                getattr(self.ledger, move)()
            elif move in ("repeat a", "repeat b"):
                self.ledger.repeat_from(0 if move == "repeat a" else 2)
            self._send()
        return self

    def file(self, folder, name, later_s=0, who="P01"):
        asked, self.asked = self.asked, []
        return session(folder, name, *asked, later_s=later_s, who=who)

    def _talk(self, is_finished):
        self.ledger.begin()
        self._send()
        topic, began_s = self.steps[self.progress.position].topic.name, self.now_s
        self.now_s += 30
        self.asked += [
            at(began_s, "topic", topic=topic, attempt=self.progress.attempt),
            at(self.now_s, "topic", topic=None),
        ]
        if is_finished:
            self.ledger.finish_talk(began_s, self.now_s)

    def _send(self):
        self.now_s += 1
        for one in self.progress.unsynced:
            ago = one.talk and {
                "since_s": self.now_s - one.talk[0],
                "until_s": self.now_s - one.talk[1],
            }
            body = parse_request(one.verb, json.dumps(one.fields | (ago or {})))
            self.asked.append(Request(self.now_s, body))
        self.progress.unsynced.clear()
        self.now_s += 1


def reported(folder):
    return report(folder, out=folder / "out")


def column(out, table, name, **where):
    return [row[name] for row in rows(out, table, **where)]


def counted(out, **where):
    """The arousal that counts for each topic, on which the answers and the ratings must agree."""
    given = rows(out, "items", item="arousal", counted="true", **where)
    rated = rows(out, "estimates", axis="arousal", counted="true", **where)
    found = [(row["topic"], float(row["value"])) for row in given]
    assert found == [(row["topic"], float(row["rating"])) for row in rated]
    return found


def test_a_skipped_topic_and_an_early_end_are_in_the_page_and_a_table(tmp_path):
    Run().do("skip", "begin", "end").file(tmp_path, "a")
    out = reported(tmp_path)
    assert [(row["form"], row["topic"], row["outcome"]) for row in rows(out, "steps")] == [
        *(("", "a", "skipped"), ("after_topic", "a", "skipped"), ("", "b", "ended")),
        *(("after_topic", "b", "never_reached"), ("after_agent", "", "never_reached")),
    ]
    text = Page(out).text
    assert "Ended early: P01. Steps were skipped: P01." in text
    assert "P01 first 0 of 5 a (empathetic) b (empathetic) after_topic of b (empathetic), " in text


@pytest.mark.parametrize(
    ("moves", "answers", "statuses"),
    [
        ((1, "repeat a", "skip", 2), [("b", 2)], ["repeated", "counted"]),
        ((1, "repeat a", "talk", "skip", 2), [("b", 2)], ["repeated", "skipped", "counted"]),
        ((1, "repeat a", "end"), [], ["repeated"]),
        ((1, "repeat a", 3, "repeat a", 4), [("a", 4)], ["repeated", "repeated", "counted"]),
        (("skip", "repeat a", "begin", 3), [("a", 3)], ["unfinished", "counted"]),
        (("talk", "end", 5), [("a", 5)], ["counted"]),
    ],
)
def test_only_the_attempt_that_stands_counts(tmp_path, moves, answers, statuses):
    Run().do(*moves).file(tmp_path, "a")
    out = reported(tmp_path)
    assert (counted(out), column(out, "talks", "status")) == (answers, statuses)
    assert len(rows(out, "steps", final="true")) == 5


def test_a_study_that_was_resumed_and_finished_did_not_end_early(tmp_path):
    run = Run().do(1, "end")
    run.file(tmp_path, "a")
    run.do(2, 3).file(tmp_path, "b", later_s=999)
    out = reported(tmp_path)
    assert column(out, "steps", "outcome", step="3") == ["ended", "done"]
    assert column(out, "steps", "counted", final="true") == ["true"] * 5
    assert "Ended early:" not in Page(out).text
    assert "resumed later" in Page(out).text


def test_after_a_restart_nothing_of_the_earlier_run_counts(tmp_path):
    Run().do(1, 2, 3).file(tmp_path, "z")
    Run().do(5).file(tmp_path, "y", later_s=999)
    out = reported(tmp_path)
    assert counted(out) == [("a", 5)]
    assert column(out, "items", "counted", item="warm") == ["false"]
    assert column(out, "talks", "status") == ["repeated", "repeated", "counted"]
    assert "only the last run counts: P01" in Page(out).text
    assert "Did not reach the end of the protocol: P01" in Page(out).text


def test_two_protocols_are_reported_apart(tmp_path):
    Run().do(1, 2, 3).file(tmp_path, "a")
    Run("second").do(5, 4, 1).file(tmp_path, "b", later_s=999)
    out = reported(tmp_path)
    for protocol, a, b, warm in (("first", 1, 2, "3"), ("second", 5, 4, "1")):
        assert counted(out, protocol=protocol) == [("a", a), ("b", b)]
        assert column(out, "means", "value", measure="warm", protocol=protocol) == [warm]
        assert column(out, "topics", "mean_arousal", protocol=protocol) == [str(a), str(b)]
        assert set(column(out, "agreement", "ratings", protocol=protocol)) == {"2"}
        assert len(rows(out, "artool", protocol=protocol)) == 5
        assert f"Items of after_agent, from 1 to 5 ({protocol})" in Page(out).text


def test_records_that_are_sent_again_count_once_in_either_file(tmp_path):
    run = Run().do(1, "repeat a", 2)
    again = [Request(run.now_s, r.body) for r in run.asked if type(r.body).__name__ != "Topic"]
    again = [r for r in again if type(r.body).__name__ != "Rating"]
    rating = next(r for r in reversed(run.asked) if type(r.body).__name__ == "Rating")
    run.asked += [Request(rating.time_s, rating.body), *again]
    run.file(tmp_path, "a")
    session(tmp_path, "b", *again[:-4], later_s=999)
    out = reported(tmp_path)
    assert counted(out) == [("a", 2)]
    assert column(out, "steps", "outcome", step="1") == ["repeated", "done"]
    assert column(out, "estimates", "rating", axis="arousal") == ["1", "2"]


def test_answers_count_though_a_crash_took_the_record_after_them(tmp_path):
    run = Run().do(4)
    run.asked.pop()
    run.file(tmp_path, "a")
    assert counted(reported(tmp_path)) == [("a", 4)]


@pytest.mark.parametrize("has_steps", [True, False])
def test_answers_in_a_later_file_rate_their_talk_as_its_rating_would_have(tmp_path, has_steps):
    def without_steps(asked):
        blank = dict.fromkeys(("attempt", "protocol", "run"))
        kept = [r for r in asked if has_steps or type(r.body).__name__ != "Step"]
        return [
            r if has_steps else Request(r.time_s, r.body.model_copy(update=blank)) for r in kept
        ]

    def with_signals(name, asked):
        (folder := tmp_path / name).mkdir()
        events = [at(0, "session_start", pseudonym="P01"), at(0.5, "baseline")]
        record(folder / "a.sqlite", [events[0], *play(person(75), [events[1], *asked])], "P01")
        return folder

    run = Run()
    run.now_s = 30
    before = len(without_steps(run.do("talk").asked))
    asked = without_steps(run.do(4).asked)
    whole, cut = with_signals("whole", asked), with_signals("cut", asked[:before])
    after = [r for r in asked[before:] if type(r.body).__name__ != "Rating"]
    record(cut / "b.sqlite", after, "P01", OPENED_AT + 999)
    expected, found = reported(whole), reported(cut)
    assert column(found, "estimates", "windows") != ["0", "0"]
    assert column(found, "agreement", "answered", source="fused") == ["1", "1"]
    assert rows(found, "estimates") == rows(expected, "estimates")


def old_talk(start_s, topic, value):
    items = [{"id": axis, "value": value} for axis in ("arousal", "valence")]
    return talk(start_s, topic, value, items=items)


def test_the_marks_of_a_session_without_steps_are_read(tmp_path):
    def mark(time_s, action):
        return at(time_s, "mark", label=f"study: {action}")

    asked = [*old_talk(1, "a", 1), mark(40, "repeat"), mark(41, "skip"), *old_talk(50, "b", 2)]
    asked += [mark(90, "skip"), mark(91, "repeat"), mark(92, "skip"), mark(93, "end")]
    session(tmp_path, "a", *asked)
    out = reported(tmp_path)
    assert (counted(out), column(out, "talks", "status")) == ([("b", 2)], ["skipped", "counted"])
    assert column(out, "steps", "topic", outcome="skipped") == ["a", "", ""]
    assert "Ended early: P01" in Page(out).text


def test_a_study_that_began_before_steps_were_recorded_stays_one_study(tmp_path):
    session(tmp_path, "old", *old_talk(1, "a", 1), *old_talk(50, "b", 2), who="P02")
    session(tmp_path, "pilot", *talk(1, "a"), answer(40, "a", 5), who="P03")
    session(tmp_path, "begun", *old_talk(1, "a", 3), *talk(50, "b"))
    Run(position=3).do(4, 5).file(tmp_path, "resumed", later_s=999)
    out = reported(tmp_path)
    assert counted(out, protocol="first") == [("a", 3), ("b", 4), ("a", 1), ("b", 2)]
    assert column(out, "items", "protocol", participant="P03", counted="true") == [""]
    assert "topics and items they have: P01, P02." in Page(out).text


def test_a_new_run_does_not_replace_answers_that_name_no_protocol(tmp_path):
    session(tmp_path, "old", *old_talk(1, "a", 1))
    Run().do(5).file(tmp_path, "new", later_s=999)
    out = reported(tmp_path)
    assert (counted(out, protocol=""), counted(out, protocol="first")) == ([("a", 1)], [("a", 5)])
