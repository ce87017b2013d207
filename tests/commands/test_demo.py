import os
import re
import shutil
import site
import subprocess
import sys
import zipfile

from tests import live
from tests.conftest import ROOT


def test_the_demo_counts_down_and_talks_through_all_four_states():
    result = live.affectd("demo", mqtt__port=live.free_port())
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.index("first estimate in") < result.stdout.index(" s  arousal low")
    answered = re.findall(r"agent: .*\[(\w+)-\d+, face (\w+)\]", result.stdout)
    assert answered == [
        ("lahv", "happy_slight"),
        ("hahv", "happy_strong"),
        ("halv", "compassionate"),
        ("lalv", "compassionate"),
    ]


def test_a_wheel_holds_everything_and_runs_away_from_the_checkout(tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=litter)
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        names = set(wheel.namelist())
    modules = [*source.glob("edge/**/*.py"), *source.glob("firmware_bridge/**/*.py")]
    assert {str(path.relative_to(source)) for path in modules} <= names
    assert {f"affectd_models/{name}/CARD.md" for name in ("starter", "demo")} <= names

    # -S keeps the editable install out of sight; the dependencies are named instead.
    path = os.pathsep.join([str(tmp_path / "installed"), *site.getsitepackages()])
    result = subprocess.run(
        [sys.executable, "-S", "-m", "edge", "demo", "--seconds", "8"],
        cwd=tmp_path / "installed",
        env=live.environment(mqtt__port=live.free_port()) | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "States seen" in result.stdout
