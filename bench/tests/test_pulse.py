import pytest

from bench import pulse
from edge.affect.recipe import RECIPES
from tests.modalities.interference import RATES, SHAPES


@pytest.mark.parametrize("kind", ["white", "brown", "flat"])
def test_noise_is_not_a_pulse(kind):
    assert pulse.refused_share(kind, RECIPES["default"]) >= 0.99


@pytest.mark.slow
@pytest.mark.parametrize("rates", RATES)
@pytest.mark.parametrize("shape", SHAPES)
def test_interference_that_drifts_or_is_noisy_is_no_pulse(shape, rates):
    assert pulse.passed_share(shape, rates, RECIPES["default"]) <= 0.01
