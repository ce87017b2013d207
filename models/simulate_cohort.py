"""Write simulated people as EDF files with a trial table: `simulate_cohort.py DIR [PEOPLE]`."""

import csv
import sys
from pathlib import Path

import numpy as np
from edfio import Edf, EdfSignal

from firmware_bridge.emulation.participant import REST, Mood, simulate
from firmware_bridge.stream import Floats, Track

TRIAL_S = 60
_SETTLING_S = 5
_UNITS = {"eeg": "uV", "ppg": "mV", "eda": "uS"}


def write_cohort(folder: Path, people: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[list[object]] = []
    for seed in range(1, people + 1):  # The demo's own participant is seed 0.
        name, moods = f"sim{seed:02d}", _moods(seed)
        _write_person(folder / f"{name}.edf", moods, seed)
        rows.append([name, f"{name}.edf", 0, TRIAL_S, "baseline", "", ""])
        for n, mood in enumerate(moods):
            levels = ["high" if axis > 0 else "low" for axis in (mood.arousal, mood.valence)]
            times_s = [n * TRIAL_S + (_SETTLING_S if n else 0), (n + 1) * TRIAL_S]
            rows.append([name, f"{name}.edf", *times_s, f"mood{n}", *levels])
    with (folder / "trials.csv").open("w", newline="") as file:
        header = ["person", "recording", "start_s", "end_s", "task", "arousal", "valence"]
        csv.writer(file).writerows([header, *rows])
    return folder / "trials.csv"


def _moods(seed: int) -> list[Mood]:
    """Rest, then each quadrant twice in a random order and at a random strength."""
    rng = np.random.default_rng(seed)
    signs = rng.permutation([(1, 1), (1, -1), (-1, 1), (-1, -1)] * 2)
    return [REST, *(Mood(*map(float, pair * rng.uniform(0.45, 0.9, 2))) for pair in signs)]


def _write_person(path: Path, moods: list[Mood], seed: int) -> None:
    def mood_at(at_s: float) -> Mood:
        return moods[min(int(at_s // TRIAL_S), len(moods) - 1)]

    signals = []
    for track in simulate(mood_at, seed=seed):
        stream, values = track.stream, samples_of(track, len(moods) * TRIAL_S)
        unit = _UNITS[stream.signal]
        for name, column in zip(stream.channels, values.T, strict=True):
            signals.append(EdfSignal(column, stream.rate_hz, label=name, physical_dimension=unit))
    Edf(signals).write(path)


def samples_of(track: Track, seconds: float) -> Floats:
    rows, chunks = round(seconds * track.stream.rate_hz), track.chunks()
    found, count = [], 0
    while count < rows:
        found.append(next(chunks))
        count += len(found[-1])
    return np.concatenate(found)[:rows]


if __name__ == "__main__":
    write_cohort(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20)
