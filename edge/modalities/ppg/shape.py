"""Whether a pulse looks upright. Blood absorbs light, so a raw optical pulse is upside down."""

import numpy as np

from edge.dsp.filters import design, zero_phase
from edge.dsp.stats import quantile
from firmware_bridge.stream import Floats, Stream

_PIECE_S = 2.0  # Each holds a beat, and a jolt spoils only its own.
_TOPS_WEIGHT = 0.5


@np.errstate(all="ignore")
def uprightness(x: Floats, stream: Stream) -> float:
    """Positive if it rises faster than it falls, or has narrow tops; 0 if it has neither mark.

    Each alone misleads: a Shimmer's filter makes the fall as steep as the rise, and an Empatica's
    makes the troughs the narrower end.
    """
    y = zero_phase(design(stream.rate_hz, high_pass_hz=0.8, low_pass_hz=7.0), x[:, 0])
    size = round(_PIECE_S * stream.rate_hz)
    return _skewness(np.diff(y), size) + _TOPS_WEIGHT * _skewness(y, size)


def _skewness(y: Floats, size: int) -> float:
    """The median of its pieces', about 0."""
    pieces = y[: len(y) // size * size].reshape(-1, size)
    squares = pieces * pieces
    return quantile(np.nan_to_num((squares * pieces).mean(1) / squares.mean(1) ** 1.5), 0.5)
