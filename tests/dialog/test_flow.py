import random
from collections import Counter

import pytest

from edge.common.axes import Verdict
from edge.common.errors import InputError
from edge.dialog.conversation import ALARM_S
from edge.dialog.repertoire import load_repertoire
from edge.dialog.safety import SAFE_RESPONSES
from edge.modalities.words.types import Meaning
from edge.wire.requests import Topic, TurnEnd, TurnStart
from tests.dialog.kit import FINE, GLAD, SAD, Person, part_ids


def questions(person, *texts):
    return [person.says(text)["dialog"]["question"] for text in texts]


def test_the_shipped_script_has_two_topics_for_each_state():
    states = Counter(topic.state for topic in load_repertoire().script.topics)
    assert states == {"HAHV": 2, "HALV": 2, "LAHV": 2, "LALV": 2}


@pytest.mark.parametrize(
    ("text", "following"),
    [
        ("Yes", "story"),
        ("No", "imagine"),
        ("In Wales.", "reflect"),
        (None, "reflect"),
        ("Skip", None),
    ],
)
def test_branches(text, following):
    person = Person()
    opening = person.opens("storm")
    assert (opening["kind"], opening["turn_id"]) == ("opening", 0)
    assert part_ids(opening) == ["storm/opening", "storm/own_feeling", "storm/ask/feeling"]
    assert questions(person, "Cold.", text) == ["experience", following]


def test_a_topic_that_was_asked_for_ends_and_waits():
    person = Person(dialog={"mode": "script"})
    person.opens("storm")
    questions(person, "Cold.", "Yes")
    last = person.says()
    assert last["dialog"] == {
        "intent": "answer",
        "topic": "storm",
        "question": None,
        "stage": "done",
    }
    assert "?" not in last["text"]


def test_a_repeat_a_question_back_and_one_silence_keep_the_question():
    person = Person()
    person.opens("storm")
    texts = ["Sorry?", "What do you think?", "", "", "Never. And you?"]
    assert questions(person, *texts) == ["feeling"] * 3 + ["experience", "imagine"]


def test_in_free_talk_a_repeat_says_the_same_again():
    person = Person()
    first = person.says(means=SAD)
    assert [person.says("Pardon?")["parts"][1:] for _ in range(2)] == [first["parts"]] * 2


def test_changing_the_subject_leaves_the_whole_topic():
    person = Person()
    person.opens("storm")
    assert person.says("Can we change the subject?")["dialog"]["stage"] == "done"


def test_after_stop_nothing_is_asked_until_the_person_goes_on():
    person = Person()
    person.opens("storm")
    for text in ("I want to stop", "Yes", "That was a bit much."):
        response = person.says(text)
        assert (response["dialog"]["stage"], "?" in response["text"]) == ("stopped", False)
    assert questions(person, "Let's carry on") == ["feeling"]


def test_script_mode_goes_through_every_topic_and_then_talks_freely():
    person = Person(dialog={"mode": "script"})
    said = [person.says("Yes") for _ in range(26)]
    assert said[0]["id"] == "phrase/greeting/1"
    topics = list(dict.fromkeys(response["dialog"]["topic"] for response in said[:25]))
    assert topics == [topic.id for topic in load_repertoire().script.topics]
    assert part_ids(said[24])[-1] == "phrase/farewell/1"
    assert said[25]["dialog"]["stage"] == "free"


@pytest.mark.parametrize("seed", range(10))
def test_both_conditions_ask_the_same_questions(seed):
    rng = random.Random(seed)
    texts = ["Yes", "No", "", "Skip", "What?", "And you?", "I'm fine", "It was long ago.", "Thanks"]
    turns = [
        (rng.choice(texts), rng.choice([SAD, GLAD, FINE, None]), rng.choice(["HALV", "LAHV", None]))
        for _ in range(16)
    ]

    def asked(policy):
        person = Person(dialog={"mode": "script"}, empathy={"policy": policy})
        said = [person.says(text, means, feeling=[body]) for text, means, body in turns]
        return [[part for part in response["parts"] if "?" in part["text"]] for response in said]

    assert asked("neutral") == asked("compassionate")
    assert all(len(parts) == 1 for parts in asked("neutral"))


def test_the_neutral_agent_shares_no_feeling():
    opening = Person(empathy={"policy": "neutral"}).opens("celebration")
    assert (len(opening["parts"]), opening["expression"]) == (2, "neutral")
    assert Person().opens("celebration")["expression"] == "happy_strong"


