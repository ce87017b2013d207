"""An evaluation as one HTML file with plots, which needs no network."""

import io
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from edge.common.axes import AXES, Axis
from edge.learn import tables
from edge.learn.evaluation import CONTROL, Part
from edge.learn.outcomes import FUSED, Outcome
from edge.learn.scores import Score, credit

OPENING = '<!doctype html>\n<meta charset="utf-8">\n<title>affectd evaluation</title>\n'
_STYLE = """<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; white-space: nowrap }
tr { border-bottom: 1px solid #ddd }
.control { color: #666 } svg { width: 100%; height: auto; margin-top: 1.5rem }
</style>
"""
_CHANCE: dict[str, Any] = {"color": "grey", "linestyle": ":"}


def html_page(parts: Sequence[Part], caution: str | None) -> str:
    body = ["<h1>Agreement with the labels</h1>", f"<p>{escape(tables.READING)}</p>"]
    if caution:
        body.insert(1, f"<p><strong>{escape(caution)}</strong></p>")
    for part in parts:
        body += [f"<h2>{escape(tables.title(part))}</h2><table>", _row("th", tables.HEADER, "")]
        for score in part.scores:
            body.append(_row("td", tables.cells(score), CONTROL * (score.method == CONTROL)))
        body += ["</table>", *(f"<p><em>{text}</em></p>" for text in tables.cautions(part))]
        body += [_plots(part, axis) for axis in AXES if any(s.axis == axis for s in part.scores)]
    return OPENING + _STYLE + "\n".join(body) + "\n"


def _row(tag: str, cells: Sequence[str], style: str) -> str:
    return f'<tr class="{style}">{"".join(f"<{tag}>{escape(c)}</{tag}>" for c in cells)}</tr>'


def _plots(part: Part, axis: Axis) -> str:
    figure = Figure(figsize=(11, 8), layout="constrained")
    figure.suptitle(f"{axis.capitalize()}: {part.scores[0].method}", parse_math=False)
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
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "<svg" + svg.getvalue().partition("<svg")[2]


def _plot_intervals(plot: Axes, scores: Sequence[Score]) -> None:
    for place, score in enumerate(scores):
        colour = (
            "grey"
            if score.method == CONTROL
            else "black"
            if score.method == scores[0].method
            else "brown"
        )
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
    names = [person[:12].encode("ascii", "replace").decode() for _, person in ranked]
    plot.set_xticks(range(len(ranked)), names, rotation=90, fontsize=7, parse_math=False)
    plot.axhline(0.5, **_CHANCE)
    plot.set(title="Fused agreement by person", ylim=(0, 1))
