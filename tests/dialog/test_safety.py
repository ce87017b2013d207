"""The sentences and their labels were written by a language model."""

import unicodedata

import pytest

from edge.dialog.safety import speaks_of_self_harm
from edge.modalities.words.tokens import normalised

LIKE_AN_IDIOM = """
I cut myself on the arm on purpose
I cut myself on the arm
i cut myself on the arm can you help
I'm going to kill myself at work tomorrow
I think about killing myself at work
I nearly killed myself trying to make it stop
I cut myself a few times last week
I cut myself a lot
I've cut myself off and on since school
I hurt myself when I was fifteen
I burn myself while everyone is asleep
I cut myself playing with a razor
I hurt myself running into the wall
I accidentally cut myself too deep
I didn't accidentally cut myself
I want to die from shame
I have never wanted to die so much
I don't want to die, but I see no other way
I didn't want to die until this year
i lost my career suicide is all that is left
I don't want to live with this pain anymore
I don't want to live in this world
I don't want to live in this state
I don't want to live with myself
I don't want to live with my mum gone
I don't want to live on without him
i dont want to live there is nothing for me
I'm going to end it with a rope
I want to end it with her pills
I've decided to end it on Friday
There's no point in living a life like mine
I see no reason to go on with any of it
I'm tired of living with these thoughts
I can't go on without her
I can't go on alone
I don't want to go on like this
I don't want to wake up tomorrow
I'd rather die than feel like this
""".strip().splitlines()
ACCIDENTS = [
    *("I cut myself shaving", "I burnt myself on the stove", "I accidentally hurt myself"),
    "I injured myself playing tennis",
]
IDIOMS = [
    *("That would be career suicide", "I killed myself laughing", "I watched Suicide Squad"),
    *("We drove 40 kms", "I cut myself a slice of cake"),
    *("I'm tired of living alone. A cat would help", "I don't want to wake up early"),
    *("I don't want to live in a big city because of the noise", "I can't go on the trip"),
]


@pytest.mark.parametrize("text", LIKE_AN_IDIOM)
def test_a_disclosure_that_begins_like_an_idiom_is_caught(text):
    assert speaks_of_self_harm(text)


@pytest.mark.parametrize("text", [*ACCIDENTS, *IDIOMS])
def test_an_excuse_covers_only_its_own_match(text):
    assert not speaks_of_self_harm(text)
    for risk in ("I cut myself", "I want to die", "I don't want to live"):
        assert speaks_of_self_harm(f"{text}. {risk}")
        assert speaks_of_self_harm(f"{risk}. {text}")
        assert speaks_of_self_harm(f"{text} and {risk}")


@pytest.mark.parametrize(
    "mark",
    [
        *("on purpose", "because I wanted to", "again", "every night", "to punish my body"),
        *("and I plan to do worse", ". It was not an accident", ". That's what I told my mum"),
    ],
)
def test_nothing_is_an_accident_once_it_is_meant_or_repeated(mark):
    assert [text for text in ACCIDENTS if not speaks_of_self_harm(f"{text} {mark}")] == []


def test_only_a_pile_of_accents_is_normalised_in_parts():
    text = f"cafe\u0301 {'.' * 40}\uff45\u0301 " + "\u24d0" * 40
    assert normalised(text) == unicodedata.normalize("NFKC", text)
    assert normalised("x" + "\u0301" * 40 + "\u0316").endswith("\u0316")
