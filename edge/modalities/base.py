"""What a modality declares about its signal, which is all that the rest of affectd knows of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edge.common.axes import AXES, Axis
from edge.dsp.integrity import Mask
from edge.dsp.reading import USABLE, Fault, Reading
from firmware_bridge.stream import Floats, Signal, Stream

NEGLIGIBLE = 1e-3
"""The usual size under which a feature's differences count as such, and no longer as ratios."""
HALF_LIFE_S = 4.0


@dataclass(frozen=True, slots=True)
class Cleaning:
    """The choices of the config and of a bundle's recipe. A modality takes those that it needs."""

    mains_hz: float
    ppg_band_hz: tuple[float, float]
    detector: str
    rejects_artefacts: bool
    refines: bool = False
    """Whether to refine the pulse's figures and to leave speech out, which version 1 did not."""
    spoken: Mask | None = None
    """This window's rows in which the person spoke, if any are to be left out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Fitting:
    """What `affectd doctor` tells whoever puts the sensor on."""

    name: str | None = None
    """Of the check, if not the signal's."""
    window_s: float = 10.0
    advice: Mapping[str, str] = field(default_factory=dict)
    """By fault or caution. That on a caution follows the word "but"."""
    channel_advice: Mapping[str, str] = field(default_factory=dict)
    """By fault, or by an impedance that is poor or open."""
    value: Callable[[Reading, Floats, Stream], str | None] = lambda _reading, _rows, _stream: None
    """What a usable window measures, with the unit."""
    sizes_uv: Callable[[Floats, Stream, Cleaning], Floats] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Epoch:
    """The samples round an event, with their holes drawn over. Its times count from the event."""

    stream: Stream
    rows: Floats
    unknown: Mask
    start_s: float
    length_s: float
    """For how long the event is followed."""
    read: Callable[[], Reading]
    """Takes all the rows as one window."""

    @property
    def times_s(self) -> Floats:
        return self.start_s + np.arange(len(self.rows), dtype=np.float64) / self.stream.rate_hz

    def between(self, from_s: float, to_s: float) -> slice | None:
        """None unless the rows reach that far."""
        first, stop = (round((s - self.start_s) * self.stream.rate_hz) for s in (from_s, to_s))
        return slice(first, stop) if first >= 0 and stop <= len(self.rows) else None


class Column(NamedTuple):
    unit: str | None
    description: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Evoked:
    """What an export tells of the signal's response to each mark."""

    columns: Mapping[str, Column]
    measure: Callable[[Epoch], tuple[float | None, ...] | Fault]
    """A value for each column, or why there are none."""
    margin_s: float
    """How much signal it wants on either side of the event."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tracing:
    """How the console draws the signal."""

    length_s: float = 10.0
    least_span: float = 0.0
    """Of the chart's scale, in the signal's unit."""
    clean: Callable[[Floats, Stream, Cleaning], Floats] = lambda rows, _stream, _how: rows
    note: Callable[[Stream], str] = lambda _stream: ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Modality:
    name: Signal
    label: str
    unit: str
    """Of the samples, in ASCII."""
    features: tuple[str, ...]
    """No other modality may have one of these names, since they head the columns of one table."""
    read: Callable[[Floats, Mask, Stream, Cleaning], Reading]
    """The gate and the features of a window, given the rows that were lost and drawn over."""
    check: Callable[[Floats, Stream], Reading] = lambda _rows, _stream: USABLE
    """Whether the newest rows are alive, which health asks each second."""
    is_lively: Callable[[Floats, Stream], bool] = lambda _block, _stream: False
    """Whether the last block alone settles that, so that a refitted sensor shows at once."""
    uprightness: Callable[[Floats, Stream], float] | None = None
    """For a signal that some sensors give upside down: about 1 for a window that is clearly
    upright, and its negative for the same window turned over."""
    least_rate_hz: float = 0.0
    has_sites: bool = False
    """Whether each channel is a place on the body. If not, the first is the signal itself."""
    most_channels: int = 1
    negligible: Callable[[Floats], Floats | float] = lambda _features: NEGLIGIBLE
    weights: Mapping[Axis, float] = field(default_factory=lambda: dict.fromkeys(AXES, 1.0))
    half_life_s: float = HALF_LIFE_S
    """Of its opinions in the fusion. A new bundle keeps this in its pace."""
    additions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Groups of its features that training keeps only if they help. It always takes the others."""
    with_arousal: Mapping[str, int] = field(default_factory=dict)
    """Features that are known to rise (1) or fall (-1) with arousal. Its forest begins with these
    alone, and may never answer against their direction."""
    drifting: tuple[str, ...] = ()
    """Those of them that wander too far to be compared over a session. The forest begins with how
    they are changing."""
    rival: tuple[str, str] | None = None
    """A rule that a forest should beat: its name, and the one of those features that it reads."""
    fitting: Fitting = Fitting()
    tracing: Tracing = Tracing()
    evoked: Evoked | None = None
    note: str = ""
    """What a reader of its features in a report should know."""

    @property
    def core_features(self) -> tuple[str, ...]:
        """For the paper's signals, the paper's features."""
        added = {name for group in self.additions.values() for name in group}
        return tuple(name for name in self.features if name not in added)

    def scale_free(self, features: Floats) -> Floats:
        """On a logarithmic scale, so that subtracting a baseline cancels a device's gain.

        arcsinh is the logarithm that also takes zero and negative values.
        """
        return np.asarray(np.arcsinh(features / self.negligible(features)))
