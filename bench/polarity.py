"""Real pulses both ways up: python -m bench.polarity DATA/shimmer_ecg DATA/wearable …

Each recording is read as it is with ppg.polarity "up", which is the reference, and then with
"auto": as it is, and turned over.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.engine.sensing import Sensing
from edge.readers.playback import play
from edge.readers.read import read_recording
from tests.support import track_of


def rates_bpm(stream, values, way):
    """For each window; NaN if it is unusable."""
    sensing = Sensing(Config(ppg={"polarity": way}), RECIPES["default"])
    readings = (hop.readings["ppg"] for hop in sensing.hops(play([track_of(stream, values)])))
    return np.array([np.nan if its.fault else 60_000 / its.features[0] for its in readings])


def compare(stream, values):
    turned = sum(stream.rails or ()) - values
    known, upright = (rates_bpm(stream, values, way) for way in ("up", "auto"))
    before, now = (np.abs(rates_bpm(stream, turned, way) - known) < 3 for way in ("up", "auto"))
    return Counter(
        recordings=1,
        windows=len(known),
        usable=np.isfinite(known).sum(),
        changed=np.sum(np.nan_to_num(known) != np.nan_to_num(upright)),
        before=before.sum(),
        now=now.sum(),
    )


def pulses(folder):
    for path in sorted([*folder.glob("*.zip"), *folder.glob("*.gz")]):
        for track in read_recording(path).tracks:
            if track.stream.signal == "ppg":
                yield track.stream, np.concatenate(list(track.chunks()))


def describe(name, counts):
    return (
        f"{name}: {counts['recordings']} recordings, {counts['windows']} windows, "
        f"{counts['changed']} changed when upright. Of the {counts['usable']} usable ones, "
        f"{counts['now'] / counts['usable']:.1%} are within 3 bpm when upside down, and "
        f"{counts['before'] / counts['usable']:.1%} if they are not turned over."
    )


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        print(describe(folder.name, sum((compare(*its) for its in pulses(folder)), Counter())))
