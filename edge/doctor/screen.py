"""Showing reports as they come: redrawn in place on a terminal, in blocks otherwise."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from typing import Self, TextIO

from rich.console import Console, Group, RenderableType
from rich.control import Control
from rich.live import Live
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from edge.common.terminal import printable
from edge.doctor.findings import Channel, Finding, Report
from firmware_bridge.source import Status

_STYLES: dict[Status, str] = {
    "ok": "green",
    "warning": "yellow",
    "fault": "bold red",
    "not checked": "dim",
}
_STATUS_WIDTH, _CHECK_WIDTH = 12, 19
_BLOCK_S = 10.0
_MOST_ROWS, _TWO_TABLES_WIDTH = 8, 76
_UNWRAPPED = 100_000


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means a fault.


class Screen:
    """Checks scroll past, each when it is first known or changes. Quality stays below them."""

    def __init__(self, out: TextIO) -> None:
        self.is_terminal = out.isatty() and os.environ.get("TERM") != "dumb"
        width = None if self.is_terminal else _UNWRAPPED
        self._console = _Console(file=out, force_terminal=self.is_terminal, width=width)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._shown: dict[str, Finding] = {}
        self._block_s = 0.0

    def __enter__(self) -> Self:
        if self.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show_checks(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            old = self._shown.get(finding.check)
            # A battery's wavering last digit is no news.
            if old != finding and not (old and old.status == finding.status != "fault"):
                self._shown[finding.check] = finding
                line = self._line(finding)
                self._console.print(line, soft_wrap=isinstance(line, Text))

    def update(self, report: Report, elapsed_s: float) -> None:
        # What is not checked yet may be in a moment; if not, the end says so.
        self.show_checks(f for f in report.checks if f.status != "not checked")
        if self.is_terminal:
            heading = Text(f"\n{elapsed_s:.0f} s  {report.activity} Ctrl-C ends.")
            self._live.update(Group(heading, *self._quality(report)), refresh=True)
        elif report.signals and elapsed_s >= self._block_s + _BLOCK_S:
            self._block_s = elapsed_s
            self._console.print(Group(Text(f"\nAfter {elapsed_s:.0f} s"), *self._quality(report)))

    def undo_enter(self) -> None:
        """Its echo has moved the cursor a line down."""
        self._console.control(Control.move(y=-1))

    def finish(self, report: Report) -> None:
        self.show_checks(report.checks)
        if report.signals:
            self._console.print(Group(Text(), *self._quality(report)))
        faults, warnings = report.count("fault"), report.count("warning")
        summary = (
            f"\n{faults or 'No'} fault{'s' * (faults != 1)}, {warnings or 'no'} "
            f"warning{'s' * (warnings != 1)}, {report.count('not checked')} not checked."
        )
        self._console.print(
            Text(summary + " Stopped before a full pass." * (not report.is_complete))
        )

    def _line(self, finding: Finding) -> RenderableType:
        status = (f"{finding.status:{_STATUS_WIDTH}}", _STYLES[finding.status])
        head = Text.assemble(status, f"{finding.check + ' ':{_CHECK_WIDTH}}")
        message = _text(finding.message)
        room = self._console.width - len(head)
        if any(len(word) > room for word in message.plain.split()):
            return head + message  # The terminal wraps it, so that a long path can be copied.
        line = Table.grid(Column(no_wrap=True), Column())
        line.add_row(head, message)
        return line

    def _quality(self, report: Report) -> Iterator[RenderableType]:
        yield from map(self._line, report.signals)
        if channels := report.channels:
            # Two halves go side by side where that fits, to keep it all on 24 lines.
            has_room = self.is_terminal and self._console.width >= _TWO_TABLES_WIDTH
            half = math.ceil(len(channels) / 2)
            is_split = has_room and len(channels) > _MOST_ROWS
            yield Text()
            yield _table([channels[:half], channels[half:]] if is_split else [channels])
        for advice in dict.fromkeys(channel.advice for channel in channels if channel.advice):
            sites = ", ".join(channel.site for channel in channels if channel.advice == advice)
            yield Padding.indent(_text(f"{sites}: {advice}"), 2)


def _table(parts: list[list[Channel]]) -> Table:
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False)
    for _ in parts:
        table.add_column("pin")
        table.add_column("site")
        table.add_column("µV", justify="right", min_width=6)
        table.add_column("kΩ", justify="right", min_width=6)
        table.add_column("verdict", min_width=8)
    for row in itertools.zip_longest(*parts):
        table.add_row(*(cell for channel in row if channel for cell in _cells(channel)))
    return table


def _cells(channel: Channel) -> list[Text]:
    cells = channel.pin, channel.site, _number(channel.size_uv), _number(channel.impedance_kohm)
    return [*map(_text, cells), Text(channel.verdict, _STYLES[channel.status])]


def _text(text: str) -> Text:
    """A string would be read as markup."""
    return Text(printable(text))


def _number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value):
        return "open"
    return f"{value:.1f}" if value < 100 else f"{min(value, 999_999):.0f}"
