"""How speech sounds, as a few numbers: its pitch, loudness, brightness and rate."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from edge.voice.sound import HZ, Sound
from edge.wire.requests import TurnTone

Contour = NDArray[np.float64]
"""A row each 10 ms: pitch in Hz (NaN if unvoiced), and the power below and above 1 kHz."""

HOP_S = 0.01
_WINDOW, _FFT = 720, 1024
_LOWEST_HZ, _HIGHEST_HZ = 60, 600
_VOICED = 0.6
_LEAST_VOICED_S = 0.15
_SPEECH_RANGE_DB = 30
_DIP_DB = 2.0
_PAUSE_S = 0.25


def contour_of(sound: Sound) -> Contour:
    """Pitch by windowed autocorrelation (Boersma 1993, IFA Proceedings 17:97)."""
    if len(sound) < _WINDOW:
        return np.zeros((0, 3))
    frames = sliding_window_view(sound, _WINDOW)[:: round(HOP_S * HZ)]
    window = np.hanning(_WINDOW).astype(np.float32)
    power = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window, _FFT)) ** 2
    hz = np.fft.rfftfreq(_FFT, 1 / HZ)
    power[:, (hz < _LOWEST_HZ) | (hz >= 4000)] = 0
    to_mean_square = 2 / _FFT / np.square(window).sum()
    low, high = (power[:, band].sum(axis=1) * to_mean_square for band in (hz < 1000, hz >= 1000))

    lags = np.arange(HZ // _HIGHEST_HZ, HZ // _LOWEST_HZ)
    of_window = np.fft.irfft(np.abs(np.fft.rfft(window, _FFT)) ** 2)
    of_frames = np.fft.irfft(power)
    likeness = of_frames[:, lags] / (of_frames[:, :1] + 1e-20) * (of_window[0] / of_window[lags])
    inner = likeness[:, 1:-1]
    peaks = np.where((inner > likeness[:, :-2]) & (inner >= likeness[:, 2:]), inner, 0)
    # Every multiple of the period fits as well as the period, so shorter ones are favoured.
    best = (np.minimum(peaks, 1) - 0.06 * np.log2(lags[1:-1])).argmax(axis=1)
    is_voiced = peaks[np.arange(len(peaks)), best] > _VOICED
    return np.column_stack([np.where(is_voiced, HZ / lags[best + 1], np.nan), low, high])


def summary_of(contour: Contour) -> TurnTone | None:
    """None if too little of it is voiced."""
    if not len(contour):
        return None
    pitch_hz, low, high = contour.T
    level_db = 10 * np.log10(low + high + 1e-12)
    is_voiced = np.isfinite(pitch_hz) & (level_db > np.percentile(level_db, 98) - _SPEECH_RANGE_DB)
    if (voiced_s := is_voiced.sum() * HOP_S) < _LEAST_VOICED_S:
        return None
    lower_hz, median_hz, upper_hz = np.percentile(pitch_hz[is_voiced], [10, 50, 90])
    gaps_s = np.diff(np.flatnonzero(is_voiced)) * HOP_S
    talking_s = np.minimum(gaps_s, _PAUSE_S).sum() + HOP_S
    brightness_db = 10 * np.log10((high[is_voiced] + 1e-15) / (low[is_voiced] + 1e-15))
    return TurnTone(
        voiced_s=round(voiced_s, 2),
        pitch_hz=round(median_hz, 1),
        pitch_range_st=round(12 * np.log2(upper_hz / lower_hz), 2),
        loudness_db=round(min(level_db[is_voiced].mean(), 20), 2),
        brightness_db=round(brightness_db.mean(), 2),
        syllables_per_s=round(_syllables(level_db, is_voiced) / talking_s, 2),
    )


def _syllables(level_db: Contour, is_voiced: NDArray[np.bool_]) -> int:
    """Voiced peaks between dips (de Jong and Wempe 2009, Behav Res Methods 41:385)."""
    count, is_rising, turning_db, peak_is_voiced = 0, True, -np.inf, False
    for now_db, voiced in zip([*level_db.tolist(), -np.inf], [*is_voiced, False], strict=True):
        if (now_db > turning_db) == is_rising:
            turning_db, peak_is_voiced = now_db, bool(voiced)
        elif abs(now_db - turning_db) > _DIP_DB:
            count += is_rising and peak_is_voiced
            is_rising, turning_db, peak_is_voiced = not is_rising, now_db, bool(voiced)
    return count
