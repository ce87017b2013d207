"""Responses to events against NeuroKit2's event-related analysis: python -m bench.evoked DATA

The recordings have no marks, so both are asked about the same moments, at even steps.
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
_CLEANING = RECIPES["default"].extractor(20, 50).cleaning


def _ppg_process(x, rate_hz):
    """NeuroKit2's, without its slow index of quality, which the analysis does not use."""
    signals, found = nk.ppg_peaks(nk.ppg_clean(x, rate_hz), rate_hz)
    return signals.assign(PPG_Rate=nk.signal_rate(found["PPG_Peaks"], rate_hz, len(x))), found


_THEIRS = {"eda": (nk.eda_process, nk.eda_eventrelated), "ppg": (_ppg_process, nk.ppg_eventrelated)}


def both(path, signal, step_s, most_s=600):
    """For each moment, our values or the fault, and NeuroKit2's row."""
    track = next(t for t in read_recording(path).tracks if t.stream.signal == signal)
    rate_hz = track.stream.rate_hz
    rows = np.concatenate(list(track.chunks()))[: round(most_s * rate_hz)]
    onsets = np.arange(8 * rate_hz, len(rows) - 9 * rate_hz, step_s * rate_hz).astype(int)
    process, analyse = _THEIRS[signal]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        known = np.flatnonzero(~np.isnan(rows[:, 0]))
        signals, _ = process(np.interp(range(len(rows)), known, rows[known, 0]), rate_hz)
        theirs = analyse(nk.epochs_create(signals, list(onsets), rate_hz, -1, LENGTH_S))
    margin = round(MODALITIES[signal].evoked.margin_s * rate_hz)
    for onset, (_, their) in zip(onsets, theirs.iterrows(), strict=True):
        first, stop = max(0, onset - margin), onset + round(LENGTH_S * rate_hz) + margin
        first_s = (first - onset) / rate_hz
        yield measured(track.stream, rows[first:stop], first_s, LENGTH_S, _CLEANING), their


def skin(pairs):
    """Where NeuroKit2 has a response that begins 1 to 4 s after the event."""
    usable = [(ours, their) for ours, their in pairs if not isinstance(ours, str)]
    found = [
        (ours[0] or np.nan, ours[1], ours[2] or np.nan, latency_s, their.SCR_Peak_Amplitude, peak_s)
        for ours, their in usable
        if 1 <= (latency_s := (peak_s := their.SCR_Peak_Amplitude_Time) - their.SCR_RiseTime) <= 4
        and their.SCR_Peak_Amplitude >= 0.02
    ]
    latency_s, size_us, peak_s, their_latency_s, their_us, their_peak_s = np.array(found).T
    same = np.abs(peak_s - their_peak_s) < 0.5
    return {
        "epochs": len(pairs),
        "known": len(usable) / len(pairs),
        "their responses": len(found),
        "same peak": same.mean(),
        "median latency off, s": np.median(np.abs(latency_s - their_latency_s)[same]),
        "median amplitude off, share": np.median(np.abs(size_us / their_us - 1)[same]),
        "amplitude r": np.corrcoef(size_us, their_us)[0, 1],
        "ours alone": np.mean([o[1] > 0 for o, t in usable if not t.EDA_SCR]),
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


def _pairs(paths, signal, step_s):
    for path in paths:
        try:
            yield from list(both(path, signal, step_s))
        except (ValueError, IndexError) as error:
            print(f"NeuroKit2 fails on {path.name}: {error}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public recordings")
    data = parser.parse_args().data
    fingers = sorted(data.glob("shimmer_ecg/*.gz"))
    wrists = sorted(data.glob("stress_predict/*.zip"))
    for name, paths, step_s in (("wrist", wrists, 15), ("fingers", fingers, 6)):
        for signal, summary in (("eda", skin), ("ppg", heart)):
            figures = summary(list(_pairs(paths, signal, step_s)))
            print(name, signal, {key: round(float(value), 3) for key, value in figures.items()})


if __name__ == "__main__":
    main()
