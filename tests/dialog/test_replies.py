import itertools
import re
import xml.etree.ElementTree as ET
from dataclasses import replace
from typing import get_args

import pytest

from edge.common.axes import Verdict
from edge.common.errors import InputError
from edge.dialog.bank import StateTag
from edge.dialog.repertoire import load_repertoire
from edge.dialog.types import Act
from edge.modalities.words.types import Emotion, Need, Situation
from tests.dialog.kit import GLAD, SAD, STAND_INS, Person, meaning, part_ids, tags_of


def test_the_shipped_bank_is_large_and_covers_every_tag():
    replies = load_repertoire().bank.replies
    assert len({text for its in replies for text in its.lines.values()}) >= 300
    assert {its.state for its in replies} == set(get_args(StateTag))
    assert {its.act for its in replies} == set(get_args(Act))
    assert {emotion for its in replies for emotion in its.emotion} == set(get_args(Emotion))
    assert {need for its in replies for need in its.need} == set(get_args(Need))
    assert {about for its in replies for about in its.situation} == set(get_args(Situation))


@pytest.mark.parametrize(
    ("emotion", "valence", "tone", "act", "face"),
    [
        ("joy", "high", "joy", "celebrate", "happy_strong"),
        ("hope", "high", "warmth", "encourage", "happy_strong"),
        ("sadness", "low", "sympathy", "console", "compassionate"),
        ("fear", "low", "calm", "console", "compassionate"),
        ("anger", "low", "calm", "console", "compassionate"),
    ],
)
@pytest.mark.parametrize("policy", ["compassionate", "mirror"])
def test_the_reply_has_its_own_emotion(policy, emotion, valence, tone, act, face):
    sure = Verdict(valence, 0.98 if valence == "high" else 0.02)
    means = replace(meaning(emotion, arousal="high"), valence=sure, facts=("named",))
    response = Person(empathy={"policy": policy}).says(means=means)
    assert (response["emotion"], response["act"], response["expression"]) == (tone, act, face)
    assert emotion in tags_of(response["id"]).emotion


def test_the_neutral_policy_names_no_feeling():
    person = Person(empathy={"policy": "neutral"})
    for text, means in [("My dog died", SAD), ("yes", None), ("Who are you?", None), ("Hi", None)]:
        response = person.says(text, means, feeling=["HALV"])
        assert {tags_of(part).state for part in part_ids(response)} == {"neutral"}
        assert (response["expression"], response["emotion"]) == ("neutral", "neutral")
    assert response["state"] == "HALV"


def test_a_need_a_situation_and_a_cue_choose_among_the_lines(tmp_path):
    lost = meaning("anxiety", "low", need="advice")
    assert "advice" in {n for p in part_ids(Person().says(means=lost)) for n in tags_of(p).need}
    bereaved = Person().says(means=meaning("sadness", "low", situation="bereavement"))
    assert all("bereavement" in tags_of(part).situation for part in part_ids(bereaved))
    own = '[[replies]]\nstate = "LV"\nact = "console"\ncue = "died"\nlines.loss = "A loss."'
    (tmp_path / "bank.toml").write_text(STAND_INS + own)
    person = Person(empathy={"bank": tmp_path / "bank.toml"})
    assert [person.says(text, SAD)["id"] for text in ("I studied.", "Gran died.")] == ["a", "loss"]


def test_the_cause_is_said_back_as_text_but_not_every_time():
    person, cause = Person(), "your <b> & {thing} broke"
    said = [person.says(means=meaning("sadness", "low", cause_clause=cause)) for _ in range(3)]
    assert [cause in response["text"] for response in said[:2]] == [True, False]
    assert "".join(ET.fromstring(said[0]["ssml"]).itertext()) == said[0]["text"]


@pytest.mark.parametrize("means", [SAD, GLAD, meaning()])
def test_no_line_repeats_in_a_long_talk_and_the_tone_never_slips(means):
    person = Person()
    said = [person.says(means=means) for _ in range(120)]
    early = [part for response in said[:16] for part in part_ids(response)]
    assert len(set(early)) == len(early)
    assert all(a["id"] != b["id"] for a, b in itertools.pairwise(said))
    assert {tags_of(r["id"]).feeling.valence for r in said} == {means.valence.level}
    assert all(r["text"].count("?") <= 1 and not re.search("[{}]", r["text"]) for r in said)


def test_a_bank_may_be_tiny(tmp_path):
    own = '[[replies]]\nstate = "hahv"\nact = "Celebrate"\nlines.only = "Hooray!"'
    (tmp_path / "bank.toml").write_text(STAND_INS + own)
    person = Person(empathy={"bank": tmp_path / "bank.toml"})
    said = [person.says(feeling=["HAHV"])["text"] for _ in range(4)]
    assert said == ["Hooray!", "One.", "Hooray!", "Two."]
    assert person.says("What about you?")["text"] == "One."


MORE = STAND_INS + '[[replies]]\nstate = "LV"\nact = "console"\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "replies: it is missing"),
        (STAND_INS.replace(', b = "Two."', ""), "two or more lines"),
        (STAND_INS.replace("unknown", "unkown"), r"number 1 \(a\), state: .* mean unknown\?"),
        (MORE + 'emotions = "fear"\nlines.c = "Hi"', r"2 \(c\), emotions: .* mean emotion\?"),
        (MORE + 'emotion = "sadnes"\nlines.c = "Hi"', r"Did you mean sadness\?"),
        (MORE + 'lines.a = "Hi"', "two lines have the ID a"),
        (MORE + "lines.c = 5", r"2 \(c\), lines, c: it should be a valid string"),
        (MORE + 'lines.c = "\\u0001"', "lines, c: it is not plain text"),
        (MORE + 'lines."c d" = "Hi"', "lines, c d: an ID is"),
        (MORE + 'lines.c = "Sorry that {couse}."', "c has an unknown slot"),
        (MORE + 'lines.c = "Sorry that {cause."', "c has an unknown slot"),
        (MORE + 'lines.c = "Why?"', "c asks a question"),
        (MORE + "lines.c = Hello", "line 9"),
        ('[replies]\nstate = "LV"', r"headings in \[\[ \]\]"),
        ("version = 2" + STAND_INS, "version: it should be 1"),
    ],
)
def test_a_mistake_in_a_bank_is_reported_with_its_place(tmp_path, text, said):
    (tmp_path / "bank.toml").write_text(text)
    with pytest.raises(InputError, match=said) as caught:
        load_repertoire(tmp_path / "bank.toml")
    assert "bank.toml" in str(caught.value)
