"""A session's time line: lanes, one under another, on one clock."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from numpy.typing import NDArray

from edge.common.axes import Axis
from edge.common.pages import ALARM, CONDITION_COLOURS, FAINT, INK, WIDTH_IN, inline, shortened
from edge.report.summary import SessionSummary
from edge.report.talks import Span
from edge.wire.requests import HIGH_ABOVE

_LANE_IN, _GAP_IN, _ESTIMATE_IN, _STRIP_IN = 0.19, 0.05, 0.62, 0.11
_LEFT_IN, _RIGHT_IN, _BELOW_IN = 0.95, 0.1, 0.42
_LETTERS_ACROSS = 135
_UNKNOWN, _USABLE, _TALK, _RATING = "#dfe3e7", "#7fb8a4", "#cfe0f0", "#c2510a"
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "fontsize": 7.5}


def timeline(summary: SessionSummary) -> Markup:
    lanes = _Lanes(summary)
    lanes.add("condition", _LANE_IN)
    for name, colour in CONDITION_COLOURS.items():
        lanes.named([s for s in summary.conditions if s.name == name], "white", facecolor=colour)
    if summary.talks:
        lanes.add("topic", _LANE_IN)
        talks = [
            (t.counts, (t.start_s, t.end_s, f"{t.topic} (cut)" if t.breaks else t.topic))
            for t in summary.talks
        ]
        lanes.named([talk for counts, talk in talks if counts], INK, facecolor=_TALK)
        others = [talk for counts, talk in talks if not counts]
        lanes.named(others, FAINT, facecolor="white", edgecolor=FAINT, linestyle=":", lw=0.8)
    if summary.breaks:
        lanes.add("breaks", _STRIP_IN)
        lanes.bars(summary.breaks, color=ALARM, linewidth=1)
    if summary.turns:
        lanes.add("turns", _STRIP_IN)
        lanes.bars(summary.turns, color=FAINT, linewidth=0.5)
    if summary.overrides:
        lanes.add("override", _LANE_IN)
        lanes.named(summary.overrides, "white", facecolor=ALARM)
    for name, times_s, marker, colour in (
        ("alerts", summary.alerts_s, "^", ALARM),
        ("drop-outs", [time_s for _, time_s in summary.drop_outs], "x", ALARM),
        ("marks", [time_s for time_s, _ in summary.marks], "|", INK),
    ):
        if times_s:
            lanes.add(name, _STRIP_IN)
            lanes.points(times_s, marker, colour)
    for axis in summary.p_high:
        _estimates(lanes, summary, axis)
    for signal, is_usable in summary.is_usable.items():
        lanes.add(f"{signal.upper()} usable", _STRIP_IN)
        lanes.bars([(summary.opened_s, summary.closed_s)], facecolor=_UNKNOWN)
        lanes.bars(_runs(summary, is_usable), facecolor=_USABLE)
    return lanes.finish()


def _estimates(lanes: "_Lanes", summary: SessionSummary, axis: Axis) -> None:
    p_high, plot = summary.p_high[axis], lanes.plot
    is_known = np.isfinite(p_high)
    lanes.add(axis, _ESTIMATE_IN)
    lanes.bars([(summary.opened_s, summary.closed_s)], facecolor=_UNKNOWN)
    lanes.bars(_runs(summary, is_known), facecolor="#f8fafb")
    plot.axhline(lanes.at(0.5), color="#aab3bc", linewidth=0.6, linestyle=":")
    # A known window between two unknown ones has no line to show it.
    padded = np.pad(is_known, 1)
    alone = is_known & ~padded[:-2] & ~padded[2:]
    heights = lanes.at(0.04) + 0.92 * _ESTIMATE_IN * p_high
    plot.plot(summary.ends_s / 60, heights, ".-", color=INK, linewidth=1, ms=3, markevery=alone)
    for rated in summary.ratings:
        if rated.axis == axis and rated.counts:
            height = lanes.at(0.72 if rated.stars > HIGH_ABOVE else 0.28)
            plot.hlines(height, rated.start_s / 60, rated.end_s / 60, color=_RATING, linewidth=2)
            if lanes.room(rated.start_s, rated.end_s) >= 2:
                middle, box = (rated.start_s + rated.end_s) / 120, {"pad": 0.8, "color": _RATING}
                words = f"{rated.stars:.2g}"
                plot.text(middle, height, words, color="white", bbox=box, **_CENTRED)


def _runs(summary: SessionSummary, is_set: NDArray[np.bool_]) -> list[Span]:
    """Each window stands for half a hop on either side of its end."""
    edges = np.flatnonzero(np.diff(is_set, prepend=False, append=False))
    starts_s = summary.ends_s[edges[::2]] - summary.hop_s / 2
    ends_s = summary.ends_s[edges[1::2] - 1] + summary.hop_s / 2
    return list(zip(starts_s.tolist(), ends_s.tolist(), strict=True))


class _Lanes:
    """Heights are inches, falling from 0 at the top. Drawing goes to the newest lane."""

    def __init__(self, summary: SessionSummary) -> None:
        self._figure = Figure()
        self.plot = self._figure.add_axes((0, 0, 1, 1))
        self._start_s, self._length_s = summary.opened_s, max(summary.duration_s, 1.0)
        self._origin = "the first sample" if summary.received else "the start"
        self._bottom = self._height = 0.0
        self._labels: dict[float, str] = {}

    def add(self, label: str, height_in: float) -> None:
        self._bottom, self._height = self._bottom - _GAP_IN - height_in, height_in
        self._labels[self.at(0.5)] = label

    def at(self, share: float) -> float:
        return self._bottom + share * self._height

    def room(self, start_s: float, end_s: float) -> int:
        """In letters."""
        return int(_LETTERS_ACROSS * (end_s - start_s) / self._length_s)

    def bars(self, spans: Iterable[Span], **style: Any) -> None:
        minutes = [(start_s / 60, (end_s - start_s) / 60) for start_s, end_s in spans]
        self.plot.broken_barh(minutes, (self._bottom, self._height), **style)

    def named(self, spans: Iterable[tuple[float, float, str]], ink: str, **style: Any) -> None:
        spans = list(spans)
        self.bars([span[:2] for span in spans], **{"edgecolor": "white", "lw": 0.5} | style)
        for start_s, end_s, name in spans:
            if label := shortened(name, self.room(start_s, end_s)):
                self.plot.text((start_s + end_s) / 120, self.at(0.5), label, color=ink, **_CENTRED)

    def points(self, times_s: list[float], marker: str, colour: str) -> None:
        heights = [self.at(0.5)] * len(times_s)
        self.plot.plot(np.array(times_s) / 60, heights, marker, color=colour, ms=6, clip_on=False)

    def finish(self) -> Markup:
        tall_in = _GAP_IN - self._bottom
        height_in = tall_in + _BELOW_IN
        self._figure.set_size_inches(WIDTH_IN, height_in)
        wide = 1 - (_LEFT_IN + _RIGHT_IN) / WIDTH_IN
        plot = self.plot
        plot.set_position((_LEFT_IN / WIDTH_IN, _BELOW_IN / height_in, wide, tall_in / height_in))
        plot.set(xlim=(self._start_s / 60, (self._start_s + self._length_s) / 60))
        plot.set(ylim=(-tall_in, 0))
        plot.set_xlabel(f"minutes from {self._origin}", color=FAINT)
        plot.set_yticks(list(self._labels), list(self._labels.values()), color=INK)
        plot.tick_params(axis="y", length=0)
        plot.spines["left"].set_visible(False)
        return inline(self._figure)
