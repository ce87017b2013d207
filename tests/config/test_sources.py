"""A source from outside the tree, found by its entry point."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from edge.cli.main import main
from tests.conftest import ROOT
from tests.live import environment

TOY = """
from firmware_bridge.source import Source
from firmware_bridge.stream import Equipment

class Toy(Source):
    port: str | None = None
    mains_hz: int = 60

    @property
    def equipment(self):
        return Equipment("Toy", ("ppg", "breath"), self.port and "toy", ("ppg", "breath"))

    def driver(self):
        raise AssertionError("The config needs no driver.")
"""
LOAD = """
import json, pathlib, sys
try:
    from edge.config.loading import load_config
    config = load_config(pathlib.Path(sys.argv[1]))
    print(json.dumps(eval(sys.argv[2])))
except Exception as error:
    print(json.dumps(f"{type(error).__name__}: {error}"))
"""


@pytest.fixture
def load(tmp_path):
    def load(text, asked="None", entry="toy = toy:Toy", **variables):
        (info := tmp_path / "toy-1.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text("Name: toy\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[affectd.sources]\n{entry}\n")
        (tmp_path / "toy.py").write_text(TOY)
        (tmp_path / "lab.toml").write_text(text)
        env = environment(**variables) | {"PYTHONPATH": f"{ROOT}:{tmp_path}"}
        command = [sys.executable, "-c", LOAD, tmp_path / "lab.toml", asked]
        return json.loads(subprocess.check_output(command, env=env))

    return load


def test_it_gets_a_section_like_any_other(load, tmp_path):
    asked = "config.toy.port, config.signals, config.device_of('ppg'), config.mains_hz"

    found = load('[toy]\nport = "a"', asked, toy__mains_hz=16)

    assert found == [f"{tmp_path}/a", ["ppg", "breath"], "toy", 16]
    assert load("", asked) == [None, [], "shimmer", 50]
    assert "Did you mean toy.port?" in load("[toy]\nprot = 1")


def test_two_sources_of_one_signal_are_refused(load):
    said = load('[toy]\nport = "a"\n[shimmer]\nport = "b"')

    assert "lab.toml: [shimmer] and [toy] each give ppg" in said


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("toy = gone:Toy", "No module named 'gone'. Mend or uninstall"),
        ("toy = builtins:dict", "it is not a Source"),
        ("eeg = toy:Toy", "another source has its name"),
        ("mqtt = toy:Toy", "The source mqtt has a setting's name"),
    ],
)
def test_one_that_cannot_be_used_is_named(load, entry, said):
    assert said in load("", entry=entry)


def test_loading_the_config_loads_no_driver_emulator_or_kernel(load):
    loaded = load('[eeg]\nport = "a"\n[shimmer]\nport = "b"', "config.signals and [*sys.modules]")

    assert "firmware_bridge.sources.shimmer" in loaded
    heavy = {"serial", "numba", "brainflow", "firmware_bridge.reader", "firmware_bridge.emulation"}
    assert not heavy & set(loaded)


def test_a_session_from_a_source_that_is_not_installed_still_replays(tmp_path, capsys):
    def estimates():
        assert main(["replay", "--json", str(path)]) == 0
        return [line for line in capsys.readouterr().out.splitlines() if '"end_s"' in line]

    path = shutil.copy(ROOT / "tests/formats/session-v2.sqlite", tmp_path)
    before = estimates()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "UPDATE meta SET value = json_set(value, '$.toy', json(?)) WHERE key = 'config'",
            ['{"port": "a"}'],
        )
        renamed = db.execute(
            "UPDATE events SET data = json_set(CAST(data AS TEXT), '$.device', 'toy') "
            "WHERE kind = 'device'"
        )
        assert renamed.rowcount

    assert len(estimates()) == len(before) > 0
