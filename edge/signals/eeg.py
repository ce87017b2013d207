"""EEG: which channels are good, and the band power across those."""

import math
from collections import Counter

import numpy as np

from edge.signals.filters import design, forwards
from edge.signals.integrity import Mask, dead_channels
from edge.signals.jit import kernel
from edge.signals.reading import Fault, Reading
from edge.signals.spectrum import band_power
from firmware_bridge.samples import Floats, Stream

FEATURES = ("psd_delta", "psd_theta", "psd_alpha", "psd_beta", "psd_gamma")
BAND_EDGES_HZ = (1.0, 4.0, 8.0, 12.0, 30.0, 45.0)

# Scalp EEG is 5 to 50 µV rms between 1 and 45 Hz, and blinks can double that at the forehead.
_FLAT_UV = 0.5
_NOISY_UV = 150.0
# The brain's power lies at low frequencies. White noise, cleaned, has a mean frequency of 25 Hz.
_NOISY_MEAN_HZ = 22.0
# Whole cycles of both 50 and 60 Hz, so that mains hum does not shift the level.
_SETTLE_S = 0.2


def clean(x: Floats, rate_hz: float, mains_hz: float) -> Floats:
    sections = design(
        rate_hz, high_pass_hz=BAND_EDGES_HZ[0], low_pass_hz=BAND_EDGES_HZ[-1], notch_hz=mains_hz
    )
    return forwards(sections, x, round(_SETTLE_S * rate_hz))


@kernel
def _size_and_pace(x: Floats, first: int) -> tuple[Floats, Floats]:
    """Per column: rms, and mean frequency in cycles per sample (Hjorth 1970, mobility)."""
    n, columns = x.shape
    size, pace = np.zeros(columns), np.zeros(columns)
    for i in range(first, n):
        for c in range(columns):
            size[c] += x[i, c] ** 2
            pace[c] += (x[i, c] - x[i - 1, c]) ** 2
    for c in range(columns):
        pace[c] = math.asin(min(1.0, math.sqrt(pace[c] / size[c]) / 2)) / math.pi
        size[c] = math.sqrt(size[c] / (n - first))
    return size, pace


@kernel
def _reference_to_average(x: Floats, good: Mask, count: int) -> None:
    """In place. Bad columns become zero; a lone channel has nothing to be referenced to."""
    for i in range(x.shape[0]):
        total = 0.0
        for c in range(x.shape[1]):
            total += x[i, c] if good[c] else 0.0
        average = total / count if count > 1 else 0.0
        for c in range(x.shape[1]):
            x[i, c] = x[i, c] - average if good[c] else 0.0


def judge_channels(x: Floats, cleaned: Floats, stream: Stream) -> list[Fault | None]:
    """Each channel's fault. The first half second is skipped while the notch settles."""
    sizes_uv, paces = _size_and_pace(cleaned, round(0.5 * stream.rate_hz))
    faults = dead_channels(x, stream)
    for c, (size_uv, pace) in enumerate(zip(sizes_uv.tolist(), paces.tolist(), strict=True)):
        if faults[c] is None and size_uv < _FLAT_UV:
            faults[c] = "flat"
        elif faults[c] is None and not (
            size_uv < _NOISY_UV and pace * stream.rate_hz < _NOISY_MEAN_HZ
        ):
            faults[c] = "noisy"
    return faults


def overall(faults: list[Fault | None], stream: Stream) -> Reading:
    """Usable while a third of the channels, and at least two of several, are good."""
    bad = {site: fault for site, fault in zip(stream.channels, faults, strict=True) if fault}
    if faults.count(None) >= max(math.ceil(len(faults) / 3), min(len(faults), 2)):
        return Reading(None, bad_channels=bad)
    return Reading(Counter(bad.values()).most_common(1)[0][0], bad_channels=bad)


def read(x: Floats, unknown: Mask, stream: Stream, mains_hz: float) -> Reading:
    """Band power in µV², averaged over the good channels."""
    cleaned = clean(x, stream.rate_hz, mains_hz)
    faults = judge_channels(x, cleaned, stream)
    verdict = overall(faults, stream)
    if verdict.fault not in (None, "noisy"):
        return verdict
    used = [fault in (None, verdict.fault) for fault in faults]
    _reference_to_average(cleaned, np.array(used), sum(used))
    power = band_power(cleaned, unknown, stream.rate_hz, BAND_EDGES_HZ) / sum(used)
    total_uv2 = sum(power.tolist())
    if not math.isfinite(total_uv2):
        return Reading(verdict.fault or "gaps", bad_channels=verdict.bad_channels)
    if total_uv2 < _FLAT_UV**2:  # Every channel is the same: only the reference is moving.
        return Reading("flat", bad_channels=verdict.bad_channels)
    return Reading(verdict.fault, power, bad_channels=verdict.bad_channels)
