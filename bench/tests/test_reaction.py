"""The measures of bench/reaction.py, and that neither flicker nor a stuck level can game them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bench.reaction import Timeline, measures, reaction, unknown_held
from tests.learn.test_fitting import trial

ENDS_S = np.arange(0.0, 400, 5)
TASK = replace(trial(0, True), start_s=102, end_s=240)
REST = replace(trial(0, False), start_s=241, end_s=380)


def line(*steps):
    """Low until the first (from_s, level)."""
    levels = np.full(len(ENDS_S), -1)
    for from_s, level in steps:
        levels[from_s <= ENDS_S] = level
    return Timeline(ENDS_S, levels, 0.5 + levels / 4)


@pytest.mark.parametrize(
    ("steps", "delay_s", "changes"),
    [
        ([(115, 1)], 13, 0),
        ([(50, 1)], 0, 0),
        ([(50, 1), (130, -1), (150, 1)], 48, 2),  # High at the onset, but for only 28 s more.
        ([(125, 1), (150, 0), (155, 1)], 53, 2),  # Unknown breaks the hold.
        ([(210, 1)], 108, 1),
        ([(215, 1)], math.inf, 1),  # The hold has to fit inside the trial.
    ],
)
def test_the_delay_runs_to_the_first_level_that_holds(steps, delay_s, changes):
    assert reaction(TASK, line(*steps))[:4] == (True, delay_s, changes, 115 / 60)


def test_a_tie_can_be_held():
    assert reaction(TASK, unknown_held(line((125, 1), (150, 0), (155, 1))))[1:3] == (23, 0)


@pytest.mark.parametrize(
    ("steps", "changes"),
    [([(0, 1)], 0), ([(0, 0)], 0), ([(s, (-1) ** n) for n, s in enumerate(ENDS_S)], 12)],
    ids=["always high", "always unknown", "flicker"],
)
def test_knowing_nothing_earns_nothing(steps, changes):
    found = measures([reaction(each, line(*steps)) for each in (TASK, REST)])
    assert found["onset: median delay, s"] == found["return: median delay, s"] == math.inf
    assert found["balanced accuracy by time, %"] == pytest.approx(50)
    assert found["changes a minute"] == pytest.approx(changes)


def test_the_median_takes_uncaught_onsets_and_leaves_out_those_that_were_high_already():
    onsets = [reaction(TASK, line((from_s, 1))) for from_s in (0, 0, 110, 120, 999)]
    found = measures([*onsets, reaction(REST, line())])
    assert [value for name, value in found.items() if name.startswith("onset")] == [18, 20, 40]
