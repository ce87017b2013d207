import itertools

import numpy as np
import pytest
from scipy import signal

from firmware_bridge.emulation.participant import REST, Mood, simulate

QUADRANTS = [Mood(arousal, valence) for arousal in (-0.7, 0.7) for valence in (-0.7, 0.7)]


def seconds_of(tracks, start_s, end_s):
    return [np.concatenate([*itertools.islice(t.chunks(), start_s, end_s)]) for t in tracks]


def markers(eeg, ppg, eda):
    """For each signal, a figure that rises with arousal and one that rises with valence."""
    hz, power = signal.welch(eeg - eeg.mean(axis=1, keepdims=True), 125, axis=0)
    theta, alpha, beta, gamma = (
        power[(hz >= low) & (hz < high)].sum()
        for low, high in ((4, 8), (8, 13), (13, 30), (30, 45))
    )
    beats_s = np.diff(signal.find_peaks(ppg[:, 0], prominence=np.ptp(ppg) / 2)[0]) / 128
    steepest_rise = (eda[32:] - eda[:-32]).max()
    arousal = [beta / alpha, 1 / beats_s.mean(), eda.mean()]
    return np.array([arousal, [theta / gamma, beats_s.std(), -steepest_rise]])


@pytest.mark.parametrize("seed", range(8))
def test_each_signal_shows_both_axes_soon_after_a_change(seed):
    found = np.array(
        [
            markers(
                *seconds_of(simulate(lambda s, m=mood: REST if s < 30 else m, seed=seed), 37, 57)
            )
            for mood in QUADRANTS
        ]
    )

    assert (found[2:, 0].min(axis=0) > found[:2, 0].max(axis=0)).all()
    assert (found[1::2, 1].min(axis=0) > found[::2, 1].max(axis=0)).all()


def test_a_seed_is_one_person_every_time():
    tracks, others = (simulate(lambda _: REST, seed=seed) for seed in (1, 2))

    for first, again, other in zip(
        *(seconds_of(t, 0, 3) for t in (tracks, tracks, others)), strict=True
    ):
        assert np.array_equal(first, again)
        assert not np.array_equal(first, other)


def test_signals_are_of_lifelike_size_with_no_seam_between_chunks():
    eeg, ppg, eda = seconds_of(simulate(lambda s: Mood(np.sin(s / 5), np.cos(s / 7))), 0, 120)

    assert 8 < eeg.std() < 40
    assert 900 < ppg.min() < ppg.max() < 2000
    assert 2 < eda.min() < eda.max() < 15
    for values, n_rows in ((eeg, 125), (ppg, 128), (eda, 128)):
        jumps = np.abs(np.diff(values, axis=0))
        assert jumps[n_rows - 1 :: n_rows].mean() < 1.4 * jumps.mean()
