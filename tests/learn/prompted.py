"""A simulated person who goes through a calibration's prompts."""

import random

from edge.common.axes import AXES
from edge.engine.jobs import FitPersonal
from edge.learn.personal import judge
from edge.readers.playback import play
from firmware_bridge.emulation.participant import REST, simulate
from tests.support import MOODS, at, engine_with, samples_of, track_of

PROMPT_S = 30
END_S = 20 + 12 * PROMPT_S


def prompted(seed, *, follows):
    """An engine that has heard twelve rated prompts, and the events of four more states."""
    order = random.Random(seed).sample([*MOODS] * 3, 12) + [s for s in MOODS for _ in range(2)]
    # Someone who ignores the prompts still has moods: they just change for other reasons.
    felt = order if follows else random.Random(-seed - 1).choices([*MOODS], k=len(order))

    def mood_at(at_s):
        return REST if at_s < 20 else MOODS[felt[min(int(at_s - 20) // PROMPT_S, len(felt) - 1)]]

    length_s = END_S + 8 * PROMPT_S * follows + 1
    tracks = [track_of(t.stream, samples_of(t, length_s)) for t in simulate(mood_at, seed=seed)]
    ratings = [
        at(20 + (n + 1) * PROMPT_S, "rating", since_s=PROMPT_S, **stars(state))
        for n, state in enumerate(order[:12])
    ]
    engine, events = (
        engine_with("starter"),
        play(tracks, [*ratings, at(END_S, "calibrate", id=1, save=True)]),
    )
    outputs = (output for event in events for output in engine.feed(event))
    return engine, next(output for output in outputs if isinstance(output, FitPersonal)), events


def stars(state):
    return {"arousal": 5 if "HA" in state else 2, "valence": 4 if "HV" in state else 3}


def passes(seed, *, follows):
    trials = prompted(seed, follows=follows)[1].trials
    return [judge(trials, axis, force=False)["used"] for axis in AXES]
