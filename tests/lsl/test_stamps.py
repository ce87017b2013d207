"""Stamps of every quality, to places on the grid. Each sample's value is its true time."""

import numpy as np
import pytest

from firmware_bridge.errors import BridgeError
from firmware_bridge.stamps import StampedTimeline
from firmware_bridge.stream import Block, Gap, Stream
from firmware_bridge.timeline import Rows

HZ = 250.0


def true_times(seconds=30, clock=1.0):
    return 500 + np.arange(round(seconds * HZ)) / HZ * clock


def placed(true_s, stamps_s, values=None):
    """Each sample's error, and the gaps."""
    timeline = StampedTimeline(Stream("eeg", HZ, ("Cz",), lag_s=1.0), "it")
    values, events = true_s if values is None else values, []
    for part in np.array_split(np.arange(len(true_s)), len(true_s) // 50):
        rows = Rows.stamped(values[part, None], stamps_s[part])
        events += timeline.feed(rows, true_s[part[-1]] + 0.002)
    blocks = [event for event in events if isinstance(event, Block)]
    times_s = np.concatenate([its.start_s + np.arange(len(its.values)) / HZ for its in blocks])
    errors_s = times_s - np.concatenate([its.values[:, 0] for its in blocks])
    return errors_s, [event.lost_samples for event in events if isinstance(event, Gap)]


@pytest.mark.parametrize("clock", [1.0, 1.0003, 0.9997])
def test_exact_stamps_are_followed_and_each_loss_is_counted(clock):
    true_s = np.delete(true_times(clock=clock), [1000, *range(2010, 2017), *range(4000, 4300)])

    errors_s, gaps = placed(true_s, true_s)

    assert gaps == [1, 7, 300]
    assert np.abs(errors_s).max() < 0.001


@pytest.mark.parametrize("dates_back", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_chunks_that_are_stamped_on_arrival_are_evened_out(dates_back, seed):
    true_s = np.delete(true_times(), range(5000, 5200))
    chunks = true_s.reshape(-1, 10)
    delays_s = np.random.default_rng(seed).uniform(0, 0.03, (len(chunks), 1))
    stamps_s = delays_s + (chunks if dates_back else np.repeat(chunks[:, -1:], 10, axis=1))

    errors_s, gaps = placed(true_s, stamps_s.ravel())

    assert gaps == [pytest.approx(200, abs=8)]
    assert np.quantile(np.abs(errors_s), 0.95) < 0.004


@pytest.mark.parametrize("clock_s", [1.8e9, -499.0])
def test_stamps_of_another_clock_are_moved_to_their_arrival(clock_s, caplog):
    errors_s, gaps = placed(true_s := true_times(), true_s + clock_s)

    assert not gaps
    assert errors_s == pytest.approx(0.002, abs=1e-4)
    assert caplog.text.count("timed by their arrival") == 1


def test_rows_of_nan_are_a_gap():
    values = (true_s := true_times(2)).copy()
    values[[0, 70, 71, 72]] = np.nan

    errors_s, gaps = placed(true_s, true_s, values)

    assert gaps == [1, 3]
    assert np.abs(errors_s).max() < 1e-9


@pytest.mark.parametrize(
    ("stamps_s", "said"),
    [
        (true_times(clock=0.5), "do not come at its rate of 250 Hz"),
        (true_times(clock=1.25), "do not come at its rate of 250 Hz"),
        (true_times() - 400 * (true_times() > 510), "jumped"),
    ],
)
def test_a_wrong_rate_and_a_clock_that_jumps_are_refused(stamps_s, said):
    with pytest.raises(BridgeError, match=said):
        placed(stamps_s, stamps_s)
