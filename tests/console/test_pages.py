"""The two pages in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests import live
from tests.console.kit import operator_address, serve, tab

UNKNOWN = {"known": False, "level": None, "p_high": None, "reason": "no_model"}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.mark.slow
def test_unknown_stale_and_lost_are_never_shown_as_current(browser, lab, puppet):
    puppet.say("info", hop_s=0.5)
    with serve(lab.port) as server:
        page = lab.enter(tab(browser, server.operator_address))
        state, banners, plane = (page.locator(id_) for id_ in ("#state", "#banners", "#plane"))
        expect(state).to_contain_text("HAHV")
        expect(banners).to_contain_text("Simulated")
        expect(plane.locator(".now")).to_have_count(1)
        expect(page.locator("#head .good")).to_have_count(16)

        puppet.say("affect", valence=puppet.messages["affect"]["valence"] | {"p_high": 0.48})
        expect(page.locator("#axes")).to_contain_text("High (held; 48% likely high)")
        puppet.say("affect", valence=UNKNOWN, state=None)
        expect(state).to_have_text("High arousalvalence unknown")
        assert [plane.locator(mark).count() for mark in (".band", ".now")] == [1, 0]
        puppet.say("affect", arousal=UNKNOWN)
        expect(plane).to_contain_text("UNKNOWN")

        devices = puppet.messages["health"]["devices"]
        devices["eeg"]["quality"]["eeg"]["bad_channels"] = [{"site": "O1", "reason": "flat"}]
        devices["shimmer"] |= {"state": "disconnected", "problem": "Switch it on."}
        expect(page.locator("#head .bad")).to_have_text("O1")
        expect(banners).to_contain_text("Shimmer3 lost Switch it on.")

        # The EEG now comes from a stream, whose sites the config does not know.
        devices["lsl.eeg"] = json.loads(json.dumps(devices["eeg"]))
        devices["lsl.eeg"]["quality"]["eeg"]["sites"] = ["Cz", "O1"]
        devices["eeg"] |= {"state": "not_configured", "quality": {}}
        streamed = {"eeg": None, "lsl.eeg": {"board": "lsl", "channels": []}}
        puppet.say("info", devices=puppet.messages["info"]["devices"] | streamed)
        expect(page.locator("#head .good")).to_have_text(["Cz"])
        expect(page.locator("#head .bad")).to_have_text("O1")
        expect(page.locator("#devices")).not_to_contain_text("Not configured")

        puppet.repeating = {"health", "expression"}
        expect(plane).to_contain_text("STALE")
        puppet.repeating = set()
        expect(banners).to_contain_text("Daemon silent")
        expect(page.locator("#expression")).to_contain_text("No current face")
        assert page.locator("#head .good, #head .bad").count() == 0
        assert "%" not in page.inner_text("#votes-now") + page.inner_text("#axes")
        puppet.say("status", state="lost")
        expect(banners).to_contain_text("Daemon lost")
        expect(page.get_by_role("button", name="Take baseline")).to_be_disabled()
        lab.broker.stop()
        expect(banners).to_contain_text("Broker lost")
    expect(banners).to_contain_text("No connection")
    expect(plane).to_contain_text("LOST")


def test_text_stays_text(browser, lab, puppet):
    server = lab.enter(serve(lab.port))
    page = lab.enter(tab(browser, server.operator_address))
    avatar = lab.enter(tab(browser, server.avatar_address))
    expect(avatar.locator("#words")).to_be_enabled()
    puppet.say("session", topic=MARKUP)
    puppet.say("response", text=MARKUP)
    expect(page.locator("blockquote")).to_have_text(MARKUP)
    expect(page.locator("#response")).to_contain_text("high arousal and high valence")
    expect(avatar.locator("#caption")).to_have_text(MARKUP)
    assert page.locator("b").count() == avatar.locator("b").count() == 0

    puppet.say("response", why=None)
    expect(page.locator("#response")).to_contain_text("does not let this account")
    alert = {"id": "a", "kind": "stop", "turn_id": 1, "pseudonym": "P01", "raised_at": 0.0}
    puppet.say("alerts", standing=[alert | {"message": MARKUP}])
    expect(page.locator("#alert")).to_contain_text(MARKUP)


def test_a_break_and_the_state_of_the_recording_are_shown(browser, lab, puppet):
    page = lab.enter(tab(browser, lab.enter(serve(lab.port)).operator_address))
    banners = page.locator("#banners")
    puppet.say("session", breaks=2, missed_s=11.2, recording="paused")
    puppet.messages["health"]["recording"] |= {"state": "paused", "problem": "Start a session."}
    expect(banners).to_contain_text("restarted 2 times in this session, which lacks 12 s")
    expect(banners).to_contain_text("Recording paused Start a session.")
    expect(page.locator("#pills li.warn", has_text="Recording paused")).to_be_visible()
    puppet.messages["health"]["recording"] |= {"state": "on", "problem": "The file was moved."}
    expect(banners).to_contain_text("Recording The file was moved.")

    def reply(_client, _userdata, message):
        request_id = json.loads(message.payload)["id"]
        puppet.say(
            "reply/baseline", id=request_id, ok=True, code=None, error=None, warning="Mind this."
        )

    lab.ear.client.message_callback_add(lab.ear.prefix + "request/baseline", reply)
    page.click("#baseline")
    expect(page.locator("#calibration-result.warn")).to_contain_text("Mind this.")


@pytest.mark.slow
def test_both_pages_command_a_real_daemon(browser, lab):
    lab.record()
    lab.settings["console__port"] = port = live.free_port()
    console = lab.enter(live.start("console", **lab.settings))
    lab.daemon()
    ear = lab.listener()
    asked = []
    ear.client.message_callback_add(ear.prefix + "request/#", lambda _c, _u, m: asked.append(m))
    live.wait_until(lambda: "participant's page" in console.output)
    page = lab.enter(tab(browser, operator_address(console)))

    def press(name, expected, place="#controls-result"):
        page.get_by_role("button", name=name, exact=True).click(timeout=live.START_S * 1000)
        expect(page.locator(place)).to_contain_text(expected, timeout=live.START_S * 1000)

    page.get_by_label("Pseudonym").fill("P 1")
    press("Start", "Refused: pseudonym: Use up to 64 letters")
    page.get_by_label("Pseudonym").fill("P1")
    press("Start", "begun")
    page.select_option("#condition", "neutral")
    page.select_option("#override", "LALV")
    expect(page.locator("#banners")).to_contain_text("Override")
    page.fill("#topic", "lakeside")
    press("Set the topic", "opens the topic lakeside", "#response")
    ear.wait("session", lambda s: (s["pseudonym"], s["condition"]) == ("P1", "neutral"))
    page.fill("#label", "door slammed")
    press("Mark", "Marked “door slammed”")
    press("Take baseline", "begun", "#calibration-result")
    press("Save rating", "Refused: A rating needs", "#calibration-result")
    page.check("input[name=arousal][value='4']")
    press("Save rating", "Saved: arousal 4.", "#calibration-result")
    press("Calibrate", re.compile("Arousal: not used.*unchanged", re.S), "#calibration-result")

    def turns():
        calls = ((m.topic.rpartition("/")[2], json.loads(m.payload)) for m in asked)
        return [(verb, fields.get("text")) for verb, fields in calls if "turn" in verb]

    avatar = lab.enter(tab(browser, f"http://127.0.0.1:{port}/avatar"))
    avatar.locator("#words").press_sequentially("It is calm")
    live.wait_until(lambda: turns() == [("turn_start", None)])
    avatar.keyboard.press("Enter")
    expect(avatar.locator("#words")).to_have_value("")
    expect(avatar.locator("#caption")).to_have_text(ear.all("response")[-1]["text"])
    ear.wait("reply/speech_start")
    avatar.click("#push")  # A tap is no turn.
    avatar.mouse.down()
    live.wait_until(lambda: len(turns()) >= 3)
    assert turns()[1:] == [("turn_end", "It is calm"), ("turn_start", None)]
    avatar.mouse.up()
    live.wait_until(lambda: turns()[3:] == [("turn_end", None)])
    ear.wait("reply/speech_end")

    assert console.stop() == 0
    expect(avatar.locator("#notice")).to_have_text("Connecting…")
    lab.enter(live.start("console", **lab.settings))
    expect(avatar.locator("#words")).to_be_enabled()
    press("End", "ended")
