"""The paper's stack (SciPy, NeuroKit2, scikit-learn), written as its users would write it."""

import warnings
from collections import deque

import neurokit2 as nk
import numpy as np
from scipy import signal as dsp

from edge.modalities.eeg import features as eeg
from edge.modalities.ppg import hrv
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Block


class Stack:
    """Keeps blocks as they come, and at each hop cleans, measures and classifies the window."""

    def __init__(self, measures, forests, window_s, hop_s, batch_s):
        self.features, self.opinions = {}, {}
        self._measures = measures
        self._forests = {(forest.signal, forest.axis): self.prepare(forest) for forest in forests}
        self._hop_s = hop_s
        self._blocks = {name: deque(maxlen=round(window_s / batch_s)) for name in measures}
        self._baseline = {}
        self._due_s = window_s

    def prepare(self, forest):
        """A function from a signal's inputs to the probability of high."""
        raise NotImplementedError

    def feed(self, events):
        """Returns whether a hop ran."""
        for event in events:
            if isinstance(event, Block):
                self._blocks[event.stream.signal].append(event)
        for blocks in self._blocks.values():
            if blocks[-1].end_s < self._due_s - 1e-6:
                return False
        self._due_s += self._hop_s
        self.hop()
        return True

    def hop(self):
        inputs = {}
        for name, blocks in self._blocks.items():
            window = np.concatenate([block.values for block in blocks])
            rate_hz = blocks[-1].stream.rate_hz
            raw = self.features[name] = self._measures[name](window, rate_hz)
            padded = np.zeros(len(MODALITIES[name].features))
            padded[: len(raw)] = raw
            values = MODALITIES[name].scale_free(padded)
            inputs[name] = values - self._baseline.setdefault(name, values)
        self.opinions = {key: p_high(inputs[key[0]]) for key, p_high in self._forests.items()}


class PaperStack(Stack):
    def __init__(self, forests, window_s, hop_s, batch_s):
        super().__init__(MEASURES, forests, window_s, hop_s, batch_s)

    def prepare(self, forest):
        return lambda row: forest.p_high(row[np.newaxis])[0]

    def hop(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            super().hop()


def eeg_features(window, rate_hz):
    band = dsp.butter(4, (1, 45), "bandpass", fs=rate_hz, output="sos")
    cleaned = dsp.sosfiltfilt(band, window, axis=0)
    cleaned = dsp.filtfilt(*dsp.iirnotch(50, 30, fs=rate_hz), cleaned, axis=0)
    cleaned -= cleaned.mean(axis=1, keepdims=True)
    hz, density = dsp.welch(cleaned, rate_hz, nperseg=256, axis=0)
    edges = zip(eeg.BAND_EDGES_HZ, eeg.BAND_EDGES_HZ[1:], strict=False)
    return np.array([density[(hz >= a) & (hz < b)].sum(axis=0).mean() * hz[1] for a, b in edges])


def ppg_features(window, rate_hz):
    cleaned = nk.ppg_clean(window[:, 0], sampling_rate=rate_hz)
    peaks = nk.ppg_findpeaks(cleaned, sampling_rate=rate_hz)["PPG_Peaks"]
    return nk.hrv_time(peaks, sampling_rate=rate_hz)[list(hrv.FEATURES)].to_numpy()[0]


def eda_features(window, rate_hz):
    parts = nk.eda_phasic(nk.eda_clean(window[:, 0], sampling_rate=rate_hz), sampling_rate=rate_hz)
    phasic, tonic = parts["EDA_Phasic"].to_numpy(), parts["EDA_Tonic"].to_numpy()
    amplitudes = nk.eda_peaks(phasic, sampling_rate=rate_hz)[1]["SCR_Amplitude"]
    amplitudes = amplitudes[np.isfinite(amplitudes)]
    values = [f(x) if x.size else 0.0 for x in (phasic, tonic, amplitudes) for f in _MOMENTS]
    return np.array([*values, np.clip(np.diff(phasic), 0, None).mean() * rate_hz])


_MOMENTS = (np.mean, np.std, np.var)
MEASURES = {"eeg": eeg_features, "ppg": ppg_features, "eda": eda_features}
