"""Labelled windows, made by playing the trials' recordings through the engine."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed

from edge import requests
from edge.affect.bundle import Bundle
from edge.affect.recipe import Recipe
from edge.affect.types import Axis
from edge.config import Config
from edge.empathy.bank import load_bank
from edge.engine import Engine, Hop
from edge.errors import InputError
from edge.events import Request
from edge.progress import progress
from edge.recordings.playback import play
from edge.recordings.read import read_together
from edge.recordings.trials import Trial
from firmware_bridge.samples import Floats, Signal

log = logging.getLogger(__name__)

_ROUNDING_S = 1e-6


@dataclass(frozen=True, slots=True)
class Example:
    """One trial, and the forests' inputs for each window that lies wholly inside it."""

    trial: Trial
    windows: list[dict[Signal, Floats]]

    def label(self, axis: Axis) -> bool | None:
        return self.trial.arousal if axis == "arousal" else self.trial.valence


def collect(trials: Sequence[Trial], config: Config, recipe: Recipe) -> list[Example]:
    by_person: dict[tuple[Path, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        by_person[trial.table, trial.person].append(trial)
    # Compiled once here, so that the workers find the kernels in the cache.
    recipe.extractor(config.window.length_s, config.eeg.mains_hz).warm_up()
    jobs = (delayed(_of_person)(rows, config, recipe) for rows in by_person.values())
    results = Parallel(n_jobs=-1 if len(by_person) > 4 else 1, return_as="generator")(jobs)
    examples = []
    for found, notes in progress(results, len(by_person), "Reading people"):
        examples += found
        for note in notes:
            log.warning("%s", note)
    return examples


def _of_person(
    trials: Sequence[Trial], config: Config, recipe: Recipe
) -> tuple[list[Example], list[str]]:
    """One engine hears all of a person's recordings, so that a baseline in one serves the rest."""
    by_files: dict[tuple[Path, ...], list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: not trial.is_baseline):
        by_files[trial.recordings].append(trial)
    engine = Engine(config, Bundle("untrained", recipe), load_bank())
    examples: list[Example] = []
    notes: list[str] = []
    offset_s = 0.0
    for paths, rows in by_files.items():
        labelled = [Example(t, []) for t in rows if (t.arousal, t.valence) != (None, None)]
        end_s = 0.0
        for end_s, hop in _hops(engine, paths, rows, offset_s, notes):
            for example in labelled:
                if _holds(example.trial, end_s, config.window.length_s):
                    example.windows.append(hop.estimate.inputs)
        notes += [
            f"{example.trial.place}: no whole window of {config.window.length_s:g} s lies in this "
            f"trial (its recording gave windows up to {end_s:g} s), so it is left out."
            for example in labelled
            if not example.windows
        ]
        examples += [example for example in labelled if example.windows]
        # A pause of whole hops, long enough that no window holds two recordings.
        hop_s = config.window.hop_s
        offset_s += hop_s * (math.ceil((end_s + config.window.length_s) / hop_s) + 2)
    return examples, notes


def _hops(
    engine: Engine, paths: Sequence[Path], rows: Sequence[Trial], offset_s: float, notes: list[str]
) -> Iterator[tuple[float, Hop]]:
    """Each hop with its window's end in the recording, up to the last row's end."""
    try:
        tracks, read_notes = read_together(paths)
        notes += read_notes
        baselines = [
            Request(offset_s + t.start_s, requests.Baseline()) for t in rows if t.is_baseline
        ]
        for event in play(tracks, baselines, offset_s):
            for output in engine.feed(event):
                if isinstance(output, Hop) and output.time_s > offset_s:
                    yield output.time_s - offset_s, output
    except InputError as error:
        raise InputError(f"{rows[0].place}: {error}") from None


def _holds(trial: Trial, end_s: float, length_s: float) -> bool:
    return trial.start_s + length_s - _ROUNDING_S <= end_s <= trial.end_s + _ROUNDING_S
