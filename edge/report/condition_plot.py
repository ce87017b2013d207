"""A small panel for each measure: every participant's line across the conditions, and the mean."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, MaxNLocator

from edge.common.pages import CONDITION_COLOURS, FAINT, INK, WIDTH_IN, inline, shortened
from edge.report.findings import Compared
from edge.report.measures import Means

_HEIGHT_IN = 1.75
_TITLE_LETTERS_ACROSS = 125


def panels(compared: Compared) -> Iterator[Markup]:
    """A figure for each row of panels, so that a printed page can break between them."""
    columns = {1: 5, 2: 5, 3: 4}.get(len(compared.conditions), 3)
    differing = {test.measure for test in compared.tests if test.differs}
    measures = list(compared.means)
    for first in range(0, len(measures), columns):
        figure = Figure(figsize=(WIDTH_IN, _HEIGHT_IN))
        for column, measure in enumerate(measures[first : first + columns]):
            plot = figure.add_axes((column / columns + 0.053, 0.15, 1 / columns - 0.064, 0.69))
            _panel(plot, compared, compared.means[measure])
            title = shortened(measure, _TITLE_LETTERS_ACROSS // columns - 3)
            plot.set_title(title + " *" * (measure in differing), y=1, fontsize=8.5)
            plot.set_facecolor("#fff7dc" if measure in differing else "white")
        yield inline(figure)


def _panel(plot: Axes, compared: Compared, means: Means) -> None:
    conditions = compared.conditions
    people = sorted({name for by_person in means.values() for name in by_person})
    values = np.array([[means.get(c, {}).get(name, np.nan) for c in conditions] for name in people])
    # People are set side by side, or those who gave the same answer would hide each other.
    offsets = np.linspace(-0.12, 0.12, len(people) + 2)[1:-1, None]
    places = np.arange(len(conditions)) + offsets
    lines = [np.column_stack(own)[~np.isnan(own[1])] for own in zip(places, values, strict=True)]
    plot.add_collection(LineCollection(lines, colors=FAINT, linewidths=0.5, alpha=0.35))
    for n, condition in enumerate(conditions):
        colour = CONDITION_COLOURS[condition]
        plot.plot(places[:, n], values[:, n], ".", color=colour, ms=5.5, mew=0, alpha=0.8)
        if by_person := means.get(condition):
            mean = np.mean(list(by_person.values()))
            plot.plot([n - 0.22, n + 0.22], [mean, mean], color=INK, linewidth=1.8)
    labels = [shortened(name, 11 if len(conditions) < 3 else 10) for name in conditions]
    plot.set_xticks(range(len(conditions)), labels, fontsize=7.5)
    plot.set_xlim(-0.5, len(conditions) - 0.5)
    plot.tick_params(axis="y", labelsize=7.5)
    plot.tick_params(length=2)
    if points := compared.family.points:
        plot.set(ylim=(0.75, points + 0.25), yticks=range(1, points + 1, 1 + points // 8))
    else:
        plot.yaxis.set_major_locator(MaxNLocator(4))
        plot.yaxis.set_major_formatter(FormatStrFormatter("%.5g"))
