"""The starter on real Shimmer and OpenBCI files: python -m bench.other_hardware DATA.

There are no labels here. It shows only whether inputs stay in the trained range, whether the
answers vary, and what rejecting artefacts does to real blinks and jaw clenches.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.pulse import tracks_in
from edge.affect.bundle import load_bundle, locate
from edge.config.settings import Config
from edge.engine.events import Request
from edge.engine.opinions import opinions_of
from edge.engine.sensing import Sensing
from edge.readers.playback import play
from edge.wire.requests import TakeBaseline

STARTER = load_bundle(locate("starter"))
_CLIP_SLOT_S = 60


def hops_of(paths, config, bundle=STARTER, requests=()):
    """One person's files, one after another with a pause between."""
    sensing = Sensing(config, bundle.recipe)
    for n, path in enumerate(paths):
        tracks = tracks_in(path)
        yield from sensing.hops(play(tracks, () if n else requests, offset_s=n * _CLIP_SLOT_S))


def summary(people, signal):
    """Windows, inputs inside the trained range, windows flagged, called high, and people split."""
    (member,) = STARTER.forests[signal, "arousal"].members
    lows, highs = np.array(member.entry.ranges).T
    answered = [[hop for hop in hops if signal in hop.inputs] for hops in people]
    inputs = np.array([member.forest.select(hop.inputs[signal]) for own in answered for hop in own])
    opinions = [[opinions_of(STARTER, hop) for hop in own] for own in answered if own]
    estimates = [its for own in opinions for its in own]
    levels = [[its.p_high(signal, "arousal") > 0.5 for its in own] for own in opinions]
    return {
        "windows": len(estimates),
        "inside": np.mean((lows <= inputs) & (inputs <= highs)),
        "flagged": np.mean([signal in estimate.out_of_range for estimate in estimates]),
        "high": np.mean(np.concatenate(levels)),
        "both_levels": sum(len(set(own)) == 2 for own in levels),
        "people": len(levels),
    }


def shimmer_people(data):
    clips = sorted((data / "shimmer_ecg").glob("*.csv.gz"))
    names = sorted({clip.name[:3] for clip in clips})
    return [list(hops_of([c for c in clips if c.name[:3] == name], Config())) for name in names]


def openbci_hops(data, **recipe):
    """The one OpenBCI file that is longer than a window has 34 s, so it is played twice, with a
    baseline of 20 s from its middle."""
    config = Config(window={"hop_s": 1}, baseline={"seconds": 20}, eeg={"mains_hz": 60})
    bundle = replace(STARTER, recipe=STARTER.recipe.model_copy(update=recipe))
    twice = [data / "devices" / "gui_v4_cyton8.txt"] * 2
    return list(hops_of(twice, config, bundle, [Request(7.0, TakeBaseline())]))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    shimmer = shimmer_people(folder)
    for name, signal, hops in (
        ("Shimmer pulse", "ppg", shimmer),
        ("Shimmer skin", "eda", shimmer),
        ("OpenBCI", "eeg", [openbci_hops(folder)]),
    ):
        print(
            "{name}: {windows} windows; inputs in range {inside:.1%}; flagged {flagged:.1%}; "
            "called high {high:.0%}; both levels in {both_levels} of {people} people".format(
                name=name, **summary(hops, signal)
            )
        )
    for rejects in (False, True):
        power = {
            h.end_s: h.readings["eeg"].features
            for h in openbci_hops(folder, rejects_artefacts=rejects)
        }
        ratios = (power[25] / power[34])[:5].round(1).tolist()
        print(
            f"rejection {rejects}: delta to gamma at 5-25 s, with artefacts, over 14-34 s: {ratios}"
        )
