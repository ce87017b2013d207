"""A source and a modality from outside the tree are examined like our own."""

import json
import subprocess

from tests.conftest import ROOT
from tests.live import AFFECTD, environment, free_port

BELT = """
import time
import numpy as np
from edge.dsp.reading import Reading
from edge.modalities.base import Fitting, Modality
from firmware_bridge.reader import Connection
from firmware_bridge.source import Source
from firmware_bridge.stream import Equipment, Stream
from firmware_bridge.timeline import Rows

class Driver:
    device, silence_problem = "belt", "It is silent."
    def connect(self, cancel):
        self.count = int(time.monotonic() * 10)
        streams = tuple(Stream(name, 10.0, (name,)) for name in ("breath", "sway"))
        return Connection(streams, None, "1.0", 2.9)
    def read(self):
        due = int(time.monotonic() * 10) - self.count
        self.count += due
        return Rows(np.ones(due, np.int64), np.full((due, 2), 7.0))
    def close(self):
        pass

class Belt(Source):
    worn: bool = False
    @property
    def equipment(self):
        return Equipment("Belt", ("breath", "sway"), "belt" if self.worn else None, ())
    def driver(self):
        return Driver()
    def checks(self, host):
        return {"buckle": lambda: ("warning", "Tighten it.")}

BREATH = Modality(
    name="breath", label="Breath", unit="mm", features=("depth",),
    read=lambda x, *_: Reading(None, x[0]),
    fitting=Fitting(window_s=2, value=lambda reading, *_: f"{reading.features[0]:g} mm"),
)
SWAY = Modality(
    name="sway", label="Sway", unit="mm", features=("lean",),
    read=lambda *_: Reading("flat"),
    fitting=Fitting(window_s=2, advice={"flat": "Stand up."}),
)
"""
ENTRIES = """
[affectd.sources]
belt = belt:Belt
[affectd.modalities]
breath = belt:BREATH
sway = belt:SWAY
"""


def test_its_checks_its_state_and_its_signals_are_reported(tmp_path):
    (info := tmp_path / "belt-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: belt\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRIES)
    (tmp_path / "belt.py").write_text(BELT)
    env = environment(belt__worn="true", mqtt__port=free_port())
    env["PYTHONPATH"] = f"{ROOT}:{tmp_path}"

    done = subprocess.run([*AFFECTD, "doctor", "--json"], env=env, capture_output=True, text=True)

    assert done.stdout, done.stderr
    found = {c["check"]: (c["status"], c["message"]) for c in json.loads(done.stdout)["checks"]}
    expected = {
        "buckle": ("warning", "Tighten it."),
        "belt link": ("ok", "It answers and streams."),
        "belt firmware": ("ok", "1.0."),
        "belt battery": ("ok", "2.90 V."),
        "breath": ("ok", "7 mm."),
        "sway": ("fault", "Stand up."),
    }
    assert {check: found[check] for check in expected} == expected
