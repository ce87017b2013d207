import numpy as np
import pytest

from firmware_bridge.stream import Block, Gap, Stream
from firmware_bridge.timeline import Rows, Timeline
from tests.sources.kit import UV_PER_COUNT, Heard

STREAM = Stream("eeg", 250.0, ("Cz",))


def play(arrive_s, numbers=None, counters=None, wrap_s=1.024):
    """Reads every 0.1 s what has arrived. Each row's value is its number."""
    numbers = np.arange(len(arrive_s)) if numbers is None else numbers
    steps = (np.diff(numbers if counters is None else counters, prepend=-1) - 1) % 256 + 1
    timeline, heard, n_read = Timeline([STREAM], wrap_s), Heard(), 0
    for now_s in np.arange(0.1, arrive_s[-1] + 0.2, 0.1):
        end = np.searchsorted(arrive_s, now_s)
        rows = Rows(steps[n_read:end], numbers[n_read:end, None] * UV_PER_COUNT)
        heard += timeline.feed(rows, now_s)
        n_read = end
    assert heard.n_rows("eeg") == len(numbers)
    assert (np.diff(heard.times_s("eeg")) > 0).all()
    return heard


@pytest.mark.parametrize("ppm", [-3000, 0, 100, 3000])
def test_times_follow_a_drifting_clock_through_jitter(ppm):
    sampled_s = np.arange(150_000) / 250 / (1 + ppm / 1e6)
    jitter_s = np.random.default_rng(0).exponential(0.01, len(sampled_s))

    heard = play(np.maximum.accumulate(sampled_s + jitter_s))

    assert np.abs(heard.times_s("eeg") - sampled_s)[500:].max() < 0.04
    assert not heard.gaps("eeg")


@pytest.mark.parametrize("stall_s", [0.6, 1.024, 3.0, 15.0])
@pytest.mark.parametrize("rows_per_s", [1e6, 349], ids=["at once", "at 115200 baud"])
def test_a_backlog_after_a_stall_is_no_gap_and_moves_no_time(stall_s, rows_per_s):
    sampled_s = np.arange(20_000) / 250
    backlog_s = 5 + stall_s + (np.arange(20_000) - 1250) / rows_per_s

    heard = play(np.where(sampled_s < 5, sampled_s, np.maximum(sampled_s, backlog_s)))

    assert not heard.gaps("eeg")
    assert np.median(np.abs(heard.times_s("eeg") - sampled_s)) < 0.005


@pytest.mark.parametrize("n_lost", [1, 127, 255, 256, 257, 512, 700, 5000])
def test_a_loss_of_any_length_is_counted_exactly_where_it_was(n_lost):
    numbers = np.r_[:1010, 1010 + n_lost : 2000 + n_lost]

    heard = play(numbers / 250 + 0.003, numbers)

    assert heard.gaps("eeg") == [Gap("eeg", pytest.approx(4.04, abs=0.01), n_lost)]
    heard.assert_whole("eeg")


@pytest.mark.parametrize("jump", [-3, 130])
def test_a_counter_that_jumps_breaks_the_signal_but_not_the_time(jump):
    numbers = np.arange(2000)

    heard = play(numbers / 250, counters=numbers + jump * (numbers > 1010))

    assert 1 <= heard.lost("eeg") <= 3
    assert heard.times_s("eeg") == pytest.approx(numbers / 250, abs=0.02)


def test_without_a_counter_the_host_clock_measures_an_outage():
    numbers = np.r_[:1000, 1450:2000]

    heard = play(numbers / 250, numbers, counters=np.arange(len(numbers)), wrap_s=None)

    assert heard.lost("eeg") == pytest.approx(450, abs=2)


def test_a_reconnection_is_a_gap_in_every_signal():
    streams = [Stream("ppg", 100.0, ("ppg",)), Stream("eda", 100.0, ("eda", "range"))]
    timeline, rows = Timeline(streams, 512.0), Rows(np.ones(10, int), np.ones((10, 3)))
    timeline.feed(rows, 1.0)

    timeline.restart(512.0)
    events = timeline.feed(rows, 8.1)

    assert [type(event) for event in events] == [Gap, Block, Gap, Block]
    assert [gap.lost_samples for gap in events[::2]] == [700, 700]
    assert events[3].stream is streams[1]
    assert events[3].values.shape == (10, 2)
    assert events[3].values.flags.c_contiguous
    assert events[3].start_s == pytest.approx(8.01)


def test_late_rows_that_are_still_held_at_the_end_come_after_a_gap():
    timeline, rows = Timeline([STREAM], 1.024), Rows(np.ones(25, int), np.ones((25, 1)))
    timeline.feed(rows, 1.0)
    assert timeline.feed(rows, 1.1 + 1.024) == []

    gap, block = timeline.flush(5.0)

    assert (gap.lost_samples, len(block.values)) == (256, 25)
