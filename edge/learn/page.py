"""An evaluation as one HTML file with plots, which needs no network."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from edge.common.axes import Axis
from edge.common.pages import WIDTH_IN, inline, rendered, shortened
from edge.learn import tables
from edge.learn.evaluation import CONTROL, Part
from edge.learn.outcomes import FUSED, Outcome
from edge.learn.scores import Score, credit

OPENING = '<!doctype html>\n<meta charset="utf-8">\n<title>affectd evaluation</title>\n'
"""By which an earlier evaluation is known, and may be written over."""
_CHANCE: dict[str, Any] = {"color": "grey", "linestyle": ":"}


def html_page(parts: Sequence[Part], caution: str | None) -> str:
    context = {"opening": OPENING, "tables": tables, "control": CONTROL}
    return "".join(
        rendered(__package__, {"plots": _plots}, parts=parts, caution=caution, **context)
    )


def _plots(part: Part, axis: Axis) -> Markup:
    figure = Figure(figsize=(WIDTH_IN, 7), layout="constrained")
    figure.suptitle(f"{axis.capitalize()}: {part.scores[0].method}")
    (intervals, roc), (reliability, people) = figure.subplots(2, 2)
    _plot_intervals(intervals, [score for score in part.scores if score.axis == axis])
    by_source = defaultdict(list)
    for outcome in part.outcomes:
        if outcome.axis == axis and outcome.p_high is not None:
            by_source[outcome.source].append(outcome)
    for source, found in by_source.items():
        is_high, p_high = [o.is_high for o in found], np.clip([o.p_high or 0 for o in found], 0, 1)
        if len(set(is_high)) == 2:
            roc.plot(*roc_curve(is_high, p_high)[:2], label=source)
            shares, means = calibration_curve(is_high, p_high, n_bins=5, strategy="quantile")
            reliability.plot(means, shares, marker="o", label=source)
    for plot, name, x, y in (
        (roc, "ROC", "low trials called high", "high trials called high"),
        (reliability, "Reliability", "mean probability of high", "share of trials that were high"),
    ):
        plot.plot([0, 1], [0, 1], label="chance" if plot is roc else "ideal", **_CHANCE)
        plot.set(title=name, xlabel=x, ylabel=y)
        plot.legend()
    _plot_people(people, by_source[FUSED])
    return inline(figure)


def _plot_intervals(plot: Axes, scores: Sequence[Score]) -> None:
    colours = {scores[0].method: "black", CONTROL: "grey"}
    for place, score in enumerate(scores):
        colour = colours.get(score.method, "brown")
        plot.plot(score.balanced_accuracy, place, "o", color=colour)
        if score.balanced_accuracy_95:
            plot.hlines(place, *score.balanced_accuracy_95, color=colour)
    plot.set_yticks(range(len(scores)), [f"{score.method}: {score.source}" for score in scores])
    plot.axvline(0.5, **_CHANCE)
    plot.set(title="Balanced accuracy, with 95% intervals", xlim=(0, 1.02))
    plot.invert_yaxis()


def _plot_people(plot: Axes, fused: Sequence[Outcome]) -> None:
    right = credit(np.array([o.is_high for o in fused]), np.array([o.p_high for o in fused]))
    people = np.array([outcome.trial.person for outcome in fused])
    ranked = sorted((right[people == person].mean(), person) for person in set(people))
    plot.bar(range(len(ranked)), [share for share, _ in ranked], color="black")
    names = [shortened(person, 12) for _, person in ranked]
    plot.set_xticks(range(len(ranked)), names, rotation=90, fontsize=7)
    plot.axhline(0.5, **_CHANCE)
    plot.set(title="Fused agreement by person", ylim=(0, 1))
