"""A fitted forest as Python source."""

import sys

import m2cgen
from sklearn.ensemble import RandomForestRegressor


def transpile(model: RandomForestRegressor) -> bytes:
    # m2cgen sums the trees by recursion, several frames to a tree.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10 * model.n_estimators)
    try:
        source: str = m2cgen.export_to_python(model, indent=1)
    finally:
        sys.setrecursionlimit(limit)
    return f"# Written by m2cgen. Do not edit: the manifest holds its hash.\n{source}".encode()
