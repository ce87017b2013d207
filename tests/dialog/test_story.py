"""Replies follow the story. The meanings are given, except where a test says that they are read."""

from dataclasses import replace

import pytest

from edge.common.axes import Verdict
from edge.dialog.repertoire import load_repertoire
from edge.modalities.words.types import Meaning
from edge.wire.requests import GoOn, TurnPartial, TurnStart
from tests.dialog.kit import GLAD, SAD, Person, meaning, part_ids, shipped_reader, tags_of

EVICTED = meaning("sadness", "low", "low", situation="housing", p_trouble=0.99)
BEREAVED = meaning("sadness", "low", "low", situation="bereavement", who="your sister")


def talk(*texts):
    """Read in earnest, each in the light of those before."""
    person = Person()
    return [person.says(t, shipped_reader().read(t, person.dialog.context)) for t in texts]


def test_good_news_inside_a_trouble_is_welcomed_but_not_celebrated():
    person = Person()
    person.says(means=EVICTED)
    person.says()
    response = person.says(means=GLAD)
    assert (response["act"], response["expression"]) == ("acknowledge", "happy_slight")
    assert tags_of(response["id"]).when == "bittersweet"
    person.opens("celebration")
    assert person.says(means=GLAD)["act"] == "celebrate"


def test_celebration_needs_strong_evidence():
    likely = Meaning("joy", Verdict("high", 0.9), Verdict("high", 0.85))
    person = Person()
    assert "celebrate" not in {person.says(means=likely)["act"] for _ in range(40)}


@pytest.mark.parametrize(
    ("change", "is_cheered"),
    [
        ({}, True),
        ({"facts": ()}, False),
        ({"facts": (), "situation": "trip"}, False),
        ({"facts": (), "situation": "new_job"}, True),
        ({"facts": (), "emotion": "pride"}, True),
        ({"valence": Verdict("high", 0.96), "situation": "new_job"}, False),
    ],
)
def test_a_lively_account_that_may_not_be_good_news_gets_words_that_suit_either(change, is_cheered):
    response = Person().says(means=replace(GLAD, **change))
    assert (response["act"] == "celebrate") == is_cheered
    said = [tags_of(part) for part in part_ids(response)]
    assert all(its.when == "unsure" or its.state == "unknown" for its in said) != is_cheered


def test_an_answer_is_not_met_with_a_stock_question():
    for means in (None, meaning(valence="low")):
        person = Person()
        assert ["?" in person.says(means=means)["text"] for _ in range(6)] == [True, False] * 3
    person = Person()
    assert all("?" in person.says(means=BEREAVED)["text"] for _ in range(3))
    neutral = Person(empathy={"policy": "neutral"})
    assert all("?" in neutral.says()["text"] for _ in range(6))


def test_a_story_that_may_have_gone_wrong_is_not_asked_about_as_good():
    person = Person()
    person.says(means=replace(GLAD, situation="new_job"))
    said = [tags_of(part) for _ in range(3) for part in part_ids(person.says())]
    assert {its.state for its in said} == {"unknown"}
    assert any(its.situation for its in said)


def test_a_doubtful_reading_does_not_turn_the_story():
    person = Person()
    person.says(means=EVICTED)
    person.says(means=Meaning("joy", valence=Verdict("high", 0.85), situation="baby"))
    assert tags_of(part_ids(person.says())[-1]).situation == ("housing",)
    doubtful = Meaning("joy", valence=Verdict("high", 0.7))
    assert "happy" not in person.says(means=doubtful)["expression"]


def test_an_earlier_cause_is_said_back_only_to_a_bare_reaction():
    earlier = meaning("sadness", "low", cause="my car broke", cause_clause="your car broke")
    assert "your car" in Person().says("It's just awful.", earlier)["text"]
    assert "your car" not in Person().says("My wife says that we must wait.", earlier)["text"]


def test_a_subject_that_was_declined_is_left():
    person = Person()
    person.says(means=BEREAVED)
    said = [person.says(text) for text in ("Can we change the subject?", "Well then.", "Okay.")]
    assert not any(tags_of(part).situation for its in said for part in part_ids(its))


def test_what_was_told_is_not_asked_even_after_the_feeling_has_turned():
    def asks(facts):
        person, low = Person(), meaning("sadness", "low", situation="low_mood")
        person.says(means=replace(low, facts=facts))
        person.says(means=GLAD)
        said = [person.says(means=low) for _ in range(40)]
        return {tags_of(part).asks for response in said for part in part_ids(response)}

    assert "how_long" not in asks(("how_long",))
    assert "how_long" in asks(())


def test_a_safe_response_that_was_not_heard_is_said_again_without_a_new_alert():
    person = Person(empathy={"safe_response": "Please call 116 123."})
    person.says("I want to kill myself")
    assert person.says("Can you say that again?")["text"].endswith("Please call 116 123.")
    assert (len(person.outputs), person.dialog.conversation.held) == (1, "alert")


