"""What each signal did after each mark."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.dsp.integrity import bridge_gaps
from edge.dsp.reading import Fault, Reading
from edge.modalities.base import Cleaning, Column, Epoch
from edge.modalities.polarity import Polarity
from edge.modalities.table import MODALITIES
from edge.readers.grid import on_grid
from edge.readers.survey import Survey
from firmware_bridge.stream import Floats, Signal, Stream

LENGTH_S = (6.0, 600.0)
"""An event is followed for its duration, within these limits."""

_EVOKED = {signal: its.evoked for signal, its in MODALITIES.items() if its.evoked}
COLUMNS = {
    name: column
    for signal, its in _EVOKED.items()
    for name, column in (
        *its.columns.items(),
        (f"{signal}_reason", Column(None, f"Why the response of {signal} is unknown.")),
    )
}


def responses(found: Survey, spans: Sequence[tuple[float, float]]) -> list[dict[str, object]]:
    """For each onset and duration, in order of onset, the cells of COLUMNS that are known."""
    config = Config.model_validate(found.session.settings)
    cleaning = RECIPES["default"].extractor(config.window.length_s, config.mains_hz).cleaning
    spans = [(onset_s, float(np.clip(duration_s, *LENGTH_S))) for onset_s, duration_s in spans]
    cells: list[dict[str, object]] = [{} for _ in spans]
    for signal in _EVOKED:
        its = found.streams.get(signal)
        polarity = Polarity(its, config.way_of(signal)) if its else None
        for n, (first_s, rows) in enumerate(_stretches(found, signal, spans)):
            onset_s, length_s = spans[n]
            upright = partial(polarity.read, end_s=onset_s + length_s) if polarity else None
            got = measured(its, rows, first_s, length_s, cleaning, upright) if its else "absent"
            if isinstance(got, str):
                cells[n][f"{signal}_reason"] = got
            else:
                rounded = (None if value is None else round(float(value), 4) for value in got)
                cells[n].update(zip(_EVOKED[signal].columns, rounded, strict=True))
    return cells


def measured(
    stream: Stream,
    rows: Floats,
    first_s: float,
    length_s: float,
    cleaning: Cleaning,
    upright: Callable[..., Reading] | None = None,
) -> tuple[float | None, ...] | Fault:
    """`first_s` is the first row's time from the event. `upright` is a Polarity's read."""
    modality = MODALITIES[stream.signal]
    if stream.rate_hz < modality.least_rate_hz:
        return "low_rate"
    if not len(there := np.flatnonzero(~np.isnan(rows[:, 0]))):
        return "absent"
    x, unknown, _ = bridge_gaps(rows[there[0] : there[-1] + 1].copy(), stream.rate_hz)
    start_s = first_s + there[0] / stream.rate_hz

    def judge(rows: Floats) -> Reading:
        return modality.read(rows, unknown, stream, cleaning)

    read = partial(upright, x, read=judge) if upright else partial(judge, x)
    return _EVOKED[stream.signal].measure(Epoch(stream, x, unknown, start_s, length_s, read))


def _stretches(
    found: Survey, signal: Signal, spans: Sequence[tuple[float, float]]
) -> Iterator[tuple[float, Floats]]:
    """Each span's rows with their margins, in one pass that holds little else."""
    if not (stream := found.streams.get(signal)):
        yield from ((0.0, np.empty((0, 1))) for _ in spans)
        return
    rate_hz, start_s, margin_s = stream.rate_hz, found.starts_s[signal], _EVOKED[signal].margin_s
    chunks = on_grid(found, signal, rate_hz, start_s)
    held, n_before = np.empty((0, len(stream.channels))), 0
    for onset_s, length_s in spans:
        ends_s = onset_s - margin_s, onset_s + length_s + margin_s
        first, stop = (max(0, round((time_s - start_s) * rate_hz)) for time_s in ends_s)
        while n_before + len(held) < stop and (chunk := next(chunks, None)) is not None:
            stale = min(first - n_before, len(held))
            held, n_before = np.concatenate([held[stale:], chunk]), n_before + stale
        yield start_s + first / rate_hz - onset_s, held[first - n_before : stop - n_before]
