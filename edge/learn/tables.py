"""An evaluation as cells, as Markdown, and on a terminal."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from edge.common.terminal import printable
from edge.learn.crossval import ELAPSED, FOLDS
from edge.learn.evaluation import CONTROL, SHUFFLES, Part
from edge.learn.scores import Interval, Score

_FEW_PEOPLE = 10
_TELLING = 0.6
HEADER = (
    *("Axis", "Method", "Source", "Trials", "Coverage"),
    *("Agreement", "Balanced accuracy", "AUC"),
)
READING = f"""\
A trial counts once, by the mean probability of its answered windows. Chance is 50% for balanced
accuracy and 0.50 for AUC. Brackets hold 95% intervals, by bootstrap over people. Coverage is the
share of trials, then of windows, that had an answer. Whatever is fitted is fitted in up to {FOLDS}
folds by person, with every choice made inside them. The shuffled control deals each person's labels
among their trials, {SHUFFLES} times. If elapsed time alone scores well, the order of the trials
gives the labels away, and a signal's slow drift may be doing the same.
"""


def cells(score: Score) -> list[str]:
    def bracket(interval: Interval | None, scale: int, form: str) -> str:
        return f" [{interval[0] * scale:{form}}, {interval[1] * scale:{form}}]" if interval else ""

    return [
        *(score.axis, score.method, score.source, str(score.trials)),
        f"{score.trial_coverage:.0%}, {score.window_coverage:.0%}",
        f"{score.agreement:.0%}",
        f"{score.balanced_accuracy:.0%}{bracket(score.balanced_accuracy_95, 100, '.0f')}",
        f"{score.auc:.2f}{bracket(score.auc_95, 1, '.2f')}",
    ]


def title(part: Part) -> str:
    people = "1 person" if part.people == 1 else f"{part.people} people"
    return f"{printable(part.name)}: {part.trials} trials from {people}"


def cautions(part: Part) -> list[str]:
    """What a reader should not have to work out from the table."""
    found = []
    if part.people < 2:
        found.append("With one person there are no intervals, majority class or elapsed time.")
    elif part.people < _FEW_PEOPLE:
        found.append("With so few people the scores are rough, and the intervals too narrow.")
    for clock in (score for score in part.scores if score.source == ELAPSED):
        own = (s for s in part.scores if s.axis == clock.axis and s.method != CONTROL)
        best = max((score.balanced_accuracy for score in own), default=1.0)
        if clock.balanced_accuracy >= max(best, _TELLING):
            found.append(f"Elapsed time alone tells {clock.axis} as well as any signal does.")
    return found


def markdown(parts: Sequence[Part]) -> str:
    if not any(part.scores for part in parts):
        return "Not measured: scores by person need two or more people with both levels.\n"
    blocks = []
    for part in parts:
        rows = [list(HEADER), *map(cells, part.scores)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        blocks.append(
            "\n".join([title(part), "", *lines, *(f"\n{text}" for text in cautions(part)), ""])
        )
    return "\n".join([*blocks, READING])


def print_scores(parts: Sequence[Part]) -> None:
    """Fitted to a terminal's width; to a file or a pipe, as Markdown."""
    if not sys.stdout.isatty() or not any(part.scores for part in parts):
        print(markdown(parts), end="")
        return
    console = Console(markup=False, emoji=False, highlight=False)
    for part in parts:
        columns = (Column(name, overflow="fold") for name in HEADER)
        table = Table(*columns, box=box.SIMPLE, collapse_padding=True, pad_edge=False)
        for score in part.scores:
            table.add_row(*cells(score), style="dim" if score.method == CONTROL else None)
        console.print(title(part), table, *cautions(part), "", sep="\n")
    console.print(READING.replace("\n", " "))
