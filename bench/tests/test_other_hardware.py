import pytest

from bench import other_hardware


@pytest.mark.slow
def test_the_starter_is_sane_on_a_real_shimmer(data):
    people = other_hardware.shimmer_people(data)
    for signal in ("ppg", "eda"):
        found = other_hardware.summary(people, signal)
        assert found["inside"] > 0.9
        assert found["flagged"] < 0.1
        assert 0.1 < found["high"] < 0.9
