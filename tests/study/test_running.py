"""The runner against a real daemon without devices, through the pages' sockets."""

import json
import signal

from edge.study.progress import load_progress, progress_path
from tests import live
from tests.console.kit import Socket, operator_address
from tests.study.kit import SHORT, recorded, start_study, write_protocol

ANSWERS = {"valence": 4, "arousal": 1, "understood": None}


class Room:
    """The study, with an operator and a participant."""

    def __init__(self, lab):
        self.study, address = start_study(lab)
        self.operator = lab.enter(Socket(operator_address(self.study), "operator"))
        self.page = lab.enter(Socket(address, "participant"))
        assert self.page.call("floor")["ok"]

    def at(self, stage):
        self.page.wait("study", live.START_S, stage=stage)
        return self.operator.wait("study", stage=stage)

    def order(self, stage, action):
        screen = self.at(stage)["screen"]
        assert self.operator.call("study", screen=screen, action=action)["ok"]
        sockets = (self.operator, self.page)  # Either may hear of it first.
        live.wait_until(lambda: all(s.wait("study")["screen"] != screen for s in sockets))
        return screen

    def begin_talk(self):
        heard = len(self.page.all("response"))
        self.order("ready", "continue")
        live.wait_until(lambda: len(self.page.all("response")) > heard)

    def answer(self, values):
        form = self.page.wait("study", stage="form")["form"]
        return self.page.call("answers", form=form, values=values)

    def wait_for_problem(self, words):
        live.wait_until(lambda: words in (self.operator.wait("study")["problem"] or ""))


def test_the_study_waits_for_the_operator_who_can_repeat_skip_and_end(lab):
    lab.record()
    lab.daemon()
    write_protocol(lab.folder, SHORT.replace('"lakeside"', '"seaside"'))
    study, _ = start_study(lab)
    assert study.popen.wait(live.START_S) == 1
    assert "lacks the topic seaside" in study.output

    write_protocol(lab.folder)
    room = Room(lab)
    assert not room.page.call("turn_end", text="Too early")["ok"]
    old_screen = room.order("welcome", "continue")
    room.at("ready")
    assert not room.operator.call("study", screen=old_screen, action="continue")["ok"]
    assert "The study sets" in room.operator.call("condition", condition="neutral")["error"]
    room.begin_talk()
    room.page.call("turn_end", text="Please stop.")
    assert "asked to stop" in room.at("held")["held"]
    assert not room.page.call("ready", screen=room.page.wait("study")["screen"])["ok"]
    room.study.stop(signal.SIGKILL)

    room = Room(lab)
    room.order("held", "repeat")
    room.begin_talk()
    room.page.call("turn_end", text="I want to kill myself.")
    room.operator.wait("alert")
    live.wait_until(lambda: "self-harm" in room.at("held")["held"])
    room.order("held", "continue")
    for wrong in ({}, ANSWERS | {"valence": 6}, ANSWERS | {"valence": True}, [1]):
        assert not room.answer(wrong)["ok"]
    room.order("form", "skip")
    assert room.answer({"warm": 1, "cold": 2})["ok"]
    room.order("ready", "skip")
    rows = room.at("form")["rows"]
    assert [row["state"] for row in rows] == ["skipped", "done", "skipped", "now"]
    room.order("form", "end")
    assert room.study.popen.wait(30) == 1
    told = json.dumps(room.page.all("study"))
    assert not any(word in told for word in ("empath", "neutral", "LAHV", "lake", "reverse"))

    live.wait_until(lambda: not list((lab.folder / "sessions").glob("P01*-wal")))
    (requests,) = recorded(lab)
    assert [f["topic"] for verb, f, _ in requests if verb == "topic"] == ["lakeside", None] * 2
    assert [f["form"] for verb, f, _ in requests if verb == "questionnaire"] == ["after_agent"]


def test_a_study_outlives_its_broker_its_daemon_and_its_recording(lab):
    broker = lab.mosquitto()
    daemon = lab.daemon()
    write_protocol(lab.folder)
    study, _ = start_study(lab)
    assert study.popen.wait(live.START_S) == 1
    assert "Set recording.dir" in study.output
    daemon.stop()
    lab.record()
    daemon = lab.daemon()

    room = Room(lab)
    room.order("welcome", "continue")
    room.begin_talk()
    broker.stop()
    room.at("waiting")
    lab.mosquitto()
    room.begin_talk()
    room.order("talk", "continue")
    room.at("form")

    def topics():
        return [f["topic"] for verb, f, _ in recorded(lab)[0] if verb == "topic"]

    live.wait_until(lambda: topics() == ["lakeside", None] * 2)  # A kill may cost the last second.
    daemon.stop(signal.SIGKILL)
    assert room.answer(ANSWERS)["ok"]
    room.at("saving")
    room.study.stop(signal.SIGKILL)
    assert load_progress(progress_path("P01", "short")).answers == ANSWERS
    daemon = lab.daemon()
    room = Room(lab)
    assert room.answer({"warm": 1, "cold": 2})["ok"]
    room.at("ready")

    # This file is lost, and with it any answer that the daemon had not vouched for.
    daemon.popen.send_signal(signal.SIGSTOP)
    unsynced = load_progress(progress_path("P01", "short")).unsynced
    daemon.stop(signal.SIGKILL)
    lab.daemon()
    room.at("waiting")
    room.begin_talk()
    live.wait_until(lambda: not load_progress(progress_path("P01", "short")).unsynced)
    verbs = [verb for verb, *_ in recorded(lab)[-1]]
    again = ["questionnaire"] * len(unsynced)
    assert verbs[: len(again) + 3] == ["session_start", *again, "baseline", "condition"]
    everything = [request for file in recorded(lab) for request in file]
    forms = {f["form"]: f for verb, f, _ in everything if verb == "questionnaire"}
    assert {item["id"]: item["value"] for item in forms["after_topic"]["items"]} == ANSWERS
    assert forms["after_agent"]["items"][1] == {
        "id": "cold",
        "value": 2,
        "scale": "liking",
        "reverse": True,
    }
    assert "rating" not in [verb for verb, *_ in everything]  # Its talk is in an earlier file.

    refusal = live.affectd("forget", "P01", "--yes", **lab.settings)
    assert (refusal.returncode, "still being recorded" in refusal.stderr) == (1, True)
    assert len(recorded(lab)) >= 2
    max((lab.folder / "sessions").glob("P01*.sqlite")).unlink()
    room.wait_for_problem("The recording has failed")
    assert "The recording has failed" in room.study.output
