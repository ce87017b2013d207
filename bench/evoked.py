"""Responses to events against NeuroKit2's event-related analysis: python -m bench.evoked DATA

The recordings have no marks, so both are asked about the same made-up moments: for the heart at
even steps, and for the skin 2 s before each response that NeuroKit2 finds.
"""

import argparse
import warnings
from pathlib import Path

import neurokit2 as nk
import numpy as np

from edge.affect.recipe import RECIPES
from edge.export.evoked import measured
from edge.modalities.table import MODALITIES
from edge.readers.read import read_recording

LENGTH_S = 6.0
_MOST_PER_FILE = 40
_SCR = ["SCR_Peak_Amplitude", "SCR_Peak_Amplitude_Time"]
_CLEANING = RECIPES["default"].extractor(20, 50).cleaning


def _ppg_process(x, rate_hz):
    """NeuroKit2's, without its slow index of quality, which the analysis does not use."""
    signals, found = nk.ppg_peaks(nk.ppg_clean(x, rate_hz), rate_hz)
    return signals.assign(PPG_Rate=nk.signal_rate(found["PPG_Peaks"], rate_hz, len(x))), found


_THEIRS = {"eda": (nk.eda_process, nk.eda_eventrelated), "ppg": (_ppg_process, nk.ppg_eventrelated)}


def both(path, signal):
    """For each moment, our values or the fault, and NeuroKit2's row."""
    track = next(t for t in read_recording(path).tracks if t.stream.signal == signal)
    rate_hz, rows = track.stream.rate_hz, np.concatenate(list(track.chunks()))
    process, analyse = _THEIRS[signal]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        known = np.flatnonzero(~np.isnan(rows[:, 0]))
        signals, found = process(np.interp(range(len(rows)), known, rows[known, 0]), rate_hz)
        onsets = np.arange(8 * rate_hz, len(rows), 9 * rate_hz)
        if signal == "eda":
            onsets = found["SCR_Onsets"][found["SCR_Amplitude"] >= 0.02] - 2 * rate_hz
        onsets = onsets[(onsets > 2 * rate_hz) & (onsets < len(rows) - 7 * rate_hz)].astype(int)
        if not len(onsets := onsets[:: len(onsets) // _MOST_PER_FILE + 1]):
            return
        theirs = analyse(nk.epochs_create(signals, list(onsets), rate_hz, -1, LENGTH_S))
    margin = round(MODALITIES[signal].evoked.margin_s * rate_hz)
    for onset, (_, their) in zip(onsets, theirs.iterrows(), strict=True):
        first, stop = max(0, onset - margin), onset + round(LENGTH_S * rate_hz) + margin
        first_s = (first - onset) / rate_hz
        yield measured(track.stream, rows[first:stop], first_s, LENGTH_S, _CLEANING), their


def skin(pairs):
    """Where NeuroKit2's response begins 1 to 4 s after the event, and rises for 0.5 s or more."""
    pairs = [
        (ours, (their.SCR_Peak_Amplitude_Time - their.SCR_RiseTime, *their[_SCR]))
        for ours, their in pairs
        if their.SCR_RiseTime >= 0.5
    ]
    pairs = [(ours, theirs) for ours, theirs in pairs if 1 <= theirs[0] <= 4]
    known = np.array([pair for pair in pairs if not isinstance(pair[0], str)], float)
    (latency_s, size_us, peak_s), (their_latency_s, their_us, their_peak_s) = known.transpose(
        1, 2, 0
    )
    return {
        "epochs": len(pairs),
        "known": len(known) / len(pairs),
        "same peak": np.mean(np.abs(peak_s - their_peak_s) < 0.5),
        "amplitude within 10%": np.mean(np.abs(size_us / their_us - 1) <= 0.1),
        "amplitude r": np.corrcoef(size_us, their_us)[0, 1],
        "median latency off, s": np.nanmedian(np.abs(latency_s - their_latency_s)),
    }


def heart(pairs):
    found = [(o[1], their.PPG_Rate_Mean) for o, their in pairs if not isinstance(o, str)]
    ours, theirs = np.array(found).T
    return {
        "epochs": len(pairs),
        "known": len(found) / len(pairs),
        "median off, bpm": np.median(np.abs(ours - theirs)),
        "within 2 bpm": np.mean(np.abs(ours - theirs) <= 2),
        "r": np.corrcoef(ours, theirs)[0, 1],
    }


def _pairs(paths, signal):
    for path in paths:
        try:
            yield from list(both(path, signal))
        except (ValueError, IndexError) as error:
            print(f"NeuroKit2 fails on {path.name}: {error}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public recordings")
    data = parser.parse_args().data
    fingers = sorted(data.glob("shimmer_ecg/*.gz"))
    wrists = sorted(data.glob("stress_predict/*.zip"))[1::2]  # The others shaped the gate.
    for signal, summary in (("eda", skin), ("ppg", heart)):
        for name, paths in (("wrist", wrists), ("fingers", fingers)):
            figures = summary(list(_pairs(paths, signal)))
            print(name, signal, {key: round(float(value), 3) for key, value in figures.items()})


if __name__ == "__main__":
    main()
