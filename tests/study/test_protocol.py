"""Protocols, orders, and the command's ways of showing them."""

from collections import Counter
from itertools import pairwise

import pytest

from edge.cli.main import main
from edge.common.errors import InputError
from edge.dialog.repertoire import load_repertoire
from edge.study.order import balanced_square, blocks, cycle
from edge.study.protocol import EXAMPLE, load_protocol
from edge.study.state import Study
from tests.study.kit import SHORT, write_protocol


def test_a_check_finds_a_topic_that_the_script_lacks(tmp_path, capsys):
    path = write_protocol(tmp_path, SHORT.replace("lakeside", "lakside"))
    assert main(["study", str(path), "--check"]) == 2
    assert "lacks the topic lakside" in capsys.readouterr().err


def test_the_example_has_the_published_shape_and_the_scripts_topics():
    example = load_protocol(EXAMPLE)
    assert {t.name: t.state for t in example.topics} == {
        t.id: t.state for t in load_repertoire().script.topics
    }
    assert (len(example.pictures), len(example.after_topic.items)) == (8, 8)
    assert [*Counter(item.scale for item in example.after_agent.items).values()] == [6, 4, 4, 5]
    assert any(item.reverse for item in example.after_agent.items)


@pytest.mark.parametrize("size", range(2, 10))
def test_a_square_balances_places_and_what_follows_what(size):
    rows = balanced_square(size)
    places = Counter(cell for row in rows for cell in enumerate(row))
    follows = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(set(places.values()))) == (size * size, 1)
    assert (len(follows), len(set(follows.values()))) == (size * (size - 1), 1)


@pytest.mark.parametrize(
    ("conditions", "topics", "split"), [(2, 8, True), (2, 8, False), (3, 5, False), (4, 2, False)]
)
def test_a_cycle_of_numbered_participants_is_exactly_balanced(conditions, topics, split):
    example = load_protocol(EXAMPLE)
    names = ["empathetic", "neutral", "mirror", "compassionate"][:conditions]
    changes = {"conditions": names, "topics": example.topics[:topics], "split_topics": split}
    protocol = example.model_copy(update=changes)
    cells = Counter(
        (block, condition, place, topic.name)
        for number in range(1, cycle(protocol) + 1)
        for block, (condition, its) in enumerate(blocks(protocol, f"P{number:02}"))
        for place, topic in enumerate(its)
    )
    places = topics // conditions if split else topics
    assert (len(cells), len(set(cells.values()))) == (conditions**2 * places * topics, 1)


def test_four_participants_of_the_example_already_balance_agents_and_states():
    orders = [blocks(load_protocol(EXAMPLE), f"P0{number}") for number in range(1, 5)]
    assert [order[0][0] for order in orders] == ["empathetic", "neutral"] * 2
    talks = [(c, place, t) for order in orders for c, its in order for place, t in enumerate(its)]
    assert set(Counter((c, place, t.state) for c, place, t in talks).values()) == {1}
    assert set(Counter((c, t.name) for c, _, t in talks).values()) == {2}


def test_a_copy_checks_and_a_pseudonyms_order_never_changes(tmp_path, capsys):
    assert main(["study", "example", "--copy", str(tmp_path / "mine")]) == 0
    assert main(["study", "example", "--copy", str(tmp_path / "mine")]) == 2
    check = ["study", str(tmp_path / "mine" / "protocol.toml"), "--check", "--participant"]
    for pseudonym, order in {
        "P01": "empathetic: celebration (HAHV), lakeside (LAHV), farewell (LALV), storm (HALV)",
        "heron": "neutral: alone (LALV), adventure (HAHV), unfairness (HALV), companion (LAHV)",
    }.items():
        assert main([*check, pseudonym]) == 0
        assert capsys.readouterr().out.splitlines()[-2] == order


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "Upgrade affectd"),
        ("version = 1", "", "version: it is missing"),
        ('"neutral"', '"nuetral"', "conditions number 2.*Did you mean neutral"),
        ('"neutral"', '"Empathetic"', "empathetic is listed twice"),
        ("picture =", "pictrue =", "topics number 1, pictrue.*Did you mean picture"),
        ("lake.svg", "sea.svg", "topics number 1, picture: cannot read .*sea.svg"),
        ("lake.svg", "short.toml", "browsers cannot show short.toml"),
        ('"LAHV"', '"calm"', "topics number 1, state"),
        ('id = "arousal"', 'id = "stirred"', 'after_topic.*id = "arousal"'),
        ('id = "valence"', 'id = "valence", reverse = true', "no reverse"),
        ("It was warm.", " ", r"items number 1 \(warm\), text: it is empty"),
        ('id = "cold"', 'id = "warm"', "after_agent, items: warm is listed twice"),
        ('"liking", r', '"a lot", r', r"items number 2 \(cold\), scale: .*no spaces"),
        ('name = "short"', 'name = "short"\nsplit_topics = true', "LAHV's topics .1. among 2"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_protocol(write_protocol(tmp_path, SHORT.replace(old, new)))


def test_quoted_numbers_capitals_and_windows_line_ends_change_nothing(tmp_path):
    typed = SHORT.replace("version = 1", 'version = "1"').replace("LAHV", "lahv")
    typed = typed.replace("[after_agent]", '[after_agent]\npoints = "5"').replace("\n", "\r\n")
    assert load_protocol(write_protocol(tmp_path, typed)) == load_protocol(write_protocol(tmp_path))


def test_progress_is_resumed_only_through_the_same_order(tmp_path):
    protocol = load_protocol(write_protocol(tmp_path))
    study = Study(protocol, "P01")
    study.progress.move_to(3)
    study.store.save()
    assert study.store.path.stat().st_mode & 0o777 == 0o600
    assert str(Study(protocol, "P01").step) == "talk neutral lakeside"
    changed = protocol.model_copy(update={"conditions": ["mirror", "neutral"]})
    with pytest.raises(InputError, match="have changed"):
        Study(changed, "P01")
    study.progress.finished = True
    study.store.save()
    with pytest.raises(InputError, match="has finished"):
        Study(protocol, "P01")
    study.store.path.write_text("{")
    with pytest.raises(InputError, match="damaged"):
        Study(protocol, "P01")
    assert Study(changed, "P01", restart=True).progress.position == 0
