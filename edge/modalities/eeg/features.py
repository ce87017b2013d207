"""EEG: which channels are good, and the band power across those."""

import math
from collections import Counter

import numpy as np

from edge.dsp.filters import design, forwards
from edge.dsp.integrity import Mask, dead_channels
from edge.dsp.jit import kernel
from edge.dsp.reading import USABLE, Fault, Reading
from edge.dsp.spectrum import band_power
from edge.dsp.stats import quantile
from edge.modalities.eeg import scalp
from edge.modalities.eeg.artefacts import mask_artefacts
from firmware_bridge.stream import Floats, Stream

PAPER_FEATURES = tuple(f"psd_{band}" for band in scalp.BANDS)
FEATURES = (*PAPER_FEATURES, *scalp.FEATURES)
RAIL_MARGIN = 0.05
"""OpenBCI's own software calls a channel railed from 90% of full scale."""
BAND_EDGES_HZ = (1.0, 4.0, 8.0, 12.0, 30.0, 45.0)

# Scalp EEG is 5 to 50 µV rms between 1 and 45 Hz, and blinks can double that at the forehead.
_FLAT_UV = 0.5
_NOISY_UV = 150.0
# The brain's power lies at low frequencies. Per hertz, cleaned white noise has about three
# quarters as much in gamma as in delta and theta, and real recordings under a third.
_WHITE_SHARE = 0.55
_GAMMA_TIMES_USUAL = 4.0
# Whole cycles of both 50 and 60 Hz, so that mains hum does not shift the level.
_SETTLE_S = 0.2
_LEAST_UNMASKED = 0.3
_LEAST_SILENT_S = 4.0
_MUSCLE_BANDS = slice(scalp.BANDS.index("beta"), None)


def clean(x: Floats, rate_hz: float, *mains_hz: float) -> Floats:
    sections = design(
        rate_hz, high_pass_hz=BAND_EDGES_HZ[0], low_pass_hz=BAND_EDGES_HZ[-1], notches_hz=mains_hz
    )
    return forwards(sections, x, round(_SETTLE_S * rate_hz))


@kernel
def sizes_uv(cleaned: Floats, rate_hz: float) -> Floats:
    """Each channel's rms, once the notch has had half a second to settle."""
    settled, squares = cleaned[round(0.5 * rate_hz) :], np.zeros(cleaned.shape[1])
    for i in range(len(settled)):
        for c in range(squares.size):
            squares[c] += settled[i, c] ** 2
    for c in range(squares.size):
        squares[c] = math.sqrt(squares[c] / len(settled))
    return squares


def _hissing(power: Floats, used: Mask) -> tuple[Mask, Mask]:
    """The channels with a white spectrum, and those of them that are loud.

    Only a loud one is at fault: through the average reference, it can make quiet ones white too.
    """
    delta, theta, _, _, gamma = power
    low_hz, gamma_hz = BAND_EDGES_HZ[2] - BAND_EDGES_HZ[0], BAND_EDGES_HZ[5] - BAND_EDGES_HZ[4]
    is_white = used & (gamma / gamma_hz > _WHITE_SHARE * (delta + theta) / low_hz)
    return is_white, is_white & (gamma > _GAMMA_TIMES_USUAL * quantile(gamma[used], 0.5))


@kernel
def _reference_to_average(x: Floats, good: Mask, count: int) -> None:
    """In place. Bad columns become zero; a lone channel has nothing to be referenced to."""
    for i in range(len(x)):
        total = 0.0
        for c in range(good.size):
            total += x[i, c] if good[c] else 0.0
        average = total / count if count > 1 else 0.0
        for c in range(good.size):
            x[i, c] = x[i, c] - average if good[c] else 0.0


def _judge_channels(x: Floats, cleaned: Floats, stream: Stream) -> list[Fault | None]:
    faults = dead_channels(x, stream, RAIL_MARGIN)
    for c, size_uv in enumerate(sizes_uv(cleaned, stream.rate_hz).tolist()):
        if faults[c] is None and not _FLAT_UV <= size_uv < _NOISY_UV:
            faults[c] = "flat" if size_uv < _FLAT_UV else "noisy"
    return faults


def overall(faults: list[Fault | None], stream: Stream) -> Reading:
    """Usable while a third of the channels, and at least two of several, are good."""
    if not any(faults):
        return USABLE
    bad = {site: fault for site, fault in zip(stream.channels, faults, strict=True) if fault}
    if faults.count(None) >= max(math.ceil(len(faults) / 3), min(len(faults), 2)):
        return Reading(None, bad_channels=bad)
    return Reading(Counter(bad.values()).most_common(1)[0][0], bad_channels=bad)


def read(
    x: Floats,
    unknown: Mask,
    stream: Stream,
    mains_hz: float,
    spoken: Mask | None,
    *,
    rejects_artefacts: bool,
) -> Reading:
    """Band power is in µV², averaged over the good channels."""
    # Hum that a wrong setting lets through stays out of the bands, but would hide the artefacts.
    notches_hz = (50, 60) if rejects_artefacts else (mains_hz,)
    cleaned = clean(x, stream.rate_hz, *notches_hz)
    faults = _judge_channels(x, cleaned, stream)
    while True:  # Again only if the spectrum shows up a channel.
        verdict = overall(faults, stream)
        if verdict.fault not in (None, "noisy"):
            return verdict
        flags = [fault in (None, verdict.fault) for fault in faults]
        used, count, masked = np.array(flags), sum(flags), unknown.copy()
        _reference_to_average(cleaned, used, count)
        unmasked = mask_artefacts(cleaned, masked, stream.rate_hz) if rejects_artefacts else 1.0
        is_drowned = False
        if spoken is not None:
            is_drowned = int((~(masked | spoken)).sum()) < _LEAST_SILENT_S * stream.rate_hz
            masked = masked if is_drowned else masked | spoken
        power = band_power(cleaned, masked, stream.rate_hz, BAND_EDGES_HZ)
        is_white, is_loud = _hissing(power, used)
        if verdict.fault or not is_loud.any():
            break
        faults = ["noisy" if loud else fault for fault, loud in zip(faults, is_loud, strict=True)]
        cleaned = clean(x, stream.rate_hz, *notches_hz)

    total_uv2 = float(power[:, used].sum()) / count
    if is_drowned:  # With no silence to measure them in, these bands would be the jaw's.
        power[_MUSCLE_BANDS] = math.nan
    features = scalp.features(power, used, *scalp.layout(stream.channels))
    fault: Fault | None = verdict.fault
    if not fault and unmasked < _LEAST_UNMASKED:
        fault = "motion"
    elif not fault and 2 * is_white.sum() >= count:
        fault = "noisy"
    if not math.isfinite(total_uv2):
        return Reading(fault or "gaps", bad_channels=verdict.bad_channels)
    if total_uv2 < _FLAT_UV**2:  # Every channel is the same: only the reference is moving.
        return Reading("flat", bad_channels=verdict.bad_channels)
    return Reading(fault, features, None, verdict.bad_channels, unmasked * count / len(faults))
