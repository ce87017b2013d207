import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = """
import numpy as np
from edge.dsp.stats import quantile
from edge.affect.forest import Forest
print("result", quantile(np.arange(5.0), 0.5), Forest(b"def score(x): return 0.25", [0]).score([1]))
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"


def output_of(program, cache, folder=ROOT):
    """Python's own cache is off, as it would miss an edit within the same second."""
    settings = {"CACHE_DIRECTORY": str(cache), "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(
        command, env=os.environ | settings, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiles(cache, first=""):
    output = output_of(first + PROGRAM, cache)
    assert "result 2.0 0.25" in output
    return "data loaded" not in output


@pytest.mark.parametrize("suffix", [".nbi", ".nbc", ""])
def test_a_truncated_cache_costs_one_compilation(tmp_path, suffix):
    assert compiles(tmp_path)
    files = [path for path in tmp_path.rglob(f"*{suffix}") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert compiles(tmp_path)
    assert not compiles(tmp_path)


def test_a_cache_that_cannot_be_written_costs_a_compilation_at_each_start(tmp_path):
    (tmp_path / "file").touch()  # Root ignores permissions, but cannot make a folder in a file.
    assert compiles(tmp_path / "file" / "cache")
    assert compiles(tmp_path / "file" / "cache")


def test_a_full_disk_does_not_stop_the_start(tmp_path):
    assert compiles(tmp_path, FULL_DISK)


def test_a_change_in_a_called_kernels_file_is_noticed(tmp_path):
    dsp = shutil.copytree(ROOT / "edge" / "dsp", tmp_path / "edge" / "dsp")
    (dsp.parent / "__init__.py").touch()
    start = "from edge.dsp.jit import kernel\n"
    (dsp / "outer.py").write_text(
        f"{start}from edge.dsp.inner import inner\n@kernel\ndef outer(): return 10 * inner()"
    )
    for value in (1, 2):
        (dsp / "inner.py").write_text(f"{start}@kernel\ndef inner(): return {value}")
        program = "from edge.dsp.outer import outer; print('result', outer())"
        assert f"result {10 * value}" in output_of(program, tmp_path / "cache", tmp_path)


def test_after_the_warm_up_no_hop_waits_for_a_kernel():
    program = """
from tests.support import engine_with, person, run
engine_with().extractor.warm_up()
print("warm")
print(run(person(25)).affect_at(25)["modalities"]["ppg"]["usable"])
"""
    assert output_of(program, os.environ["CACHE_DIRECTORY"]).endswith("\nwarm\nTrue\n")


def test_until_the_kernels_are_ready_an_engine_calls_none():
    program = """
import sys
from edge.engine.events import Tick
from tests.support import at, engine_with, feed, person, play
events = play(person(25), [at(1, "baseline"), at(22, "turn_end")])
events = [Tick(e.time_s, "loading") if isinstance(e, Tick) else e for e in events]
said = feed(engine_with(), events)
print(said.affect_at(25)["modalities"]["ppg"]["reason"], "numba" in sys.modules)
"""
    assert output_of(program, os.environ["CACHE_DIRECTORY"]) == "warming_up False\n"
