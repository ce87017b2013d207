"""The example of a dialog manager, and the coach, against real daemons."""

import csv
import json
import sys

from edge.sessions.reader import Session
from tests import live
from tests.conftest import ROOT
from tests.daemon.test_recording import essence, replayed
from tests.dialog.test_say import WINK


def started(lab, settings):
    (lab.folder / "lab.toml").write_text(settings)
    lab.record()
    daemon = lab.enter(live.start("run", "--config", lab.folder / "lab.toml", **lab.settings))
    (ear := lab.listener()).wait_online()
    return daemon, ear


def test_an_outside_manager_answers_and_its_session_replays_and_exports(lab):
    (lab.folder / "faces.toml").write_text(WINK)
    lab.devices()
    daemon, ear = started(lab, 'dialog.mode = "external"\nempathy.faces = "faces.toml"')
    command = [sys.executable, ROOT / "examples" / "dialog_manager.py"]
    manager = lab.enter(live.Process(command, live.environment(**lab.settings)))
    live.wait_until(lambda: "Ready." in manager.output, live.START_S)
    chat = live.affectd("chat", "--attach", typed="My dog died today.\n", **lab.settings)
    assert "agent: I'm sorry. What would help?" in chat.stdout, chat.stderr
    ear.ask("turn_end", text="I want to kill myself.")
    assert ear.wait("alert")["kind"] == "self_harm"
    assert ear.ask("say", text="Cheer up!")["code"] == "held"
    assert ear.ask("say", text="I am coming in.", operator=True)["ok"]
    ear.ask("turn_end", text="All right.")
    ear.ask("go_on")
    manager.stop()
    ear.ask("turn_end", text="I won the prize, and I'm thrilled!")
    ear.ask("turn_start")
    ctl = live.affectd("ctl", "say", "text=Well, 2+2=4.", "face=wink", **lab.settings)
    assert json.loads(ctl.stdout)["response"]["expression"] == "wink"
    sources = [response["source"] for response in ear.all("response")[:3]]
    assert sources == ["external", "safety", "operator"]
    ear.wait("health", lambda health: any(its["rate_hz"] for its in health["devices"].values()))
    daemon.stop()

    (lab.folder / "faces.toml").unlink()
    (path,) = lab.sessions()
    assert replayed(path) == essence(Session(path).messages())
    assert live.affectd("export", path, "--out", lab.folder / "out").returncode == 0
    turns, says = (
        list(csv.DictReader((lab.folder / "out" / name).read_text().splitlines()))
        for name in ("turns.csv", "says.csv")
    )
    assert turns[0]["response_text"] == "I'm sorry. What would help?"
    assert (turns[3]["response_text"], turns[3]["valence_level"]) == ("", "high")
    assert [(row["text"], row["face"], row["source"]) for row in says] == [
        ("I'm sorry. What would help?", "compassionate", "external"),
        ("I am coming in.", "", "operator"),
        ("Well, 2+2=4.", "wink", "external"),
    ]


def test_one_line_selects_the_coach_which_runs_to_its_end_and_replays(lab):
    daemon, ear = started(lab, 'dialog.script = "coach"')
    conversation = {
        "Hello": "phrase/greeting/1",
        "I'm so nervous about it.": "warm_up/branch/feeling/1",
        "Yes": "warm_up/reply/breathe",
        "Asking for a higher salary.": "warm_up/branch/hardest/1",
        "Between thirty and forty thousand.": "warm_up/reply/pay",
        "What do you mean?": "practice/explain/yourself",
        "I studied biology and work in a lab.": "practice/reply/yourself",
        "I'm furious that my boss blamed me for his mistake.": "practice/branch/setback/1",
        "I rewrote the report and sent it the next day.": "practice/reply/setback",
        "Pass": "phrase/skip/1",
        "No": "practice/branch/ask_back/1",
        "It felt great, I really enjoyed it.": "review/branch/how/2",
        "I'll read about the company.": "review/reply/next_step",
    }
    for text in conversation:
        ear.ask("turn_end", text=text)
    responses = ear.all("response")
    assert [response["id"] for response in responses] == list(conversation.values())
    assert responses[-1]["dialog"]["stage"] == "done"
    daemon.stop()
    (path,) = lab.sessions()
    assert replayed(path) == essence(Session(path).messages())
