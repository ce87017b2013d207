"""Whether a signal counts as alive after an outage, or after damage."""

import numpy as np
import pytest

from edge.affect.recipe import RECIPES
from edge.dsp.ring import Ring
from edge.modalities.extract import check_alive
from edge.modalities.table import MODALITIES
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.sources.cyton.protocol import DEFAULT_GAIN, rails_uv
from firmware_bridge.stream import Block, Stream
from tests.support import samples_of

WINDOW_S = 60
RAILS = {"eeg": rails_uv(DEFAULT_GAIN), "ppg": (0.0, 3000.0), "eda": None}
DEAD = {"eeg": (RAILS["eeg"][0], "railed"), "ppg": (1300.0, "flat"), "eda": (0.0, "no_contact")}


def faults_after(signal, lost_s, last_s, edit):
    """A check_alive's and a window's verdict on a good signal, a hole, and then its edited end."""
    track = next(track for track in simulate(lambda _: REST) if track.stream.signal == signal)
    stream = Stream(signal, track.stream.rate_hz, track.stream.channels, RAILS[signal])
    values = samples_of(track, WINDOW_S)
    n_lost, n_last = round(lost_s * stream.rate_hz), round(last_s * stream.rate_hz)
    edit(values[-n_last:])
    ring = Ring(stream, WINDOW_S, 0.0)
    ring.write(Block(stream, 0.0, values[: -n_last - n_lost]))
    ring.skip(n_lost)
    for rows in np.array_split(values[-n_last:], round(last_s * 10)):
        ring.write(Block(stream, ring.end_s, rows))
    extractor = RECIPES["default"].extractor(WINDOW_S, 50)
    return check_alive(ring, ring.end_s).fault, extractor.read(ring, ring.end_s).fault


@pytest.mark.parametrize("signal", MODALITIES)
def test_a_signal_that_died_during_an_outage_is_dead_on_its_return(signal):
    level, fault = DEAD[signal]

    assert faults_after(signal, 4, 0.3, lambda rows: rows.fill(level)) == (fault, fault)


@pytest.mark.parametrize("signal", MODALITIES)
def test_a_signal_that_outlived_an_outage_is_usable_on_its_return(signal):
    assert faults_after(signal, 4, 0.3, lambda _: None) == (None, None)


@pytest.mark.parametrize("signal", ["ppg", "eda"])
def test_flipped_bits_do_not_revive_a_dead_signal(signal):
    level, fault = DEAD[signal]

    def die(rows):
        rows.fill(level)
        rows[::-10] += 2.0

    assert faults_after(signal, 0, 3, die) == (fault, fault)
