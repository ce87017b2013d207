"""A simulated person's rated session, in the drivers' blocks and on the converters' steps."""

import heapq
import itertools
from dataclasses import replace

import numpy as np

from edge.doctor.timing import batches
from edge.engine.events import time_of
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.reader import BATCH_S
from tests.report.cohort import record
from tests.support import MOODS, at

_REST_S, _TRIAL_S = 90, 120
# The Cyton's in µV and the Shimmer3's in mV. Skin conductance has no even steps.
_STEPS = {"eeg": 4.5e6 / 24 / (2**23 - 1), "ppg": 3000 / 4095}


def write_session(path, minutes):
    """A baseline, and then a rating of each two minutes."""
    moods, length_s = [*MOODS.values()], round(60 * minutes)

    def mood_at(time_s):
        return REST if time_s < _REST_S else moods[int((time_s - _REST_S) // _TRIAL_S) % len(moods)]

    asked = [at(0, "session_start", pseudonym=path.stem), at(0, "baseline")]
    for start_s in range(_REST_S, length_s - _TRIAL_S, _TRIAL_S):
        mood = mood_at(start_s)
        stars = {"arousal": round(3 + 2 * mood.arousal), "valence": round(3 + 2 * mood.valence)}
        asked += [
            at(start_s + 30, "turn_start"),
            at(start_s + 50, "turn_end"),
            at(start_s + _TRIAL_S, "rating", since_s=_TRIAL_S, **stars),
        ]
    coming = itertools.islice(
        batches([*map(_stepped, simulate(mood_at))]), round(length_s / BATCH_S)
    )
    samples = itertools.chain.from_iterable(coming)
    return record(path, heapq.merge(asked, samples, key=time_of), path.stem)


def _stepped(track):
    if not (step := _STEPS.get(track.stream.signal)):
        return track
    return replace(
        track, chunks=lambda: (np.rint(rows / step) * step + 0.0 for rows in track.chunks())
    )
