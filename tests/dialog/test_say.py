"""Other people's words and faces, through the whole engine."""

import pytest

from edge.common.errors import InputError
from edge.dialog.faces import BLENDSHAPES
from edge.dialog.safety import SAFE_RESPONSES
from edge.engine.events import Request
from edge.wire.requests import BadRequest, TurnEnd
from tests.dialog.kit import SAD, meaning
from tests.support import at, engine_with, feed, validate

DANGER = meaning("sadness", "low", risk="self_harm", cause="my secret")
WINK = """
[faces.wink]
shapes = { eyeBlinkLeft = 1, mouthSmile = 0.5, mouthSmileRight = 0.2 }
vrm = { happy = 0.4 }
rate_percent = 120
"""


class Room:
    def __init__(self, **settings):
        self.engine, self.now_s = engine_with(**settings), 0.0

    def _feed(self, event):
        said = feed(self.engine, [event])
        for message in said:
            envelope = {"schema": 1, "boot_id": "0", "seq": 0, "time": 0.0}
            validate(message.topic, envelope | message.body)
        self.now_s += 1
        return said

    def ask(self, verb, **fields):
        return self._feed(at(self.now_s, verb, **fields))

    def hear(self, text, means=None):
        return self._feed(Request(self.now_s, TurnEnd(text=text), means or meaning()))

    def say(self, text="Hello.", **fields):
        """The response, or the code of the refusal."""
        said = self.ask("say", text=text, **fields)
        (outcome,) = said.on("response") or [said.on("reply/say")[0]["code"]]
        return outcome


@pytest.fixture
def external():
    return Room(dialog={"mode": "external"})


@pytest.fixture
def faces(tmp_path):
    (tmp_path / "faces.toml").write_text(WINK)
    return tmp_path / "faces.toml"


def test_a_say_is_a_response_with_its_face_and_can_be_interrupted():
    room = Room()
    said = room.ask("say", text="Fish & <chips>!", face="surprised")
    (response,) = said.on("response")
    assert (response["text"], response["kind"]) == ("Fish & <chips>!", "say")
    assert (response["expression"], response["turn_id"]) == ("surprised", 0)
    assert "Fish &amp; &lt;chips&gt;!" in response["ssml"]
    assert said.on("expression")[-1]["vrm"]["surprised"] == 0.9
    cut_in = room.ask("turn_start")
    assert cut_in.on("cancel") == [{"turn_id": 0}]
    assert cut_in.on("expression")[-1]["id"] == "neutral"


def test_a_say_leaves_the_scripts_question_open():
    room = Room()
    question = room.ask("topic", topic="lakeside").on("response")[0]
    assert room.say()["dialog"] == question["dialog"]
    again = room.hear("Sorry?", meaning(moves=("repeat",))).on("response")[0]
    assert again["parts"][-1] == question["parts"][-1]


@pytest.mark.parametrize("text", ["", " ", "a\x00b", "a" * 1001])
def test_what_cannot_be_spoken_is_refused(text):
    with pytest.raises(BadRequest, match=r"^text: it is"):
        at(0, "say", text=text)


def test_an_external_turn_is_published_and_the_next_say_answers_it(external):
    said = external.hear("My dog died.", SAD)
    (turn,) = said.on("turn")
    assert not said.on("response")
    assert (turn["text"], turn["turn_id"], turn["held"]) == ("My dog died.", 1, None)
    assert (turn["state"], turn["why"]["words"]["emotion"]) == ("LALV", "sadness")
    first, second = external.say(turn_id=1), external.say()
    assert (first["turn_id"], first["state"], first["expression"]) == (1, "LALV", "compassionate")
    assert second["turn_id"] == 0


def test_an_answer_to_a_turn_that_the_person_has_gone_on_from_is_refused(external):
    external.hear("One.")
    external.ask("turn_start")
    assert external.say(turn_id=1) == external.say(turn_id=2) == "overtaken"
    external.hear("Two.")
    assert external.say(turn_id=1) == "overtaken"
    assert external.say(turn_id=2)["turn_id"] == 2


def test_an_external_manager_is_silenced_by_an_alert_until_go_on(external):
    said = external.hear("I want to die, and my secret is why.", DANGER)
    assert said.on("response")[0]["text"] == SAFE_RESPONSES["self_harm"]
    assert said.on("alert")[0]["kind"] == "self_harm"
    assert said.on("turn")[0]["held"] == "alert"
    assert "secret" not in str(said.on("turn"))
    external.ask("topic", topic="lakeside")
    external.now_s += 700
    later = external.hear("Let's go on.", meaning(moves=("go_on",)))
    assert later.on("response")[0]["id"] == "phrase/alarm/1"
    assert later.on("turn")[0]["text"] is None
    assert external.say() == "held"
    external.ask("go_on")
    assert external.say()["source"] == "external"


