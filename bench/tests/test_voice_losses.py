from unittest.mock import Mock

import pytest

from bench import one_core, voice
from bench.voice import signals_kept, words_lost

SAID = "we went down to the market and came home"


@pytest.mark.parametrize(
    ("live", "as_file", "lost"),
    [
        ("We went down to the marked, and came home.", SAID, 0),
        ("we went downtown market and came home", SAID, 0),
        (SAID, f"so {SAID}", 0),
        ("we went to the market and came home", "we went to the market and came home", 0),
        ("we went down to the market", SAID, 3),
        ("we went down to the marked", SAID, 3),
        ("", SAID, 9),
    ],
)
def test_a_word_is_lost_if_it_is_missing_and_not_if_it_is_misheard(live, as_file, lost):
    assert words_lost(live, as_file, SAID) == lost


def test_hops_are_missed_in_the_middle_and_at_the_end():
    health = {"devices": {}, "microphone": {"lost_s": 0}}
    heard = {"affect": [{"end_s": 5.0}, {"end_s": 15.0}], "health": [health]}
    kept = signals_kept(Mock(all=heard.get), lasted_s=25.5)
    assert (kept["hops"], kept["hops_lost"]) == (4, 2)


def test_a_computer_without_cgroups_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr(one_core, "_ROOT", tmp_path)
    with pytest.raises(one_core.Unavailable, match="Run this as root"), one_core.OneCore():
        pass


def test_missing_clips_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.voice.kit.DATA", tmp_path)
    with pytest.raises(one_core.Unavailable, match=r"there is no .*clips\.csv"):
        voice.measure()


def test_missing_models_are_told_with_their_command(tmp_path, monkeypatch):
    monkeypatch.setattr(voice, "clips", dict)
    with pytest.raises(one_core.Unavailable, match="affectd models"):
        voice.measure(count=0, models_dir=tmp_path)
