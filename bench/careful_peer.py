"""affectd's own recipe in SciPy and ONNX Runtime, written by someone who minds the time.

Filters are designed and sessions made once, and nothing loops over samples, channels or beats.
It measures only what the forests take. It has no quality gates, artefact masks or health reports.
"""

import functools

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy import signal as dsp
from skl2onnx import to_onnx

from bench.peers import Stack
from edge.dsp.spectrum import segment_length
from edge.modalities.eeg import features as eeg

_BIN_MS = 1000 / 128


class CarefulStack(Stack):
    def __init__(self, forests, window_s, hop_s, batch_s):
        measures = {"eeg": eeg_features, "ppg": ppg_features, "eda": eda_features}
        super().__init__(measures, forests, window_s, hop_s, batch_s)

    def prepare(self, forest):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # For one row, waking a pool takes longer than the work.
        columns = np.array(forest.columns)
        graph = to_onnx(forest.model, np.zeros((1, len(columns)), np.float32)).SerializeToString()
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        return lambda row: session.run(None, {"X": row[np.newaxis, columns].astype("f")})[0].item()


@functools.cache
def _butter(order, edge_hz, kind, rate_hz):
    return dsp.butter(order, edge_hz, kind, fs=rate_hz, output="sos")


@functools.cache
def _eeg_plan(rate_hz):
    notches = [dsp.tf2sos(*dsp.iirnotch(hz, 30, fs=rate_hz)) for hz in (50, 60)]
    band = [_butter(2, 1, "highpass", rate_hz), _butter(2, 45, "lowpass", rate_hz)]
    taper = dsp.get_window("hann", segment_length(rate_hz))
    band_of_bin = np.digitize(fft.rfftfreq(taper.size, 1 / rate_hz), eeg.BAND_EDGES_HZ)
    to_bands = band_of_bin == np.arange(1, len(eeg.BAND_EDGES_HZ))[:, np.newaxis]
    return np.vstack(band + notches), taper, to_bands * 2 / (taper.size * (taper**2).sum())


def eeg_features(window, rate_hz):
    sections, taper, to_bands = _eeg_plan(rate_hz)
    level = window[: round(0.2 * rate_hz)].mean(axis=0)
    cleaned = dsp.sosfilt(sections, (window - level).T)
    cleaned -= cleaned.mean(axis=0)
    # All of Welch's segments in one transform: scipy.signal.welch takes several times as long.
    segments = sliding_window_view(cleaned, taper.size, axis=1)[:, :: -(taper.size // 2)]
    spectra = fft.rfft(segments * taper).reshape(-1, to_bands.shape[1]).view(float)
    return to_bands @ np.einsum("sk,sk->k", spectra, spectra).reshape(-1, 2).sum(1) / len(spectra)


@functools.cache
def _pulse_band(rate_hz):
    return np.vstack([_butter(2, 0.8, "highpass", rate_hz), _butter(2, 7, "lowpass", rate_hz)])


def ppg_features(window, rate_hz):
    slope = np.gradient(dsp.sosfiltfilt(_pulse_band(rate_hz), window[:, 0]))
    at, _ = dsp.find_peaks(slope, 0.45 * slope.max(), distance=0.28 * rate_hz)
    at = at[(at > 0.1 * rate_hz) & (at < len(slope) - 0.1 * rate_hz)]
    before, top, after = slope[at - 1], slope[at], slope[at + 1]
    nn_ms = np.diff(at + 0.5 * (before - after) / (before - 2 * top + after)) * 1000 / rate_hz
    steps_ms = np.diff(nn_ms)
    mean, sdnn, rmssd = nn_ms.mean(), nn_ms.std(ddof=1), np.sqrt(np.mean(steps_ms**2))
    low, median, high = np.percentile(nn_ms, (25, 50, 75))
    mad = 1.4826 * np.median(np.abs(nn_ms - median))
    over = [100 * np.count_nonzero(np.abs(steps_ms) > ms) / len(nn_ms) for ms in (50, 20)]
    spreads = [sdnn, rmssd, steps_ms.std(ddof=1), sdnn / mean, median, rmssd / mean]
    return np.array([mean, *spreads, mad, mad / median, high - low, *over, *_geometry(nn_ms)])


def _geometry(nn_ms):
    counts = np.bincount((nn_ms / _BIN_MS).astype(int))
    mode, left = counts.argmax(), int(nn_ms.min() / _BIN_MS) + 1
    if not left < mode < len(counts) - 1:
        return len(nn_ms) / counts[mode], 0.0
    bins, rights = np.arange(left, len(counts)), np.arange(mode + 1, len(counts))[:, np.newaxis]
    heights = np.minimum((bins - left) / (mode - left), (rights - bins) / (rights - mode))
    errors = ((counts[left:] - heights * counts[mode]) ** 2 * (bins <= rights)).sum(axis=1)
    return len(nn_ms) / counts[mode], (rights[errors.round(9).argmin(), 0] - left) * _BIN_MS


def eda_features(window, rate_hz):
    cleaned = dsp.sosfiltfilt(_butter(4, 3, "lowpass", rate_hz), window[:, 0])
    tonic = dsp.sosfiltfilt(_butter(2, 0.05, "lowpass", rate_hz), cleaned)
    phasic = dsp.sosfiltfilt(_butter(2, 0.05, "highpass", rate_hz), cleaned)
    peaks, _ = dsp.find_peaks(phasic, prominence=0.005)
    troughs, _ = dsp.find_peaks(-phasic, prominence=0.005)
    peaks = peaks[peaks > troughs[0]] if len(troughs) else troughs
    troughs = troughs[troughs.searchsorted(peaks) - 1]
    rises = (phasic[peaks] - phasic[troughs])[cleaned[peaks] - cleaned[troughs] >= 0.01]
    rises = rises[rises >= max(0.01, 0.1 * rises.max(initial=0))]
    values = []
    for part in (phasic, tonic, rises):
        mean, variance = (part.mean(), part.var()) if part.size else (0.0, 0.0)
        values += [mean, variance**0.5, variance]
    lag = round(0.25 * rate_hz)
    return np.array([*values, np.maximum(phasic[lag:] - phasic[:-lag], 0).mean() * rate_hz / lag])
