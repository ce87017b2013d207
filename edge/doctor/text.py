"""A report as lines for a person to read."""

import itertools
import math
import re
import textwrap
from dataclasses import dataclass

from edge.doctor.finding import Finding, Status
from edge.doctor.quality import Channel
from edge.doctor.report import Report

_COLOURS: dict[Status, str] = {"ok": "32", "warning": "33", "fault": "1;31", "not checked": "2"}
_STATUS_WIDTH, _CHECK_WIDTH = 12, 19
_HEADING = f"{'pin':10}{'site':5}{'µV':>6}{'kΩ':>7}  {'verdict':8}"
_GUTTER = "  "
_LEAST_TEXT_WIDTH = 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A broker's text must not steer the terminal.


@dataclass(frozen=True, slots=True)
class Style:
    width: int | None = None
    """None leaves lines whole, for a file or a pipe."""
    has_colour: bool = False

    def finding(self, finding: Finding) -> list[str]:
        head = f"{finding.status:{_STATUS_WIDTH}}{finding.check:{_CHECK_WIDTH}}"
        first, *rest = self._wrapped(head, finding.message)
        return [self._paint(first[:_STATUS_WIDTH], finding.status) + first[_STATUS_WIDTH:], *rest]

    def quality(self, report: Report) -> list[str]:
        lines = [line for finding in report.signals for line in self.finding(finding)]
        if report.channels:
            lines += ["", *self._table(report.channels), *self._advice(report.channels)]
        return lines

    def _table(self, channels: list[Channel]) -> list[str]:
        """The Daisy goes beside the Cyton where that fits, to keep it all on 24 lines."""
        cells = [self._cell(channel) for channel in channels]
        if len(cells) <= 8 or (self.width or 0) < 2 * len(_HEADING) + len(_GUTTER):
            return [_HEADING.rstrip(), *map(str.rstrip, cells)]
        half = math.ceil(len(cells) / 2)
        rows = itertools.zip_longest(cells[:half], cells[half:], fillvalue="")
        return [_GUTTER.join(row).rstrip() for row in [(_HEADING, _HEADING), *rows]]

    def _cell(self, channel: Channel) -> str:
        numbers = f"{_number(channel.size_uv):>6}{_number(channel.impedance_kohm):>7}"
        cell = f"{channel.pin:10}{_CONTROL.sub(' ', channel.site):5}{numbers}  "
        return cell + self._paint(f"{channel.verdict:8}", channel.status)

    def _advice(self, channels: list[Channel]) -> list[str]:
        sites_of: dict[str, list[str]] = {}
        for channel in channels:
            if channel.advice:
                sites_of.setdefault(channel.advice, []).append(channel.site)
        return [
            line
            for advice, sites in sites_of.items()
            for line in self._wrapped("  ", f"{', '.join(sites)}: {advice}")
        ]

    def _wrapped(self, head: str, text: str) -> list[str]:
        text = _CONTROL.sub(" ", text)
        if self.width is None:
            return [head + text]
        room = max(self.width - len(head), _LEAST_TEXT_WIDTH)
        # Paths and commands stay whole, so that they can be copied.
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        first, *rest = lines or [""]
        return [
            head + first,
            *(line.rjust(min(len(head) + len(line), self.width)) for line in rest),
        ]

    def _paint(self, text: str, status: Status) -> str:
        return f"\x1b[{_COLOURS[status]}m{text}\x1b[0m" if self.has_colour else text


def summary(report: Report) -> str:
    faults, warnings = report.count("fault"), report.count("warning")
    return (
        f"{faults or 'No'} fault{'s' * (faults != 1)}, {warnings or 'no'} "
        f"warning{'s' * (warnings != 1)}, {report.count('not checked')} not checked."
        + ("" if report.is_complete else " Stopped before a full pass.")
    )


def _number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value):
        return "open"
    return f"{value:.1f}" if value < 100 else f"{min(value, 999_999):.0f}"
