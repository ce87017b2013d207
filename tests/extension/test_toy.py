"""A source and a modality from outside the tree work everywhere, with no edit to affectd."""

import csv
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyedflib
import pytest
from playwright.sync_api import expect

from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from tests import live
from tests.browser import chromium
from tests.console.kit import operator_address, tab
from tests.daemon.test_recording import exported
from tests.support import person, run

ENTRY_POINTS = """
[affectd.sources]
thermometer = toy:Thermometer
[affectd.modalities]
warmth = toy:WARMTH
"""


def install(folder, monkeypatch):
    (info := folder / "toy-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: toy\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    shutil.copy(Path(__file__).with_name("toy.py"), folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(Path.cwd())]))


def set_temperature(port, celsius):
    port.with_suffix(".new").write_text(str(celsius))
    port.with_suffix(".new").replace(port)


def succeeds(*arguments, **settings):
    result = live.affectd(*arguments, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def record(lab, port):
    """A warm, calm stretch and then a cold, aroused one, beside a Shimmer3."""
    daemon, client = lab.daemon(model__path="starter"), lab.listener()
    client.wait("health", lambda health: health["kernels"] == "ready", live.START_S)
    client.ask("session_start", pseudonym="P01")
    for celsius, arousal in ((33, 1), (29, 5)):
        set_temperature(port, celsius)
        began_s = client.next("affect")["end_s"]
        last = client.next("affect", lambda affect, s=began_s: affect["end_s"] > s + 27, 60)
        client.ask("rating", arousal=arousal)
    assert last["modalities"]["warmth"]["usable"]
    assert last["modalities"]["warmth"]["reason"] == "no_model"
    assert client.next("health")["devices"]["thermometer"]["quality"]["warmth"]["usable"]
    assert daemon.stop() == 0
    return lab.sessions()[0]


@pytest.mark.slow(seconds=120)
def test_a_toy_source_and_modality_reach_every_part(lab, monkeypatch):
    install(lab.folder / "site", monkeypatch)
    set_temperature(port := lab.folder / "thermometer", 33)
    lab.mosquitto()
    lab.devices()
    lab.record()
    lab.settings |= {"thermometer__port": port, "eeg__port": ""}
    session = record(lab, port)

    rows = list(csv.DictReader(succeeds("features", session).splitlines()))
    assert (float(rows[0]["warmth_mean"]), float(rows[-1]["warmth_mean"])) == pytest.approx(
        (33, 29), abs=0.1
    )
    tables = exported(session)
    assert float(tables["windows"][-1]["warmth_mean"]) == pytest.approx(29, abs=0.1)
    assert {row["unit"] for row in tables["signals"] if row["signal"] == "warmth"} == {"degC"}
    with pyedflib.EdfReader(str(tables["bdf"])) as bdf:
        samples = bdf.readSignal(bdf.getSignalLabels().index("WARMTH"))
    assert samples[-1] == pytest.approx(29, abs=0.2)

    bundle = lab.folder / "trained"
    succeeds("train", session, "--out", bundle, "--trees", 10, **lab.settings)
    lines = map(json.loads, succeeds("replay", session, "--model", bundle, "--json").splitlines())
    votes = [
        line["payload"]["modalities"]["warmth"]["arousal"]
        for line in lines
        if line["topic"] == "affect"
    ]
    assert next(vote for vote in votes if vote is not None) < 0.5 < votes[-1]
    succeeds("report", session, "--out", lab.folder / "report")
    assert "warmth_samples" in (lab.folder / "report" / "sessions.csv").read_text()

    lab.settings |= {"shimmer__port": "", "console__port": live.free_port()}
    lab.daemon(model__path=bundle)
    console = lab.enter(live.start("console", **lab.settings))
    with chromium() as browser, tab(browser, operator_address(console)) as page:
        for place, text in (("#devices", "Toy thermometer"), ("#devices", "Warmth: usable")):
            expect(page.locator(place)).to_contain_text(text, timeout=90_000)
        row = page.locator("#votes-now tr", has_text="Warmth")
        expect(row).to_contain_text("%", timeout=60_000)

    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))  # Without the package, the rest still opens.
    without = live.affectd("export", session, "--out", lab.folder / "without")
    assert (without.returncode, "Only signals.csv has 'warmth'" in without.stderr) == (0, True)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('name="warmth"', 'name="eda"', "has the name eda"),
        ('("warmth_mean",)', '("tonic_mean",)', "has the feature tonic_mean"),
    ],
)
def test_a_name_that_is_taken_is_refused(tmp_path, monkeypatch, old, new, said):
    install(tmp_path, monkeypatch)
    (tmp_path / "toy.py").write_text((tmp_path / "toy.py").read_text().replace(old, new))
    result = live.affectd("features", "any.edf")
    assert (result.returncode, said in result.stderr) == (2, True)
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("read", [lambda *_: 1 / 0, lambda *_: Reading(None, np.zeros(99))])
def test_a_modality_with_a_bug_costs_only_its_own_signal(monkeypatch, read):
    monkeypatch.setitem(MODALITIES, "ppg", replace(MODALITIES["ppg"], read=read))
    affect = run(person(30)).affect_at(30)
    assert affect["modalities"]["ppg"]["reason"] == "failed"
    assert affect["modalities"]["eda"]["arousal"] is not None
