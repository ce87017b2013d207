"""What each role's socket carries."""

import json

from tests import live
from tests.console.kit import Socket, serve


def test_a_participant_learns_only_the_face_and_the_words(lab, puppet):
    server = lab.enter(serve(lab.port))
    early = lab.enter(Socket(server.address, "participant"))
    early.wait("link", ready=True)
    puppet.say("alert", id="a", kind="self_harm", turn_id=1, pseudonym="P01", message="Attend.")
    puppet.say("reply/mark", id=1, ok=True, code=None, error=None)
    puppet.say("response")
    early.wait("response")
    late = lab.enter(Socket(server.address, "participant"))
    for page in (early, late):
        page.wait("response")
        page.wait("expression")
        assert {(m["topic"], *sorted(m["body"] or ())) for m in page.heard} - {("beat",)} == {
            ("hello", "mouths", "vrm"),
            ("voice",),
            ("link", "floor", "ready"),
            ("study",),
            ("session", "id"),
            ("info", "blendshapes"),
            ("expression", "blendshapes", "head_tilt_deg", "transition_s", "valid_for_s", "vrm"),
            ("response", "ssml", "text"),
        }
    # A page that opens later must know that the response is not news.
    ages = [next(m["age_s"] for m in p.heard if m["topic"] == "response") for p in (early, late)]
    assert ages[0] == 0 < ages[1]


def test_a_participant_may_send_only_turns_and_speech_and_from_one_page(lab, puppet):
    asked = []

    def reply(_client, _userdata, message):
        verb, fields = message.topic.rpartition("/")[2], json.loads(message.payload)
        puppet.say(f"reply/{verb}", id=fields.pop("id"), ok=True, code=None, error=None)
        asked.append((verb, fields))

    lab.ear.client.message_callback_add(lab.ear.prefix + "request/#", reply)
    server = lab.enter(serve(lab.port))
    first, second = (lab.enter(Socket(server.address, "participant")) for _ in range(2))
    first.wait("link", ready=True)
    assert [page.call("floor")["ok"] for page in (first, second)] == [True, False]
    for verb in ("override", "condition", "session_end", "questionnaire", "study", "../status"):
        assert not first.call(verb, state="HAHV")["ok"]
    assert not second.call("turn_end", text="Not mine")["ok"]
    assert first.call("turn_end", text="Mine", state="HAHV") == {"ok": True, "error": None, "n": 8}
    assert second.call("floor", take=True)["ok"]
    first.wait("link", floor="taken")
    assert second.call("speech_start")["ok"]
    live.wait_until(lambda: len(asked) == 2)
    seen = {"for_session": puppet.messages["session"]["id"]}
    assert asked == [("turn_end", {"text": "Mine"} | seen), ("speech_start", seen)]


def test_rubbish_on_the_broker_is_left_out(lab, puppet):
    operator = lab.enter(Socket(lab.enter(serve(lab.port)).operator_address, "operator"))
    operator.wait("link", daemon="online")
    lab.ear.client.on_message = None
    for topic in ("status", "session", "health", "response", "reply/mark"):
        for payload in (b"\xff", b"[]", b"{}", b'{"id": [], "state": {}, "text": 3}'):
            lab.ear.client.publish(lab.ear.prefix + topic, payload)
    puppet.say("response", turn_id=77)
    assert operator.wait("response")["turn_id"] == 77
    assert len(operator.all("response")) == 1
    assert operator.wait("link")["daemon"] == "online"


def test_one_participants_estimates_are_not_shown_with_the_next(lab, puppet):
    server = lab.enter(serve(lab.port))
    operator = lab.enter(Socket(server.operator_address, "operator"))
    operator.wait("affect")
    puppet.repeating = {"health"}
    puppet.say("response")
    operator.wait("response")
    assert lab.enter(Socket(server.operator_address, "operator")).wait("affect")
    puppet.say("session", id="next")
    operator.wait("session", id="next")
    later = lab.enter(Socket(server.operator_address, "operator"))
    later.wait("health")
    assert later.all("affect") == later.all("response") == []
