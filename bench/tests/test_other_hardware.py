import pytest

from bench import other_hardware, pulse
from edge.affect.recipe import RECIPES


@pytest.mark.slow
def test_the_starter_is_sane_on_a_real_shimmer(data):
    people = other_hardware.shimmer_people(data)
    for signal in ("ppg", "eda"):
        found = other_hardware.summary(people, signal)
        assert found["inside"] > 0.9
        assert found["flagged"] < 0.1
        assert 0.1 < found["high"] < 0.9


@pytest.mark.slow
def test_shimmer_pulse_agrees_with_a_chest_strap(data):
    result = pulse.summarise(list(pulse.errors(data / "shimmer_ecg", RECIPES["default"])))
    assert result.windows == 224
    assert result.answered >= 219 / 224
    assert result.within_3_bpm >= 0.99
    assert result.rmssd_error_ms <= 6
