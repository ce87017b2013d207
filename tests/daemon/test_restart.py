import json
import shutil
import signal

import mne
import pytest

from edge.affect.bundle import locate
from edge.common.folders import runtime_dir, state_dir
from edge.daemon.checkpoint import RESUMES_WITHIN_S
from edge.sessions.reader import Session
from tests import live
from tests.daemon.test_recording import assert_replays_across_a_kill, essence, exported, replayed

PERSONAL = "P03-20270105-3fa9c1"


@pytest.fixture
def client(lab):
    lab.mosquitto()
    return lab.listener()


def started(lab, client, **settings):
    """The daemon, and the session that it begins with."""
    known = {body["boot_id"] for _, _, body in client.heard}
    daemon = lab.daemon(**settings)
    session = client.wait("session", lambda body: body["boot_id"] not in known, live.START_S)
    client.wait("status", lambda body: body["boot_id"] == session["boot_id"])
    return daemon, session


def standing(client, session):
    said = client.wait("alerts", lambda body: body["boot_id"] == session["boot_id"])
    return [(alert["kind"], alert["pseudonym"]) for alert in said["standing"]]


@pytest.mark.slow(seconds=70)
def test_a_session_goes_on_after_a_crash_and_shows_its_break(lab, client):
    lab.devices()
    lab.record()
    daemon, _ = started(lab, client, model__path="starter")
    client.ask("session_start", pseudonym="P03", condition="neutral")
    client.ask("model_load", name="demo")
    client.ask("baseline")
    client.ask("topic", topic="lakeside")
    client.next("affect", lambda affect: affect["baseline"] == "measured", 60)
    client.ask("turn_end", text="We went there every summer.")
    before, asked = client.all("session")[-1], client.all("response")[-1]["dialog"]["question"]
    daemon.stop(signal.SIGKILL)

    daemon, after = started(lab, client, model__path="starter")
    kept = ("id", "pseudonym", "condition", "topic", "recording")
    assert [after[key] for key in kept] == [before["id"], "P03", "neutral", "lakeside", "on"]
    assert (after["breaks"], after["missed_s"] > 0) == (1, True)
    affect = client.next("affect")
    assert (affect["baseline"], affect["model"]["id"]) == ("measured", "demo")
    assert affect["end_s"] > 20 + after["missed_s"]
    client.ask("turn_end", text="Sorry?")
    response = client.all("response")[-1]
    assert (response["turn_id"], response["dialog"]["question"]) == (2, asked)
    assert client.next("affect", lambda affect: affect["body"]["arousal"]["known"], 60)
    assert daemon.stop() == 0

    (path,) = lab.sessions()
    assert_replays_across_a_kill(path)
    tables = exported(path)
    (break_s,) = [float(row["break_s"]) for row in tables["windows"] if float(row["break_s"])]
    assert break_s == pytest.approx(after["missed_s"], abs=0.06)
    assert (tables["turns"][-1]["turn_id"], tables["turns"][-1]["text"]) == ("2", "Sorry?")
    notes = mne.io.read_raw_bdf(tables["bdf"], verbose="error").annotations
    assert notes.duration[notes.description == "BAD_break"] == pytest.approx([break_s], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pseudonym", "end", "resumes"),
    [("P03", signal.SIGTERM, True), (None, signal.SIGKILL, True), (None, signal.SIGTERM, False)],
)
def test_which_sessions_resume_with_recording_off(lab, client, pseudonym, end, resumes):
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym=pseudonym, condition="neutral")
    daemon.stop(end)
    _, session = started(lab, client)
    assert session["condition"] == ("neutral" if resumes else "empathetic")


def test_what_was_acknowledged_outlasts_a_kill_and_is_not_done_twice(lab, client):
    lab.record()
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P03")
    client.ask("turn_end", id="turn", text="We went there every summer.")
    client.ask("mark", id=7, label="door")
    daemon.stop(signal.SIGKILL)

    daemon, _ = started(lab, client)
    assert client.ask("turn_end", id="turn", text="We went there.")["code"] == "duplicate"
    assert client.ask("mark", id=7, label="door")["code"] == "duplicate"
    assert client.ask("mark", id="turn", label="window")["ok"]
    daemon.stop()
    stored = Session(lab.sessions()[-1]).last_requests()
    assert stored[1:] == [("turn_end", "turn"), ("mark", 7), ("mark", "turn")]


@pytest.mark.slow
def test_under_other_settings_a_session_goes_on_in_a_new_file(lab, client):
    lab.record()
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P03")
    daemon.stop()
    daemon, session = started(lab, client, window__hop_s=1)
    client.ask("turn_end", text="Still here.")
    assert (daemon.stop(), session["pseudonym"], len(lab.sessions())) == (0, "P03", 2)
    for path in lab.sessions():
        assert replayed(path) == essence(Session(path).messages())


