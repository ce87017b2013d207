"""Which of several streams or channels in one file supplies a signal."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from edge.common.errors import InputError
from edge.readers.options import Options
from edge.readers.recording import listed
from edge.readers.source import Source
from edge.readers.text.cells import key, shown
from firmware_bridge.stream import Signal, Track

_NEARLY = 0.8
"""The file's order decides among those that come this close to the best."""


@dataclass(frozen=True, slots=True)
class Candidate:
    names: tuple[str, ...]
    """The first is shown, and any may be asked for."""
    track: Callable[[], Track]
    length_s: float = 0.0
    """If it may differ from the others'."""


def choose(
    source: Source, signal: Signal, candidates: Sequence[Candidate], options: Options
) -> tuple[int, list[str]]:
    """The place of the one to use, and notes. Of a pulse's, some may see only the room's light."""
    labels = [
        f"#{n} {shown(its.names[0])}" + f" ({its.length_s:.0f} s)" * bool(its.length_s)
        for n, its in enumerate(candidates, 1)
    ]
    places = list(range(len(candidates)))
    if wanted := dict(options.picks).get(signal):
        places = [n for n in places if _is_called(candidates[n], n, wanted)]
        if not places:
            raise InputError(
                f"{source} has no {signal.upper()} called {shown(wanted)}. "
                f"Pick one of {listed(labels)}, by its name or number."
            )
    if len(places) == 1:
        return places[0], []
    scores = [_pulse_s(candidates[n]) for n in places] if signal == "ppg" else []
    why = "has a pulse for as long as any"
    if not any(scores):
        scores = [candidates[n].length_s for n in places]
        why = "is the first of full length" + ", though none shows a pulse" * (signal == "ppg")
    best = next(n for n, s in zip(places, scores, strict=True) if s >= _NEARLY * max(scores))
    others = [labels[n] for n in places if n != best]
    return best, [
        f"{source}: {signal.upper()} is taken from {labels[best]}, which {why}, and not from "
        f"{listed(others)}. For another, use --pick '{signal}={others[0].split()[0]}'."
    ]


def _is_called(candidate: Candidate, place: int, wanted: str) -> bool:
    if wanted.startswith("#"):
        return wanted == f"#{place + 1}"
    return key(wanted) in map(key, filter(None, candidate.names))


def _pulse_s(candidate: Candidate) -> float:
    """How much of it passes the gate, either way up."""
    # Late: they bring in Numba, which reading does without unless there is a choice to make.
    from edge.affect.recipe import RECIPES
    from edge.config.settings import Config, Window
    from edge.engine.sensing import Sensing
    from edge.readers.playback import play

    window, clean_s = Window(length_s=10, hop_s=10), 0.0
    sensing = Sensing(Config(window=window), RECIPES["default"], is_quiet=True)
    with suppress(InputError):  # A fault is reported only of the one that is played.
        for hop in sensing.hops(play([candidate.track()])):
            if not (reading := hop.readings["ppg"]).fault:
                clean_s += reading.quality * window.hop_s
    return clean_s
