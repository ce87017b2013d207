"""The example against a real daemon, and an emulated board whose samples tell their own number."""

import io
import math
import runpy
import time

import mne
import numpy as np
import pytest

from edge.cli.main import main
from firmware_bridge.emulation.playback import Playback
from firmware_bridge.emulation.server import DeviceServer
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.table import SOURCES
from firmware_bridge.stream import Stream
from tests import live
from tests.conftest import ROOT
from tests.export.test_export import table
from tests.support import track_of

RATE_HZ = 250.0
AHEAD_S = 3600.0
"""The clock of the computer that shows the pictures is this far from the daemon's."""


def counting_board(lab):
    """Its nth sample is n µV. The list gets the Unix time at which it takes the first."""
    counts = np.arange(200 * RATE_HZ)[:, None].repeat(8, axis=1)
    playback = Playback([track_of(Stream("eeg", RATE_HZ, OPENBCI_ORDER[:8]), counts)])
    board, began = SOURCES["eeg"](board="cyton").emulator(playback, 0), []
    exchange, unix_s = board.exchange, time.time() - time.monotonic()

    def watched(received, now_s):
        sent = exchange(received, now_s)
        if not began and board.next_packet_s < math.inf:
            began.append(board.next_packet_s + unix_s)
        return sent

    board.exchange = watched
    link = lab.enter(DeviceServer(board, lab.folder)).link
    lab.settings |= {"eeg__port": link, "eeg__board": "cyton", "model__path": "demo"}
    return began


@pytest.mark.slow
def test_marks_from_another_clock_land_within_5_ms_of_their_samples(lab, monkeypatch):
    began = counting_board(lab)
    lab.record()
    daemon = lab.daemon()
    with live.Listener(lab.port) as heard:
        heard.wait("affect", lambda affect: affect["end_s"] >= 2, live.START_S)
    study = runpy.run_path(ROOT / "examples" / "picture_study.py")["main"]
    real_time, show, shown = time.time, study.__globals__["show"], {}

    def seen(stimulus, seconds):
        shown[stimulus] = (onset := show(stimulus, seconds)) - AHEAD_S
        return onset

    with monkeypatch.context() as patch:
        for name in ("time.time", "edge.api.client._now"):
            patch.setattr(name, lambda: real_time() + AHEAD_S)
        patch.setitem(study.__globals__, "show", seen)
        patch.setattr("sys.stdin", io.StringIO("ten\n" + "2\n8\n3\n" * 3))
        patch.setenv("AFFECTD_DEVICE_ID", "test")
        patch.setenv("AFFECTD_MQTT__PORT", str(lab.port))
        study(["--rest-s", "0.5", "--picture-s", "0.3", "--pause-s", "0.3"])
    assert daemon.stop() == 0
    (session,), out = lab.settings["recording__dir"].glob("P01_*.sqlite"), lab.folder / "out"
    assert main(["export", str(session), "--out", str(out)]) == 0

    raw = mne.io.read_raw_bdf(out / "session.bdf", verbose="warning")
    onsets_s = dict(zip(raw.annotations.description, raw.annotations.onset, strict=True))
    events = table(out / "events.csv")
    assert [event["trial"] for event in events] == ["1", "2", "3"]
    for event in events:
        onset_s = onsets_s[f"mark/picture/{event['value']}"]
        count = np.interp(onset_s, raw.times, raw.get_data(units="uV")[0])
        assert began[0] + count / RATE_HZ == pytest.approx(shown[event["value"]], abs=0.005)
        assert float(event["onset_s"]) == pytest.approx(onset_s, abs=1e-5)
        assert float(event["arrived_s"]) > onset_s + 0.3
        assert [event[name] for name in ("valence", "arousal", "dominance")] == ["2", "8", "3"]
