"""Labelled windows, made by playing the trials' recordings through the engine."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from edge.affect.recipe import Recipe
from edge.common.axes import Axis
from edge.common.errors import InputError
from edge.common.progress import progress
from edge.config.settings import Config
from edge.engine.events import Request
from edge.engine.sensing import Hop, Sensing
from edge.modalities.table import MODALITIES
from edge.readers.playback import play
from edge.trials.read import Trial, TrialSource, read_trial_recordings, turns_of
from edge.wire import requests
from firmware_bridge.stream import ROUNDING_S, Floats, Signal

log = logging.getLogger(__name__)

# The fusion has all but forgotten anything earlier.
_LEAD_S = 90.0
_REST_OF_BASELINE = "Baseline"  # No table gives this task, as theirs are in lower case.


@dataclass(frozen=True, slots=True, eq=False)
class Windows:
    """Those of a trial's windows in which one signal was usable."""

    at: NDArray[np.intp]
    """Their places among all the trial's windows."""
    inputs: Floats
    quality: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """One trial: the windows that lie wholly inside it, and a few that lead up to those."""

    trial: Trial
    ends_s: Floats
    """From the start of the person's first recording, with their others laid after it."""
    signals: dict[Signal, Windows]
    lead: int = 0
    """How many of the windows come first only to bring the fusion to where it would be live."""

    def label(self, axis: Axis) -> bool | None:
        return self.trial.arousal if axis == "arousal" else self.trial.valence


def is_scored(trial: Trial) -> bool:
    """The rest of a baseline only shows a calm person to training."""
    return trial.task != _REST_OF_BASELINE


def collect(trials: Sequence[Trial], config: Config, recipe: Recipe) -> list[Example]:
    by_person: dict[tuple[Path, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        by_person[trial.table, trial.person].append(trial)
    # Compiled once here, so that the workers find the kernels in the cache.
    recipe.extractor(config.window.length_s, config.mains_hz).warm_up()
    jobs = (delayed(_of_person)(rows, config, recipe) for rows in by_person.values())
    results = Parallel(n_jobs=-1, return_as="generator")(jobs)
    examples = []
    for found, notes in progress(results, len(by_person), f"Features ({recipe.name} recipe)"):
        examples += found
        for note in notes:
            log.warning("%s", note)
    return examples


def _of_person(
    trials: Sequence[Trial], config: Config, recipe: Recipe
) -> tuple[list[Example], list[str]]:
    """A person's recordings play as one session, so that a baseline in one serves the rest."""
    by_source: dict[TrialSource, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: not trial.is_baseline):
        by_source[trial.source].append(trial)
    sensing = Sensing(config, recipe)
    length_s, hop_s = config.window.length_s, config.window.hop_s
    examples: list[Example] = []
    notes = _without_a_baseline(trials) if recipe.uses_baseline else []
    offset_s = 0.0
    for rows in by_source.values():
        hops = list(_hops(sensing, config, rows, offset_s, notes))
        ends_s = np.array([hop.time_s - offset_s for hop in hops])
        last_s = ends_s.max(initial=0)
        for trial in _labelled(rows, config.baseline.seconds if recipe.uses_baseline else math.inf):
            span_s = trial.start_s + length_s - ROUNDING_S, trial.end_s + ROUNDING_S
            first, stop = np.searchsorted(ends_s, span_s).tolist()
            lead = min(first, round(_LEAD_S / hop_s))
            if first < stop:
                examples.append(_example(trial, hops[first - lead : stop], lead))
            elif is_scored(trial):
                notes.append(_why_empty(trial, length_s, last_s))
        notes += _before_the_baseline(rows) if recipe.uses_baseline else []
        # A pause of whole hops, long enough that no window holds two recordings.
        offset_s += hop_s * (math.ceil((last_s + length_s) / hop_s) + 2)
    return examples, notes


def _labelled(rows: Sequence[Trial], baseline_s: float) -> Iterator[Trial]:
    """A baseline that is longer than needed gives low arousal, where no other row labels it.

    Every other rest follows a task, and a forest must also know a person who was calm all along.
    """
    labelled = [row for row in rows if (row.arousal, row.valence) != (None, None)]
    yield from labelled
    for row in rows if any(row.arousal for row in labelled) else ():
        start_s = row.start_s + baseline_s
        is_free = all(other.end_s <= start_s or row.end_s <= other.start_s for other in labelled)
        if row.is_baseline and start_s < row.end_s and is_free:
            yield replace(row, start_s=start_s, task=_REST_OF_BASELINE, arousal=False)


def _why_empty(trial: Trial, window_s: float, last_s: float) -> str:
    length_s = trial.end_s - trial.start_s
    cause = f"its {length_s:g} s hold no whole window of {window_s:g} s"
    if trial.start_s + window_s > last_s:
        cause = f"its recording's last window ends at {last_s:g} s"
    return f"{trial.place} is left out: {cause}."


def _without_a_baseline(trials: Sequence[Trial]) -> list[str]:
    """A row with no label has no other use, so it may be the baseline under another name."""
    idle = next((row for row in trials if (row.arousal, row.valence) == (None, None)), None)
    if not idle or any(row.is_baseline for row in trials):
        return []
    return [
        f"{idle.place} has no label, and this person has no baseline row, so their first seconds "
        "serve as one. If this row is their rest, write baseline as its task."
    ]


def _before_the_baseline(rows: Sequence[Trial]) -> list[str]:
    baseline = min((row for row in rows if row.is_baseline), key=lambda r: r.start_s, default=None)
    if not baseline:
        return []
    if not any(row.start_s < baseline.start_s for row in rows):
        return []
    return [
        f"{baseline.place}: this baseline comes after some of its trials. Only the past is used, "
        "so those are measured against the recording's first seconds instead."
    ]


def _hops(
    sensing: Sensing, config: Config, rows: Sequence[Trial], offset_s: float, notes: list[str]
) -> Iterator[Hop]:
    starts_s = [offset_s + trial.start_s for trial in rows if trial.is_baseline]
    try:
        tracks, read_notes = read_trial_recordings(rows[0], config.listed_sites)
        notes += read_notes
        asked = [Request(start_s, requests.TakeBaseline()) for start_s in starts_s]
        asked += [Request(offset_s + turn.time_s, turn.body) for turn in turns_of(rows[0].source)]
        events = play(tracks, asked, offset_s)
        yield from (hop for hop in sensing.hops(events) if hop.time_s > offset_s)
    except InputError as error:
        raise InputError(f"{rows[0].place}: {error}") from None


def _example(trial: Trial, hops: Sequence[Hop], lead: int) -> Example:
    signals = {}
    for signal in MODALITIES:
        if at := [n for n, hop in enumerate(hops) if signal in hop.inputs]:
            signals[signal] = Windows(
                np.array(at),
                np.array([hops[n].inputs[signal] for n in at]),
                np.array([hops[n].readings[signal].quality for n in at]),
            )
    return Example(trial, np.array([hop.time_s for hop in hops]), signals, lead)
