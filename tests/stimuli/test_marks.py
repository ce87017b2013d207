"""Where a mark is placed, and which stretch a rating of it covers."""

import pytest

from edge.engine.marks import placed
from edge.sessions import layout
from edge.sessions.ratings import rated_spans
from tests.support import at, engine_with, feed

UNIX_S = 1_798_200_000.0


def mark(arrived_s, happened_s, label="picture", **fields):
    return placed(at(arrived_s, "mark", label=label, time=UNIX_S + happened_s, **fields), UNIX_S, 0)


def warning(*asked):
    return feed(engine_with(), asked)[-1].body.get("warning", "")


@pytest.mark.parametrize("happened_s", [7199.96, 3.0, -20.0, 7200.5])
def test_a_mark_is_stored_with_its_senders_time_however_late_it_comes(happened_s):
    stored = layout.from_row(layout.to_row(sent := mark(7200, happened_s, trial=2), {}), {})
    assert stored == sent
    assert (stored.time_s, stored.onset_s) == (7200, pytest.approx(happened_s, abs=1e-6))
    assert not warning(stored)


@pytest.mark.parametrize("happened_s", [12.5 - UNIX_S, 999 * UNIX_S, -3600, 103])
def test_a_mark_from_a_wrong_clock_is_kept_at_its_arrival_with_a_warning(happened_s):
    assert (sent := mark(100, happened_s)).onset_s == 100
    assert "placed at its arrival" in warning(sent)


def test_a_field_that_looks_misspelt_is_kept_with_a_warning():
    assert "Did you mean duration_s?" in warning(mark(1, 1, duration=6))
    assert not warning(mark(1, 1, duration=6, duration_s=6, trial=1))


def test_a_rating_covers_the_stimulus_that_it_names():
    asked = [
        mark(16.5, 10, value="a.jpg", duration_s=6),
        mark(17, 17, "key", value="a.jpg"),
        mark(26, 20, stimulus=2050, duration_s=4),
        mark(30, 30, "film"),
        at(40, "rating", stimulus="a.jpg", arousal=9, scale_max=9),
        at(41, "rating", stimulus=2050, arousal=1),
        at(42, "rating", stimulus="film", arousal=1, until_s=2),
        at(43, "rating", stimulus="a.jpg", arousal=1, since_s=3),
        at(50, "rating", stimulus="b.jpg", arousal=1),
    ]
    spans = [(span.start_s, span.end_s) for span in rated_spans(asked)]
    assert spans == [(10, 16), (20, 24), (30, 40), (40, 43), (43, 50)]
    assert not warning(*asked[:5])
    assert "No mark has this stimulus" in warning(*asked)
