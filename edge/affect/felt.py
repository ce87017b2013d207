"""The fuser's result for a turn. Clients import this, and must not load the kernels."""

from dataclasses import dataclass

from edge.common.axes import Axis, Basis, Feeling


@dataclass(frozen=True, slots=True)
class Felt:
    """What the person is taken to have felt in a turn."""

    feeling: Feeling
    basis: Basis
    agreeing: int = 0
    """How many of the body's known estimates in the turn were its most frequent one."""
    estimates: int = 0
    conflict: Axis | None = None
