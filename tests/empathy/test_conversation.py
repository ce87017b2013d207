import itertools

import pytest

from edge.affect.types import Feeling
from edge.empathy.bank import GROUPS, load_bank
from edge.empathy.conversation import Conversation
from edge.errors import InputError

UNKNOWN = '[unknown]\na = "One."\nb = "Two."\n'


def talk(policy="compassionate", bank=None):
    return Conversation(load_bank(bank), policy, fresh_for_s=11)


def turn(conversation, *states, start_s=0.0):
    conversation.start_turn()
    for n, state in enumerate(states):
        conversation.observe(start_s + 5 * n, Feeling.of(state) if state else Feeling(), 1.0)
    return conversation.end_turn(start_s + 5 * len(states))


def test_the_turns_most_frequent_state_is_answered():
    answer = turn(talk(), "LALV", "HAHV", None, None, None, "LALV", "HALV")
    assert (answer.feeling.state, answer.line.group, answer.basis) == ("LALV", "LALV", "turn")
    assert (answer.agreeing, answer.estimates) == (2, 4)


def test_a_tie_goes_to_the_later_state():
    assert turn(talk(), "HAHV", "LALV", "LALV", "HAHV").feeling.state == "HAHV"


def test_estimates_before_a_turn_count_only_if_it_has_none_and_they_are_fresh():
    conversation = talk()
    for time_s in (0, 5, 10):
        conversation.observe(time_s, Feeling.of("HALV"), 1.0)
    short = turn(conversation, start_s=12)
    assert (short.feeling.state, short.basis) == ("HALV", "latest")
    late = turn(conversation, None, None, start_s=15)
    assert (late.feeling.state, late.basis, late.line.group) == (None, "none", "unknown")
    assert turn(conversation, "LAHV", start_s=30).feeling.state == "LAHV"


@pytest.mark.parametrize(
    ("feeling", "group"),
    [(Feeling("high"), "HA"), (Feeling("low"), "LA"), (Feeling(None, "low"), "LV")],
)
def test_a_half_known_feeling_is_answered_by_its_axis(feeling, group):
    conversation = talk()
    conversation.observe(0, feeling, 1.0)
    assert conversation.end_turn(1).line.group == group


def test_the_neutral_policy_names_no_feeling():
    answer = turn(talk("neutral"), "HAHV")
    assert (answer.line.group, answer.face, answer.feeling.state) == ("neutral", "neutral", "HAHV")


def test_no_line_repeats_before_its_group_is_used_up():
    conversation, size = talk(), len(load_bank()["HALV"])
    said = [turn(conversation, "HALV").line.id for _ in range(3 * size)]
    assert all(len(set(said[n : n + size])) == size for n in range(2 * size))


def test_a_group_of_one_does_not_repeat_either(tmp_path):
    (tmp_path / "bank.toml").write_text(f'{UNKNOWN}[HAHV]\nonly = "Hooray!"')
    conversation = talk(bank=tmp_path / "bank.toml")
    said = [turn(conversation, "HAHV").line.id for _ in range(6)]
    assert said[0] == "only"
    assert all(a != b for a, b in itertools.pairwise(said))


def test_the_shipped_bank_has_every_group():
    assert all(len(load_bank()[group]) >= 4 for group in GROUPS)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[HAHV]\nx = "Hi"', r"two or more responses under \[unknown\]"),
        (f'{UNKNOWN}[hahv]\nx = "Hi"', "Did you mean HAHV"),
        (f'{UNKNOWN}[HAHV]\na = "Hi"', "has that ID too"),
        (f"{UNKNOWN}c = 5", r"\[unknown\] c is not plain text"),
        (f'{UNKNOWN}c = "\\u0001"', "not plain text"),
        (f"{UNKNOWN}c = Hello", "line 4"),
    ],
)
def test_a_mistake_in_a_bank_is_reported_with_its_place(tmp_path, text, said):
    (tmp_path / "bank.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        load_bank(tmp_path / "bank.toml")
