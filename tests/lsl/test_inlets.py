"""Real streams on loopback, from pylsl and from MNE-LSL's player."""

import json
import socket
import sys
import time

import mne
import numpy as np
import pytest

from edge.config.loading import load_config
from edge.daemon.drivers import drivers_for
from firmware_bridge.errors import BridgeError
from firmware_bridge.sources.lsl import Inlet, driver, finding
from tests import live
from tests.conftest import ROOT
from tests.live import wait_until
from tests.lsl.kit import outlet, sending
from tests.sources.kit import listening


def reading(**keys):
    return listening(*drivers_for(load_config(lsl=keys)))


def column(times_s):
    return times_s[:, None]


def test_one_stream_is_waited_for_missed_and_picked_up_again_while_another_goes_on():
    skin = "Skin's", "EDA", 32.0, [("EDA", "", "uS")], column
    cap = "Cap", "EEG", 500.0, [("Cz", "", "uV"), ("Pz", "", "uV")]
    with (
        sending(*cap, lambda times_s: np.column_stack([times_s, times_s * np.nan])),
        reading(eeg="eeg", eda="Skin's") as heard,
    ):
        assert "no LSL stream Skin's" in heard.wait_for_problem("lsl.eda")
        for _ in range(2):
            with sending(*skin):
                heard.wait_for_rows(4, "eda")
            wait_until(lambda: heard.links("lsl.eda")[-1] == "disconnected")
        problems = [state.problem for state in heard.states("lsl.eda")]

    assert "The LSL stream Skin's has gone. Start its program again." in problems
    assert heard.links("lsl.eeg").count("streaming") == 1
    assert not heard.gaps("eeg")
    assert not heard.values("eeg")[:, 1].any()
    for signal in ("eeg", "eda"):
        assert heard.times_s(signal) == pytest.approx(heard.values(signal)[:, 0], abs=0.005)


def test_the_clock_of_another_computer_is_corrected_for(caplog):
    """A time namespace gives the sender a monotonic clock that is 5000 s ahead of ours."""
    program = (
        "import signal; from tests.lsl.kit import sending\n"
        "with sending('Far', 'EDA', 100.0, 1, lambda s: s[:, None] - 5000): signal.pause()"
    )
    apart = "unshare", "--map-root-user", "--time", "--monotonic=5000"
    with (
        live.Process([*apart, sys.executable, "-c", program], cwd=ROOT),
        reading(eda="Far") as heard,
    ):
        wait_until(lambda: heard.n_rows("eda") > 30, live.START_S)

    assert heard.times_s("eda") == pytest.approx(heard.values("eda")[:, 0], abs=0.005)
    assert "timed by their arrival" not in caplog.text


def test_a_stream_with_no_stated_rate_and_unix_times_is_measured(monkeypatch):
    monkeypatch.setattr(driver, "_MEASURE_S", 0.5)
    unix_s = time.time() - time.monotonic()
    with (
        sending("Clip", "PPG", 64.0, 1, column, stated_hz=0.0, clock_s=unix_s),
        reading(ppg="Clip") as heard,
    ):
        heard.wait_for_rows(20, "ppg")

    stream = heard.blocks("ppg")[0].stream
    assert (stream.rate_hz, stream.unit) == (64.0, "a.u.")
    assert heard.times_s("ppg") == pytest.approx(heard.values("ppg")[:, 0], abs=2.0)


def test_mne_lsls_player_gives_eeg_and_skin_in_our_units_without_its_trigger():
    from mne_lsl.player import PlayerLSL

    info = mne.create_info(["Fp1", "STI 014", "O2", "GSR"], 250.0, ["eeg", "stim", "eeg", "gsr"])
    raw = mne.io.RawArray(np.tile([[20e-6], [255], [-5e-6], [7e-6]], 2500), info, verbose=False)
    with PlayerLSL(raw, name="Player"), reading(eeg="Player", eda="Player") as heard:
        heard.wait_for_rows(50, "eeg", "eda")

    stream = heard.blocks("eeg")[0].stream
    assert (stream.rate_hz, stream.channels) == (250.0, ("Fp1", "O2"))
    assert np.allclose(heard.values("eeg"), [20, -5])
    assert np.allclose(heard.values("eda"), 7)


def test_a_stream_that_may_be_another_persons_is_not_read():
    _twins = [outlet("Amp", "EEG", 250.0, 8, source_id=its) for its in ("one", "two")]

    with pytest.raises(BridgeError, match=r"2 streams match Amp.* one of: one, two"):
        finding.resolve(Inlet(signal="eeg", name="Amp"))
    assert finding.resolve(Inlet(signal="eeg", name="two")).source_id() == "two"
    with pytest.raises(BridgeError, match=f"The one on {socket.gethostname()} may be another"):
        finding.resolve(Inlet(signal="eeg", name="two"), "our-laptop")


def test_doctor_says_what_it_would_read_and_what_is_missing():
    with sending("Skin", "EDA", 32.0, 1, column):
        settings = {"lsl__eda": "Skin", "lsl__ppg": "Clip", "lsl__outlets": True}
        done = live.affectd(
            "doctor", "--json", "--no-quality", mqtt__port=live.free_port(), **settings
        )

    checks = {
        its["check"]: (its["status"], its["message"]) for its in json.loads(done.stdout)["checks"]
    }
    assert checks["lsl.eda stream"][0] == "warning"
    assert "at 32 Hz: channel 1, in uS (unstated). Set lsl.eda_unit" in checks["lsl.eda stream"][1]
    assert checks["lsl.eda link"][0] == checks["lsl outlets"][0] == "ok"
    assert checks["lsl.ppg stream"][0] == "fault"
    assert checks["lsl.ppg stream"][1].endswith("set lsl.ppg to one of: Skin.")
    assert checks["lsl.ppg link"][0] == "not checked"
