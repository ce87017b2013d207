"""The code of docs/python.md and its example, as they stand."""

import re
import runpy
import shutil

import matplotlib.pyplot as plt
import pytest

import affectd
from tests.conftest import ROOT


def test_the_pages_code_runs(running, recorded, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab.toml").write_text(f'device_id = "test"\nmqtt.port = {running.port}')
    shutil.copy(recorded, tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)

    exec("\n".join(blocks), names := {})

    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == names["reply"]["response"]["text"]
    assert "unknown_alert" in lines
    assert "(3840, 1) 128.0 mV 29.9921875" in lines
    recorded_ms = names["windows"]["HRV_MeanNN"].iloc[-1]
    assert names["table"]["HRV_MeanNN"][-1] == pytest.approx(recorded_ms)
    assert re.fullmatch(r"[A-Z].*[.?!]", lines[-1])


def test_the_analysis_plots_a_session(recorded, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["analysis.py", recorded, tmp_path / "P07.png"])

    names = runpy.run_path(str(ROOT / "examples" / "analysis.py"))
    plt.close(names["figure"])

    said = capsys.readouterr().out
    assert 55 < float(re.search(r"exams +([\d.]+)", said)[1]) < 80
    assert float(re.search(r"Alpha peak: ([\d.]+)", said)[1]) == pytest.approx(10, abs=1)
    notes = {note["description"]: note["onset"] for note in names["raw"].annotations}
    assert (notes["BAD_lost"], notes["mark/door"]) == (5, 22)
    assert plt.imread(tmp_path / "P07.png").std() > 0.05


def test_the_analysis_says_when_a_measure_is_never_known(recorded, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["analysis.py", recorded, tmp_path / "P07.png"])
    session = affectd.read_session(recorded)
    session.windows["body_arousal_p_high"][:] = float("nan")
    monkeypatch.setattr(affectd, "read_session", lambda _: session)

    names = runpy.run_path(str(ROOT / "examples" / "analysis.py"))
    plt.close(names["figure"])

    heart, _, arousal, _ = names["axes"]
    assert [text.get_text() for text in arousal.texts] == ["Unknown in every window"]
    assert (arousal.get_xlim(), list(heart.texts)) == (heart.get_xlim(), [])
