import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from edge.dsp.stats import quantile
from edge.affect.forest import Forest
print(quantile(np.arange(5.0), 0.5), Forest(b"def score(x): return 0.25", [0]).score([1]))
print(sum(quantile.stats.cache_hits.values()))
"""


def start(cache):
    environment = os.environ | {"CACHE_DIRECTORY": str(cache)}
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("suffix", [".nbi", ".nbc", ""])
def test_a_truncated_cache_costs_one_compilation(tmp_path, suffix):
    assert start(tmp_path) == ["2.0", "0.25", "0"]
    files = [path for path in tmp_path.rglob(f"*{suffix}") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert start(tmp_path) == ["2.0", "0.25", "0"]
    assert start(tmp_path) == ["2.0", "0.25", "1"]


def test_a_cache_that_cannot_be_written_does_not_stop_the_start(tmp_path):
    (tmp_path / "file").touch()  # Root ignores permissions, but cannot make a folder in a file.
    assert start(tmp_path / "file" / "cache")[:2] == ["2.0", "0.25"]
