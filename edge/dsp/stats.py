"""Statistics of the few dozen values that a window yields.

Numba's own sort and quantiles take seconds to compile, which the first start would have to wait
for; at these sizes a Shell sort is also as quick.
"""

import math

from edge.dsp.jit import kernel
from firmware_bridge.stream import Floats


@kernel
def quantile(values: Floats, share: float) -> float:
    """Interpolated as in NumPy; NaN of nothing."""
    if values.size == 0:
        return math.nan
    ranked = values.copy()
    gap = values.size
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, values.size):
            value, at = ranked[i], i
            while at >= gap and ranked[at - gap] > value:
                ranked[at] = ranked[at - gap]
                at -= gap
            ranked[at] = value
    place = share * (values.size - 1)
    below = int(place)
    above = min(below + 1, values.size - 1)
    return float(ranked[below] + (place - below) * (ranked[above] - ranked[below]))


@kernel
def mean_and_variance(values: Floats, ddof: int) -> tuple[float, float]:
    total = 0.0
    for value in values:
        total += value
    mean = total / values.size
    squares = 0.0
    for value in values:
        squares += (value - mean) ** 2
    return mean, squares / (values.size - ddof)


@kernel
def dot(one: Floats, other: Floats) -> float:
    """Numba's np.dot needs SciPy."""
    total = 0.0
    for i in range(one.size):
        total += one[i] * other[i]
    return total
