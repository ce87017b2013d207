"""Trials from trial tables and from rated sessions, and their recordings."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from joblib import Parallel, delayed

from edge.common.errors import InputError
from edge.common.progress import progress
from edge.config.settings import Config
from edge.engine.events import Request
from edge.readers.options import Options
from edge.readers.read import read_together
from edge.readers.source import is_session
from edge.readers.survey import survey
from edge.readers.text.cells import shown, words
from edge.sessions.ratings import rated_spans
from edge.sessions.reader import Session
from edge.trials.labs import in_labs
from edge.trials.table import read_table
from edge.trials.trial import BASELINE, Trial, TrialSource, is_high
from edge.wire import requests
from firmware_bridge.stream import Track

__all__ = ["Trial", "TrialSource", "read_trial_recordings", "read_trials", "turns_of"]

log = logging.getLogger(__name__)


def read_trials(paths: Sequence[Path], labs: Sequence[str] = ()) -> list[Trial]:
    """In the order of the tables or sessions and their rows. A file named twice is read once."""
    if labs and len(labs) != len(paths):
        raise InputError(
            f"There are {len(paths)} tables or sessions, and {len(labs)} labs. Give --lab once "
            "for each, in the same order."
        )
    files = {os.path.realpath(path): path for path in paths}
    rated = _of_sessions([*filter(is_session, files.values())])
    trials = [
        trial
        for path in files.values()
        for trial in (rated[path] if path in rated else read_table(path))
    ]
    if paths and not trials:
        raise InputError(
            f"{paths[0]} holds no rating. Send rating requests during a session, or name the "
            "session as the recording in a trial table."
        )
    trials = in_labs(trials, dict(zip(paths, labs, strict=False)))
    # One person under two spellings would be on both sides of a split by person.
    first_of: dict[str, Trial] = {}
    for trial in trials:
        first = first_of.setdefault(trial.person.casefold(), trial)
        if first.person != trial.person:
            raise InputError(
                f"{trial.place}: person {shown(trial.person)} is {shown(first.person)} in "
                f"{first.place}. Spell each person one way."
            )
    _check_overlaps(trials)
    return trials


def _check_overlaps(trials: Sequence[Trial]) -> None:
    """The same samples must not be two people's, and should not be both high and low."""
    furthest: dict[tuple[Path, Options], Trial] = {}
    for trial in sorted(trials, key=lambda trial: trial.start_s):
        for signals in zip(trial.source.paths, trial.source.options, strict=True):
            other = furthest.setdefault(signals, trial)
            if trial.end_s > other.end_s:
                furthest[signals] = trial
            if trial.start_s >= other.end_s:
                continue
            if trial.person != other.person:
                raise InputError(
                    f"{trial.place} and {other.place} give the same stretch of {signals[0].name} "
                    "to two people, which would leak between folds. Correct one of the rows."
                )
            if {True, False} in ({trial.arousal, other.arousal}, {trial.valence, other.valence}):
                log.warning("%s overlaps %s, with the opposite label.", trial.place, other.place)


def read_trial_recordings(
    trial: Trial, usual_channels: tuple[str, ...] | None = None
) -> tuple[list[Track], list[str]]:
    """Tracks and notes. `usual_channels` is the config's eeg.channels, for files with no sites."""
    source = trial.source
    options = [replace(own, usual_channels=usual_channels) for own in source.options]
    return read_together(source.paths, options, align=source.align)


def turns_of(source: TrialSource) -> list[Request]:
    """When the person spoke, if the recording is a session, which alone knows it."""
    if len(source.paths) > 1 or not is_session(source.paths[0]):
        return []
    asked = survey(Session(source.paths[0])).requests
    return [r for r in asked if isinstance(r.body, requests.TurnStart | requests.TurnEnd)]


def _of_sessions(paths: Sequence[Path]) -> dict[Path, list[Trial]]:
    if not paths:
        return {}
    results = Parallel(n_jobs=-1, return_as="generator")(map(delayed(_of_session), paths))
    found = {}
    for path, (trials, notes) in zip(paths, progress(results, len(paths), "Sessions"), strict=True):
        found[path] = trials
        for note in notes:
            log.warning("%s", note)
    return found


def _of_session(path: Path) -> tuple[list[Trial], list[str]]:
    session = Session(path)
    events = session.events(has_samples=False)
    if not any(isinstance(e, Request) and isinstance(e.body, requests.Rating) for e in events):
        return [], [f"{path} holds no rating, and is left out."]
    asked = survey(session).requests
    source = TrialSource((path.resolve(),), (Options(),))
    person = str(session.pseudonym or path.stem)
    length_s = Config.model_validate(session.settings).baseline.seconds

    trials, notes = [], []
    for request in asked:
        if isinstance(request.body, requests.TakeBaseline):
            start_s = max(0.0, request.time_s)
            place = f"{path}, baseline at {start_s:.0f} s"
            trials.append(
                Trial(
                    person, source, start_s, start_s + length_s, BASELINE, None, None, path, place
                )
            )
    for span in rated_spans(asked):
        place = f"{path}, rating at {span.time_s:.0f} s"
        if span.end_s <= span.start_s:
            notes.append(f"{place}: it covers no signal, and is left out.")
            continue
        topic = words(span.topic or "").lower()
        # Only a baseline request makes a reference, whatever a topic is called.
        task = f"rated {topic}".strip() if topic in ("", BASELINE) else topic
        labels = is_high(span.arousal), is_high(span.valence)
        trials.append(Trial(person, source, span.start_s, span.end_s, task, *labels, path, place))
    return sorted(trials, key=lambda trial: trial.start_s), notes
