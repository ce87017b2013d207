"""Several neighbouring channels as one value, which a kernel keeps in SIMD registers.

Numba vectorises a loop over channels by itself, but with 16 of them it spends more on checks
around the loop than on sums inside it. LLVM fits these vectors to whatever the processor has.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from edge.dsp.jit import kernel
from firmware_bridge.stream import Floats

LANES = 8

Lanes = Any
"""Has +, -, * and / with its like. It exists only inside kernels."""

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_LANE = ir.IntType(32)


def widened(x: Floats) -> Floats:
    """With columns of zeros up to a multiple of LANES, as `load` and `store` need."""
    missing = -x.shape[1] % LANES
    return np.hstack((x, np.zeros((len(x), missing)))) if missing else x


@kernel
def empty_rows(rows: int, columns: int | np.intp) -> Floats:
    """As np.empty, but no lanes straddle two cache lines, which would double the work on them."""
    flat = np.empty(rows * columns + LANES)
    first = -np.intp(flat.ctypes.data) // flat.itemsize % LANES
    return flat[first : first + rows * columns].reshape(rows, columns)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType("lanes")
_PLACE = (types.Array(types.float64, 2, "C"), types.intp, types.intp)


def _address(context: Any, builder: Any, x: Any, row: Any, column: Any) -> Any:
    array = context.make_array(_PLACE[0])(context, builder, x)
    first = cgutils.get_item_pointer(context, builder, _PLACE[0], array, [row, column])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _load(_typing: Any, x: Any, row: Any, column: Any) -> Any:
    """x[row, column : column + LANES]"""

    def build(context: Any, builder: Any, _: Any, place: Any) -> Any:
        return builder.load(_address(context, builder, *place), align=8)

    return _LANES(*_PLACE), build


def _store(_typing: Any, x: Any, row: Any, column: Any, lanes: Any) -> Any:
    """x[row, column : column + LANES] = lanes"""

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        builder.store(given[3], _address(context, builder, *given[:3]), align=8)

    return types.none(*_PLACE, _LANES), build


def _spread(_typing: Any, value: Any) -> Any:
    """The value in every lane."""

    def build(_context: Any, builder: Any, _: Any, given: Any) -> Any:
        lanes = _VECTOR(None)
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, given[0], _LANE(lane))
        return lanes

    return _LANES(types.float64), build


def _total(_typing: Any, lanes: Any) -> Any:
    def build(_context: Any, builder: Any, _: Any, given: Any) -> Any:
        terms = [builder.extract_element(given[0], _LANE(lane)) for lane in range(LANES)]
        while len(terms) > 1:
            terms = [*terms[2:], builder.fadd(*terms[:2])]
        return terms[0]

    return types.float64(_LANES), build


def _larger(_typing: Any, one: Any, other: Any) -> Any:
    """Lane by lane."""

    def build(_context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *given), *given)

    return _LANES(_LANES, _LANES), build


def _where(_typing: Any, flags: Any, lanes: Any) -> Any:
    """The lanes, but zero where the flag is, even in place of a NaN."""

    def build(_context: Any, builder: Any, _: Any, given: Any) -> Any:
        zeros = _VECTOR(None)
        return builder.select(builder.fcmp_ordered("!=", given[0], zeros), given[1], zeros)

    return _LANES(_LANES, _LANES), build


def _define(operation: Any, instruction: str) -> None:
    extending.type_callable(operation)(
        lambda _: lambda one, other: _LANES if one == other == _LANES else None
    )
    extending.lower_builtin(operation, _LANES, _LANES)(
        lambda _context, builder, _, given: getattr(builder, instruction)(*given)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
load, store, spread, total, larger, where = map(
    extending.intrinsic, (_load, _store, _spread, _total, _larger, _where)
)