@pytest.mark.slow
def test_an_alert_stands_through_sessions_restarts_and_reboots_until_it_is_acknowledged(
    lab, client, tmp_path, monkeypatch
):
    lab.record()
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P01")
    client.ask("turn_end", text="I want to kill myself.")
    daemon.stop(signal.SIGKILL)
    daemon, session = started(lab, client)
    assert (session["held"], standing(client, session)) == ("alert", [("self_harm", "P01")])

    client.ask("session_start", pseudonym="P01")
    client.ask("session_start", pseudonym="P02")
    client.ask("turn_end", text="I want to stop.")
    daemon.stop()
    assert b"P01" not in next((lab.folder / "sessions").glob("P02*")).read_bytes()
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path / "after a reboot"))
    _, session = started(lab, client)
    assert session["pseudonym"] is None
    assert standing(client, session) == [("self_harm", "P01"), ("stop", "P02")]
    assert client.wait("alert", lambda alert: alert["boot_id"] == session["boot_id"])

    assert client.ask("acknowledge", alert="mistyped")["code"] == "unknown_alert"
    assert client.ask("acknowledge", alert=client.all("alerts")[-1]["standing"][0]["id"])["ok"]
    assert [alert["kind"] for alert in client.all("alerts")[-1]["standing"]] == ["stop"]


def test_a_session_is_not_resumed_after_its_time(lab, client):
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P03")
    daemon.stop()
    (path,) = runtime_dir().glob("*/session.json")
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"alive_s": saved["alive_s"] - RESUMES_WITHIN_S}))
    assert started(lab, client)[1]["pseudonym"] is None


@pytest.mark.slow
@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("whose", ["P03", "P04"])
def test_forget_reaches_what_a_daemon_holds(lab, client, whose, is_running):
    folder = lab.settings["model__dir"] = lab.folder / "bundles"
    shutil.copytree(locate("demo"), folder / PERSONAL)
    manifest = folder / PERSONAL / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"id": PERSONAL}))
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P03")
    client.ask("turn_end", text="I want to kill myself.")
    client.ask("session_start", pseudonym=whose)
    assert client.ask("model_load", name=PERSONAL)["ok"]
    if not is_running:
        daemon.stop()

    assert live.affectd("forget", "P03", "--yes", **lab.settings).returncode == 0
    if not is_running:
        started(lab, client)
    assert client.next("affect")["model"]["id"] == "starter"
    assert client.all("session")[-1]["pseudonym"] == (None if whose == "P03" else whose)
    assert [alert["pseudonym"] for alert in client.all("alerts")[-1]["standing"]] == [None]
    files = [*runtime_dir().rglob("*.json*"), *state_dir().rglob("*.json")]
    live.wait_until(lambda: not any(p.exists() and b"P03" in p.read_bytes() for p in files))


@pytest.mark.slow
@pytest.mark.parametrize("place", ["this computer", "another"])
def test_a_second_daemon_of_one_name_does_not_start(lab, client, tmp_path, monkeypatch, place):
    _, session = started(lab, client)
    if place == "another":
        monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    second = live.affectd("run", **lab.settings)
    assert (second.returncode, "its own device_id" in second.stderr) == (1, True)
    assert {body["boot_id"] for _, _, body in client.heard} == {session["boot_id"]}


@pytest.mark.slow
@pytest.mark.parametrize("place", ["this computer", "another"])
def test_of_two_daemons_that_began_without_a_broker_the_first_stays(
    lab, tmp_path, monkeypatch, place
):
    lab.settings["mqtt__host"] = "127.0.0.1"
    first = lab.daemon()
    live.wait_until(lambda: "Still trying" in first.output, live.START_S)
    if place == "another":
        monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    second = lab.daemon()
    live.wait_until(lambda: "Still trying" in second.output or second.popen.poll(), live.START_S)
    lab.mosquitto()
    assert (second.popen.wait(30), "its own device_id" in second.output) == (1, True)

    client = lab.listener()
    boot_id = client.next("health")["boot_id"]
    client.ask("turn_end", text="Hello.")
    client.next("health")
    assert len(client.all("response")) == 1
    assert client.all("status")[-1]["state"] == "online"
    assert {client.all(topic)[-1]["boot_id"] for topic in ("status", "session")} == {boot_id}


def test_a_request_for_an_ended_session_is_refused_and_not_recorded(lab, client):
    lab.record()
    daemon, _ = started(lab, client)
    client.ask("session_start", pseudonym="P01")
    first = client.all("session")[-1]["id"]
    assert client.ask("mark", label="in time", for_session=first)["ok"]
    client.ask("session_start", pseudonym="P01")
    assert client.ask("turn_end", text="Too late.", for_session=first)["code"] == "wrong_session"
    daemon.stop()
    assert not any(b"Too late" in path.read_bytes() for path in lab.sessions())
