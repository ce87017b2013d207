"""The starter on real Shimmer and OpenBCI files: python -m bench.other_hardware DATA.

There are no labels here. It shows only whether inputs stay in the trained range, whether the
answers vary, and what rejecting artefacts does to real blinks and jaw clenches.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.affect.bundle import load_bundle, locate
from edge.config.settings import Config
from edge.dialog.repertoire import load_repertoire
from edge.engine.core import Engine, Hop
from edge.engine.events import Request
from edge.readers.playback import play
from edge.readers.read import read_recording
from edge.wire.requests import TakeBaseline

STARTER = load_bundle(locate("starter"))
_CLIP_SLOT_S = 60


def hops_of(paths, config, bundle=STARTER, requests=()):
    """One person's files, one after another with a pause between."""
    engine = Engine(config, bundle, load_repertoire())
    for n, path in enumerate(paths):
        for event in play(
            read_recording(path).tracks, () if n else requests, offset_s=n * _CLIP_SLOT_S
        ):
            yield from (output for output in engine.feed(event) if isinstance(output, Hop))


def summary(people, signal):
    """Windows, inputs inside the trained range, windows flagged, called high, and people split."""
    (member,) = STARTER.forests[signal, "arousal"].members
    lows, highs = np.array(member.entry.ranges).T
    answered = [[h.estimate for h in hops if signal in h.estimate.inputs] for hops in people]
    estimates = [estimate for own in answered for estimate in own]
    inputs = np.array([member.forest.select(estimate.inputs[signal]) for estimate in estimates])
    levels = [[e.opinions["arousal"][signal] > 0.5 for e in own] for own in answered if own]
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