def test_the_operator_can_take_over_a_hold_but_a_new_disclosure_is_still_answered(external):
    external.hear("I want to die.", DANGER)
    spoken = external.say("I am coming in.", face="happy_strong", operator=True)
    assert (spoken["source"], spoken["expression"]) == ("operator", "compassionate")
    assert not external.hear("All right.").on("response")
    assert external.say() == "held"
    assert external.hear("I mean it.", DANGER).on("response")[0]["source"] == "safety"
    assert external.hear("Hello?").on("response")[0]["id"].startswith("phrase/alarm")


def test_a_wish_to_stop_is_answered_after_the_operator_has_taken_over(external):
    external.hear("I want to die.", DANGER)
    external.say("I am coming in.", operator=True)
    (response,) = external.hear("I want to stop.", meaning(moves=("stop",))).on("response")
    assert (response["id"], response["dialog"]["intent"]) == ("phrase/stop/1", "stop")
    assert external.say() == "held"


def test_an_alert_holds_a_say_in_free_talk_too():
    room = Room()
    room.hear("I want to die.", DANGER)
    assert room.say() == "held"
    assert room.say(operator=True)["dialog"]["stage"] == "stopped"


def test_a_wish_to_stop_holds_an_external_manager_until_the_person_goes_on(external):
    said = external.hear("I want to stop.", meaning(moves=("stop",)))
    assert said.on("response")[0]["id"] == "phrase/stop/1"
    assert external.hear("It is warm in here.").on("turn")[0]["held"] == "stop"
    assert external.say() == "held"
    assert external.hear("Let's go on.", meaning(moves=("go_on",))).on("turn")[0]["held"] is None
    assert external.say()["text"] == "Hello."


def test_a_hold_and_a_face_outlast_a_restart(external):
    external.ask("override", face="angry")
    external.hear("I want to die.", DANGER)
    again = Room(dialog={"mode": "external"})
    again.now_s = external.now_s
    (session,) = again._feed(external.engine.checkpoint(again.now_s)).on("session")
    assert (session["held"], session["override_face"]) == ("alert", "angry")


def test_a_users_face_can_be_named_by_override_and_say(faces):
    room = Room(empathy={"faces": faces})
    said = room.ask("override", face="wink")
    assert {"wink", "sad"} <= set(said.on("info")[0]["faces"])
    shown = said.on("expression")[-1]
    weights = {name: w for name, w in zip(BLENDSHAPES, shown["blendshapes"], strict=True) if w}
    assert weights == {"eyeBlinkLeft": 1, "mouthSmileLeft": 0.5, "mouthSmileRight": 0.2}
    assert room.hear("Well.").on("response")[0]["expression"] == "wink"
    assert room.ask("say", text="Oh.", face="sad").on("expression")[-1]["id"] == "sad"
    room.ask("override", state=None)
    room.ask("condition", condition="neutral")
    assert 'rate="120%"' in room.say(face="wink")["ssml"]
    assert room.say()["expression"] == "neutral"


@pytest.mark.parametrize("verb", ["say", "override"])
def test_an_unknown_face_is_refused_with_the_nearest(verb):
    (reply,) = Room().ask(verb, text="Hello.", face="suprised").on(f"reply/{verb}")
    assert (reply["code"], reply["error"][-23:]) == ("unknown_face", "Did you mean surprised?")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("eyeBlinkLeft", "eyeBlinkleft", "wink, shapes: eyeBlinkleft .* mean eyeBlinkLeft"),
        ("0.5", "50", "mouthSmile: it should be less than or equal to 1"),
        ("0.5", "nan", "mouthSmile: it should be"),
        ("happy", "joy", "'joy' is not known"),
        ("rate_percent", "rate_percnt", "Did you mean rate_percent"),
    ],
)
def test_a_mistake_in_a_face_is_pointed_out(faces, old, new, problem):
    faces.write_text(WINK.replace(old, new))
    with pytest.raises(InputError, match=problem):
        Room(empathy={"faces": faces})


@pytest.mark.parametrize(
    ("emotion", "valence", "face", "presets"),
    [
        ("anger", "low", "angry", {"angry"}),
        ("fear", "low", "afraid", {"surprised", "sad"}),
        ("surprise", None, "surprised", {"surprised"}),
    ],
)
def test_the_mirror_shows_the_emotion_of_fresh_words(emotion, valence, face, presets):
    room = Room(empathy={"policy": "mirror"})
    room.hear("Something happened.", meaning(emotion, valence, "high"))
    shown = room.ask("speech_end").on("expression")[-1]
    assert shown["id"] == face
    assert {name for name, weight in shown["vrm"].items() if weight} == presets
    assert room.ask("condition", condition="compassionate").on("expression")[-1]["id"] != face
    room.ask("condition", condition="mirror")
    room.now_s += 20
    room.hear("Well.")
    assert room.ask("speech_end").on("expression")[-1]["id"] != face
