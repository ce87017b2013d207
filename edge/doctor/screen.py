"""Showing reports as they come: redrawn in place on a terminal, in blocks otherwise."""

import os
from collections.abc import Iterable
from typing import TextIO

from edge.doctor.finding import Finding
from edge.doctor.report import Report
from edge.doctor.text import Style, summary

_BLOCK_S = 10.0
_WRAP_OFF, _WRAP_ON = "\x1b[?7l", "\x1b[?7h"
# A terminal's cursor is left at the top of the live part. So erasing from there on needs no count
# of lines, which an echoed key or a resized window would upset.
_ERASE = "\r\x1b[J"


class Screen:
    """Checks scroll past, each when it is first known or changes. Quality stays below them."""

    def __init__(self, out: TextIO) -> None:
        self.is_terminal = out.isatty() and os.environ.get("TERM") != "dumb"
        self._out = out
        self._shown: dict[str, Finding] = {}
        self._block_s = 0.0

    def show_checks(self, findings: Iterable[Finding]) -> None:
        self._write(self._news(findings), [])

    def update(self, report: Report, elapsed_s: float) -> None:
        # What is not checked yet may be in a moment; if not, the end says so.
        lines = self._news(f for f in report.checks if f.status != "not checked")
        live = self._style().quality(report)
        if self.is_terminal:
            self._write(lines, ["", f"{elapsed_s:.0f} s  {report.activity} Ctrl-C ends.", *live])
        elif live and elapsed_s >= self._block_s + _BLOCK_S:
            self._block_s = elapsed_s
            self._write([*lines, "", f"After {elapsed_s:.0f} s", *live], [])
        else:
            self._write(lines, [])

    def finish(self, report: Report) -> None:
        lines, quality = self._news(report.checks), self._style().quality(report)
        self._write([*lines, *(["", *quality] if quality else []), "", summary(report)], [])

    def _size(self) -> os.terminal_size:
        columns, rows = os.get_terminal_size(self._out.fileno())
        return os.terminal_size((columns or 80, rows or 24))  # A serial console reports 0.

    def _style(self) -> Style:
        if not self.is_terminal:
            return Style()
        return Style(self._size().columns, has_colour=not os.environ.get("NO_COLOR"))

    def _news(self, findings: Iterable[Finding]) -> list[str]:
        lines, style = [], self._style()
        for finding in findings:
            old = self._shown.get(finding.check)
            # A battery's wavering last digit is no news.
            if old != finding and not (old and old.status == finding.status != "fault"):
                self._shown[finding.check] = finding
                lines += style.finding(finding)
        return lines

    def _write(self, lasting: list[str], live: list[str]) -> None:
        text = "".join(f"{line}\n" for line in lasting)
        if self.is_terminal:
            live = live[: self._size().lines - 1]
            drawn = "".join(f"{line}\n" for line in live)
            text = (
                _ERASE + text + (f"{_WRAP_OFF}{drawn}{_WRAP_ON}\x1b[{len(live)}A" if live else "")
            )
        self._out.write(text)
        self._out.flush()
