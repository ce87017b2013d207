import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.dsp.integrity import bridge_gaps
from edge.dsp.ring import Ring
from firmware_bridge.stream import Block, Stream

STREAM = Stream("ppg", 10.0, ("ppg",))


@given(st.lists(st.tuples(st.sampled_from(["block", "gap", "read"]), st.integers(1, 130))))
def test_a_ring_reads_as_the_tail_of_a_list(steps):
    ring, rows = Ring(STREAM, 5.0, 0.0), []
    for kind, count in [*steps, ("read", 50)]:
        if kind == "block":
            values = np.arange(len(rows), len(rows) + count, dtype=float)
            ring.write(Block(STREAM, len(rows) / 10, values[:, None]))
            rows += values.tolist()
        elif kind == "gap":
            ring.skip(count)
            rows += [np.nan] * count
        else:
            found = ring.read(len(rows) / 10, count / 10)[:, 0]
            np.testing.assert_array_equal(found, rows[-min(count, 50) :])
    assert ring.lost == np.isnan(rows).sum()


def test_samples_after_the_windows_end_are_not_read():
    ring = Ring(STREAM, 5.0, 0.0)
    ring.write(Block(STREAM, 0.0, np.arange(30.0)[:, None]))
    assert ring.read(2.0, 0.3)[:, 0].tolist() == [17, 18, 19]


def test_a_jump_in_time_is_a_gap_even_if_nobody_says_so():
    ring = Ring(STREAM, 5.0, 0.0)
    ring.write(Block(STREAM, 0.0, np.ones((10, 1))))
    ring.write(Block(STREAM, 3.0, np.ones((10, 1))))
    assert ring.lost == 20
    assert np.isnan(ring.read(4.0, 4.0)[:, 0]).tolist() == [False] * 10 + [True] * 20 + [False] * 10


def test_a_short_hole_is_drawn_over_and_a_long_one_is_marked():
    x = np.arange(100.0)[:, None].copy()
    x[[0, 10, 11, 99]] = x[50:60] = np.nan
    bridged, unknown, lost = bridge_gaps(x, 100.0)
    assert bridged[1:99, 0].tolist() == list(range(1, 99))
    assert (bridged[0, 0], bridged[99, 0], lost) == (1, 98, 14)
    assert np.flatnonzero(unknown).tolist() == list(range(50, 60))
    assert np.isnan(x[10, 0])  # The ring's own rows are not touched.
