"""The analysis of a simulated study, beside NeuroKit2: python -m bench.study [PEOPLE [MINUTES]].

One session is simulated, and copied under each person's name.
"""

import contextlib
import json
import shutil
import sqlite3
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench import peers, workload
from bench.child import Cost, cost_of
from bench.simulated_session import write_session
from edge.readers.read import read_recording

_SAMPLED_WINDOWS = 60


class StudyCosts(NamedTuple):
    windows: int
    features: Cost
    train: Cost
    """With its evaluation, which also takes the features by the paper's recipe."""
    neurokit_s: float
    """CPU time for the features of as many windows, going by a sample, with no reading."""


def study_costs(people=8, minutes=20):
    """`features --each` and `train`, as a user gives them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = write_study(Path(folder), people, minutes)
        workload.RECIPE.extractor(workload.CONFIG.window.length_s, 50).warm_up()
        features, lines = cost_of("-m", "edge", "features", "--each", *paths)
        window_s = _neurokit_window_s(paths[0])
        train, _ = cost_of("-m", "edge", "train", *paths, "--out", Path(folder, "bundle"))
    return StudyCosts(len(lines) - 1, features, train, (len(lines) - 1) * window_s)


def write_study(folder, people, minutes):
    paths = [folder / f"P{n + 1:02}.sqlite" for n in range(people)]
    write_session(paths[0], minutes)
    for path in paths[1:]:
        with contextlib.closing(sqlite3.connect(shutil.copy(paths[0], path))) as db, db:
            db.execute("UPDATE meta SET value = ? WHERE key = 'pseudonym'", [json.dumps(path.stem)])
    return paths


def _neurokit_window_s(path):
    """It has no band power without MNE, so the EEG is SciPy's, as in the paper."""
    took_s = 0.0
    for track in read_recording(path).tracks:
        measure, rate_hz = peers.MEASURES[track.stream.signal], track.stream.rate_hz
        rows, size = (
            np.concatenate([*track.chunks()]),
            round(workload.CONFIG.window.length_s * rate_hz),
        )
        with warnings.catch_warnings(action="ignore"):
            measure(rows[:size], rate_hz)
            began_s = time.process_time()
            for start in np.linspace(0, len(rows) - size, _SAMPLED_WINDOWS, dtype=int):
                measure(rows[start : start + size], rate_hz)
            took_s += time.process_time() - began_s
    return took_s / _SAMPLED_WINDOWS


if __name__ == "__main__":
    print(workload.machine(), study_costs(*map(int, sys.argv[1:])), sep="\n")
