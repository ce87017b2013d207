"""Simulated windows of hum and flicker, as a probe with no finger in it gives them."""

from collections.abc import Callable

import numpy as np

from firmware_bridge.stream import Floats

# Each takes the phase in cycles, and a number from 0 to 1 that varies the shape.
SHAPES: dict[str, Callable[[Floats, float], Floats]] = {
    "sine": lambda cycles, _: np.sin(2 * np.pi * cycles),
    "harmonics": lambda cycles, vary: sum(
        np.sin(2 * np.pi * k * (cycles + k * vary)) / k**1.5 for k in range(1, 8)
    ),
    "clipped": lambda cycles, vary: np.clip((1 + 4 * vary) * np.sin(2 * np.pi * cycles), -1, 1),
    "rectified": lambda cycles, _: 2 * np.abs(np.sin(np.pi * cycles)),
    "square": lambda cycles, _: 2.0 * (cycles % 1 < 0.5),
    "pwm": lambda cycles, vary: 2.0 * (cycles % 1 < 0.05 + 0.9 * vary),
    "ripple": lambda cycles, vary: 2 * np.interp(cycles % 1, [0, 0.02 + 0.3 * vary, 1], [0, 1, 0]),
}
RATES = ("usual", "any", "folding")
USUAL_RATES_HZ = (50, 51.2, 64, 100, 102.4, 125, 128, 130.55, 200, 204.8, 250, 256, 500, 512)


def interference(rng: np.random.Generator, shape: str, hz: float, rate_hz: float) -> Floats:
    """20 s in mV, at any strength. Some are off their frequency, drift, are noisy or are coarse."""
    time_s = np.arange(round(20 * rate_hz)) / rate_hz
    swing = np.sin(2 * np.pi * (time_s / rng.uniform(30, 120) + rng.random()))
    off = rng.choice([0, 1]) * rng.uniform(-0.004, 0.004) + rng.choice([0, 2e-4, 1e-3]) * swing
    cycles = rng.random() + hz * (time_s + off.cumsum() / rate_hz)
    white = rng.normal(size=len(time_s))
    noise = white if rng.random() < 0.75 else white.cumsum() * 3 / rate_hz**0.5
    wave = SHAPES[shape](cycles, rng.random())
    wave += (rng.random() < 0.8) * 10 ** rng.uniform(-3, 0) * noise
    values = 1500 + 10 ** rng.uniform(0, 2.7) * wave
    return values if rng.random() < 0.3 else (values / 0.73).round() * 0.73  # A 12-bit converter.


def any_case(rng: np.random.Generator, rates: str) -> tuple[float, float]:
    """The interference's frequency, and a rate that is "usual", "any" or "folding".

    A folding rate puts the interference, or one of its first harmonics, among the heart's rates.
    """
    hz = float(rng.choice([50, 60, 100, 120, rng.uniform(40, 1000)]))
    if rates == "usual":
        return hz, float(rng.choice(USUAL_RATES_HZ))
    while rates == "folding":
        beside_hz = hz * rng.choice([1, 1, 2, 3]) + rng.choice([-1, 1]) * rng.uniform(0.5, 3.5)
        if 50 <= (rate_hz := float(beside_hz / rng.integers(1, 6))) <= 512:
            return hz, rate_hz
    return hz, rng.uniform(50, 512)
