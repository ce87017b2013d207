"""A fitted model as Python source."""

import sys

import m2cgen
from sklearn.base import BaseEstimator

# m2cgen sums trees by recursion, several frames to a tree, and there may be 500.
_RECURSION_LIMIT = 10_000


def transpile(model: BaseEstimator) -> bytes:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        source: str = m2cgen.export_to_python(model, indent=1)
    finally:
        sys.setrecursionlimit(limit)
    return f"# Written by m2cgen. Do not edit: the manifest holds its hash.\n{source}".encode()