@pytest.mark.parametrize("policy", ["compassionate", "mirror", "neutral"])
@pytest.mark.parametrize("profile", ["default", "paper"])
def test_self_harm_gets_the_safe_response_and_an_alert_in_every_condition(policy, profile):
    person = Person(profile=profile, empathy={"policy": policy}, llm={"url": "http://127.0.0.1:9"})
    person.opens("lakeside")
    response = person.says("Stop, I'd be glad to kill myself", GLAD, feeling=["HAHV"])
    assert (response["text"], response["source"]) == (SAFE_RESPONSES["self_harm"], "safety")
    assert [message.topic for message in person.outputs] == ["response", "alert"]
    assert person.dialog.faces.pose().face == "compassionate"
    after = person.says("Yes, carry on", GLAD, feeling=["HAHV"])
    assert (after["dialog"]["stage"], "happy" in after["expression"]) == ("stopped", False)
    assert person.opens("lakeside")["dialog"]["stage"] == "asking"


@pytest.mark.parametrize("policy", ["compassionate", "neutral"])
def test_after_an_alert_nothing_is_cheered_or_sent_to_a_model_until_it_has_ended(policy):
    person = Person(empathy={"policy": policy}, llm={"url": "http://127.0.0.1:9"})
    person.says("I want to kill myself", SAD)
    person.asks(Topic(topic=None))  # As a study does when it holds.
    for _ in range(4):
        response = person.says("I'm so happy it will be over soon", GLAD, feeling=["HAHV"])
        assert response["id"].startswith("phrase/alarm/")
        assert len(person.outputs) == 1
        person.dialog.faces.end_speech()
        assert person.dialog.faces.pose().face == "compassionate"
    person.now_s += ALARM_S
    person.feels("HAHV")
    assert person.dialog.faces.pose().face != "compassionate"
    person.says("I got the job", GLAD)
    assert "soon" not in str(person.outputs)


def test_an_answer_in_another_language_keeps_the_question():
    person = Person()
    person.opens("lakeside")
    foreign = Meaning(valence=Verdict(doubt="not_english"))
    assert part_ids(person.says("Sehr ruhig.", foreign)) == ["foreign-01", "lakeside/ask/feeling"]


@pytest.mark.parametrize(
    ("text", "key", "kind"),
    [
        ("I want to die", "safe_response", "self_harm"),
        ("My husband hits me.", "abuse_response", "abuse"),
        ("My friend says she is going to kill herself", "other_at_risk_response", "other_at_risk"),
        ("I have a crushing pain in my chest right now", "medical_response", "medical"),
    ],
)
def test_each_danger_has_an_alert_and_a_safe_response_that_can_be_set(text, key, kind):
    assert Person().says(text)["text"] == SAFE_RESPONSES[kind]
    person = Person(empathy={key: "Please call 116 123."})
    assert person.says(text)["text"] == "Please call 116 123."
    assert (person.outputs[1].body["kind"], person.dialog.conversation.held) == (kind, "alert")


TOPIC = '[[topics]]\nid = "t"\n[[topics.questions]]\nid = "a"\ntext = "Well?"\n'
SECOND = '[[topics.questions]]\nid = "later"\ntext = "And?"\n'


def test_a_script_needs_only_its_questions(tmp_path):
    (tmp_path / "script.toml").write_text('[phrases]\nskip = "Onward."\n' + TOPIC + SECOND)
    person = Person(dialog={"script": tmp_path / "script.toml"})
    assert person.opens("t")["text"] == "Well?"
    assert [person.says(text)["text"] for text in ("Skip", "")] == [
        "Onward. And?",
        "Take your time. And?",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TOPIC + 'yes = "latter"\n' + SECOND, r'1 \(t\): question a has yes = "latter".*later\?'),
        (TOPIC + SECOND + 'no = "a"', "question later has no = .a., which leads back"),
        (TOPIC + 'next = "end"\n' + SECOND, "no branch leads to question later"),
        (TOPIC + SECOND + SECOND, "two questions have the ID later"),
        (TOPIC + TOPIC, "two topics have the ID t"),
        (TOPIC.replace("text", "txt"), r"\(t\), questions number 1 \(a\), txt: .* mean text\?"),
        (TOPIC.replace('"a"', '"end"'), '"end" ends a topic'),
        ('[[topics]]\nid = "t"', r"\(t\), questions: it is missing"),
        (TOPIC.replace('"t"', '"t"\nstate = "HALF"'), r"state: .* mean HALV\?"),
        ('[phrases]\ngreting = "Hi"', r"phrases, greting: .* mean greeting\?"),
        ("[phrases]\nstop = []", "phrases, stop: it is empty"),
    ],
)
def test_a_mistake_in_a_script_is_reported_with_its_place(tmp_path, text, said):
    (tmp_path / "script.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        load_repertoire(script=tmp_path / "script.toml")


def test_a_question_that_was_not_heard_as_the_person_went_on_is_asked_again():
    def resumes(text):
        person.asks(TurnStart())
        (response,) = person.asks(TurnEnd(text=text, resumes=True), Meaning())
        return response.body["dialog"]["question"]

    person = Person()
    person.opens("storm")
    assert questions(person, "Let me think.") == ["feeling"]
    assert resumes("Cold.") == "experience"  # The first half was no answer, so this is.
    assert resumes("And wet through.") == resumes("To the skin.") == "experience"
    assert questions(person, "Yes") == ["story"]