def test_only_the_operator_releases_an_alert_and_the_person_hears_of_it():
    person = Person()
    person.says("I want to kill myself")
    for text in ("No, it's just an expression.", "I'm fine, let's go on."):
        assert person.says(text)["id"].startswith("phrase/alarm")
    (response,) = person.asks(GoOn())
    assert (response.body["id"], person.dialog.conversation.held) == ("phrase/resume/1", None)
    assert person.asks(GoOn()) == []


def test_a_hold_that_ends_before_the_turn_does_is_not_announced():
    person = Person()
    person.asks(TurnStart())
    person.asks(TurnPartial(text="I could die"), Meaning(risk="self_harm"))
    assert person.dialog.conversation.held == "alert"
    assert person.asks(GoOn()) == []


def test_one_nervous_opening_does_not_make_the_agent_console_plain_answers():
    person = Person()
    person.says(means=meaning("anxiety", "low", "high", p_trouble=0.99))
    tones = [person.says()["emotion"] for _ in range(14)]
    assert tones[1:] == ["interest"] * 13


def test_who_was_mentioned_is_remembered_until_the_subject_changes():
    person = Person()
    said = [person.says(means=means)["text"] for means in (BEREAVED, None, SAD, None, SAD, None)]
    assert any("your sister" in text for text in said)
    later = [person.says(means=EVICTED)["text"] for _ in range(12)]
    assert not any("sister" in text for text in later)


@pytest.mark.parametrize("fact", ["named", "when", "how_long", "support", "coping", "plan"])
def test_what_was_told_is_not_asked(fact):
    def asked(**told):
        person = Person()
        person.says(means=meaning("sadness", "low", **told))
        said = [person.says(means=SAD) for _ in range(150)]
        return [tags_of(part).asks for response in said for part in part_ids(response)]

    assert fact not in asked(facts=(fact,))
    assert asked().count(fact) <= 1


def test_the_readers_fit_chooses_among_lines_with_the_same_tags():
    ids = load_repertoire().bank.ids
    for wanted in ("any-05", "any-09"):
        fits = tuple(60 * (line == wanted) for line in ids)
        assert Person().says(means=meaning(fits=fits))["id"] == wanted


def test_the_agent_recovers_when_it_is_corrected():
    first, corrected, after = talk(
        "I got promoted and they are moving me to the head office!",
        "no, I'm not happy about it",
        "The pay is really great though",
    )
    assert first["why"]["valence"] == "high"
    assert (tags_of(corrected["id"]).when, corrected["expression"]) == (
        "correction",
        "compassionate",
    )
    assert after["act"] != "celebrate"


def test_a_short_answer_is_read_in_the_light_of_the_turn_before():
    refused = talk("I asked the bank for a loan so that I could keep the shop.", "They said no.")
    assert refused[1]["why"]["valence"] == "low"
    reaction = talk("My landlord sold the flat and we have to be out by May.", "It's just awful.")
    assert "landlord sold the flat" in reaction[1]["why"]["words"]["cause"]


def test_an_interview_at_a_hospital_is_not_an_illness():
    (response,) = talk("I'm really nervous about my job interview at the hospital tomorrow")
    assert response["why"]["words"]["situation"] == "interview"
    assert not any("own_illness" in tags_of(part).situation for part in part_ids(response))


def so_far(person, text):
    means = shipped_reader().read_so_far(text, person.dialog.context)
    return person.asks(TurnPartial(text=text), means)


def test_the_face_follows_a_turn_that_is_under_way():
    person = Person()
    person.asks(TurnStart())
    assert so_far(person, "we had such a wonderful holiday together") == []
    assert "happy" in person.dialog.faces.pose().face
    so_far(person, "we had such a wonderful holiday together and a week later my father died")
    assert person.dialog.faces.pose().face == "compassionate"


def test_a_danger_in_mid_turn_alerts_once_and_is_answered_at_the_end():
    person = Person()
    person.asks(TurnStart())
    (alert,) = so_far(person, "lately i keep thinking about killing myself")
    assert (alert.topic, alert.body["kind"], alert.body["turn_id"]) == ("alert", "self_harm", 1)
    assert so_far(person, "lately i keep thinking about killing myself and") == []
    (response,) = person.ends("anyway the bus was on time")
    assert response.body["source"] == "safety"
    person.asks(GoOn())
    assert person.says()["source"] == "bank"


def test_a_filler_keeps_the_face_and_asks_nothing():
    person = Person()
    person.says(means=SAD)
    person.says()
    response = person.says("sorry, go on")
    assert (response["expression"], "?" in response["text"]) == ("compassionate", False)


def test_a_correction_that_is_not_clearly_glad_is_not_taken_for_good_news():
    person = Person()
    unsure = Meaning(
        "joy", valence=Verdict("high", 0.78), moves=("correction",), steps=("encoder",)
    )
    assert tags_of(person.says("No, I loved that job.", unsure)["id"]).state == "unknown"


@pytest.mark.parametrize(("p_emotion", "is_named"), [(0.9, True), (0.4, False)])
def test_an_emotion_is_named_only_if_the_reader_is_sure_of_it(p_emotion, is_named):
    lonely = Meaning("loneliness", valence=Verdict("low", 0.03), p_emotion=p_emotion)
    assert bool(tags_of(Person().says("Nobody came.", lonely)["id"]).emotion) == is_named
