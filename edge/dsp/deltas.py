"""Whole numbers from their packed differences."""

import numpy as np
from numpy.typing import NDArray

from edge.dsp.jit import kernel


@kernel
def summed(planes: bytes, n_rows: int, n_columns: int) -> NDArray[np.int64]:
    """Running sums down each column.

    A plane has one byte of every difference, column by column, and the lowest byte's comes first.
    The lowest bit is the sign. There may be up to eight planes.
    """
    size = n_rows * n_columns
    wholes = np.empty((n_rows, n_columns), np.int64)
    for c in range(n_columns):
        total = 0
        for i in range(n_rows):
            folded = 0
            for p in range(len(planes) // size):
                folded |= planes[p * size + c * n_rows + i] << 8 * p
            total += ((folded >> 1) & (2**63 - 1)) ^ -(folded & 1)
            wholes[i, c] = total
    return wholes
