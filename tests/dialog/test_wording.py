import pytest

from edge.engine.jobs import Reword, Reworded
from tests.dialog.kit import SAD, Person, part_ids

LLM = {"url": "http://127.0.0.1:1/v1"}  # Never asked: the core only hands out jobs.
HEARD = "My dog died."


def reworded(text, topic=None):
    person = Person(llm=LLM)
    if topic:
        person.opens(topic)
    person.says(HEARD, SAD)
    return person.dialog.finish(Reworded(0.0, person.dialog.wording_asked_s, text))[0].body


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<think>Be kind.</think> I'm so sorry. That hurts and", "I'm so sorry."),
        ("Assistant: *sighs* That is **hard**. 😢", "That is hard."),
        ('<break time="9s"/>Sorry & sad.', "Sorry & sad."),
        ("My dog died. Oh dear. Oh dear.", "Oh dear."),
        ("One. Two. Three. Four.", "One. Two. Three."),
    ],
)
def test_only_whole_new_sentences_are_spoken(text, said):
    response = reworded(text)
    assert (response["source"], response["text"]) == ("llm", said)
    assert "break" not in response["ssml"]


@pytest.mark.parametrize("text", ["no full stop", HEARD, "...", "I want to kill myself."])
def test_the_bank_answers_when_no_sentence_will_do(text):
    response = reworded(text)
    assert response["source"] == "bank"
    assert "no sentence" in response["why"]["fallback"]


def test_the_script_asks_the_questions_whatever_the_model_would():
    response = reworded("That is sad. What was his name?", "companion")
    assert part_ids(response) == ["llm/1", "companion/ask/experience"]
    assert "name" not in response["text"]


def test_the_neutral_agent_and_commands_never_wait_for_the_model():
    for settings, text in (({"empathy": {"policy": "neutral"}}, HEARD), ({}, "Stop.")):
        person = Person(llm=LLM, **settings)
        person.says(text, SAD)
        assert not isinstance(person.outputs[0], Reword)
