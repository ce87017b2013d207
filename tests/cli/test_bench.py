"""The clock is a stand-in, on which every batch takes as long as the test says."""

import functools
import itertools
import json
from dataclasses import fields

import pytest

from edge.cli.main import main
from edge.doctor import timing
from firmware_bridge.reader import BATCH_S


@pytest.fixture
def bench(monkeypatch, capsys, tmp_path):
    def run(batch_s, config, *options):
        clock_s = itertools.count(step=batch_s).__next__
        timer = functools.partial(timing.time_hops, clock_s=clock_s)
        monkeypatch.setattr(timing, "time_hops", timer)
        (path := tmp_path / "affectd.toml").write_text(config)
        status = main(["bench", "--config", str(path), "--seconds", "1", *options])
        return status, capsys.readouterr().out

    return run


def test_with_no_device_configured_both_are_simulated(bench):
    status, text = bench(BATCH_S / 100, "")
    assert status == 0
    assert "EEG 16 × 125 Hz, PPG 1 × 128 Hz, EDA" in text
    assert "A hop of 5 s fits: the engine takes 1.00% of one core." in text


@pytest.mark.parametrize(
    ("share", "hop_s", "fix"),
    [(0.6, 1, "Set window.hop_s to 1.25 or more"), (3, 5, "Use a faster computer")],
)
def test_a_hop_that_does_not_fit_fails_and_names_a_fix(bench, share, hop_s, fix):
    status, text = bench(share * BATCH_S, f"window.hop_s = {hop_s}")
    assert status == 1
    assert f"A hop of {hop_s} s does not fit" in text
    assert fix in text


def test_json_is_one_object_about_the_configured_devices(bench, tmp_path):
    config = f'[eeg]\nboard = "cyton"\nport = "{tmp_path}/none"\n[window]\nhop_s = 1'
    status, text = bench(0.002, config, "--json")
    fit = json.loads(text)
    assert (status, fit["fits"], fit["fix"], fit["hops"]) == (0, True, None, 3)
    assert list(fit) == [field.name for field in fields(timing.HopFit)]
    assert fit["signals"] == {"eeg": {"channels": 8, "rate_hz": 250}}
    assert fit["hop_ms"]["median"] == pytest.approx(2 / BATCH_S)
    assert fit["window_end_ms"] == {"median": 2, "p95": 2, "slowest": 2}


@pytest.mark.parametrize("hop_s", [0.25, 0.3, 5])
def test_a_hop_out_of_step_with_the_batches_is_measured(bench, hop_s):
    fit = json.loads(bench(BATCH_S / 10, f"window.hop_s = {hop_s}", "--json")[1])
    assert fit["hops"] >= 3
    assert fit["core_percent"] == pytest.approx(10, rel=0.25)
