"""Each fault, through the real drivers on ptys. Where both devices have it, both suffer it."""

import contextlib
import math
import re
import time
from pathlib import Path

import numpy as np
import pytest

from firmware_bridge.emulation.faults import KINDS, Fault, parse_fault
from firmware_bridge.errors import BridgeError
from tests.sources.kit import cyton_at, listening, ramp_rig, shimmer_at, wait_until

BOTH = ("eeg", "ppg")


def on_both(fault):
    return f"cyton:{fault}", f"shimmer3:{fault}"


@contextlib.contextmanager
def running(link_dir, *faults, then=()):
    """`faults` are there from the start; those in `then` strike once both devices stream."""
    with (
        ramp_rig(link_dir, *faults) as rig,
        listening(cyton_at(link_dir), shimmer_at(link_dir)) as heard,
    ):
        if then:
            heard.wait_for_rows(40, *BOTH)
        for fault in then:
            rig.inject(parse_fault(fault))
        yield heard


@pytest.mark.parametrize("firmware", ["0.16", "0.4"])
@pytest.mark.parametrize("kind", ["lost-bytes", "extra-bytes", "lost-packets"])
def test_damage_on_the_line_becomes_counted_gaps(tmp_path, kind, firmware):
    with running(tmp_path, f"shimmer3:firmware={firmware}", *on_both(f"{kind}=0.05")) as heard:
        heard.wait_for_rows(150, *BOTH)

    heard.assert_whole(*BOTH)
    for signal in BOTH:
        assert 0 < heard.lost(signal) < heard.n_rows(signal) / 3


@pytest.mark.parametrize("kind", ["flipped-bytes", "bad-crc"])
def test_flips_never_pass_the_shimmers_crc_and_never_shift_the_cytons_rows(tmp_path, kind):
    with running(tmp_path, "cyton:flipped-bytes=0.2", f"shimmer3:{kind}=0.2") as heard:
        heard.wait_for_rows(150, *BOTH)

    heard.assert_whole("ppg")
    assert heard.lost("ppg") > 0
    # With no checksum, a flip in the Cyton's data passes; it must spoil that one value only.
    assert np.mean(heard.slips("eeg") != 0) < 0.08


@pytest.mark.parametrize(
    "faults",
    [
        on_both("burst=0.7"),
        on_both("streaming"),
        ("cyton:footer=c1", "shimmer3:leftovers"),
        ("cyton:footer=c4", "shimmer3:timestamp-wrap=0.5"),
        (
            "cyton:footer=c6",
            "shimmer3:firmware=0.11",
            "shimmer3:streaming",
            "shimmer3:lost-stop-ack",
        ),
    ],
    ids=" ".join,
)
def test_harmless_faults_lose_nothing(tmp_path, faults):
    is_burst = "burst" in faults[0]
    with running(tmp_path, *(() if is_burst else faults), then=faults * is_burst) as heard:
        heard.wait_for_rows(200, *BOTH)

    heard.assert_whole(*BOTH)
    assert heard.lost("eeg") == heard.lost("ppg") == 0
    assert (
        heard.links("eeg") == heard.links("shimmer") == ["connecting", "streaming", "disconnected"]
    )


@pytest.mark.parametrize(
    ("firmware", "name"),
    [
        ("0.4", "LogAndStream 0.4.0"),
        ("0.11", "LogAndStream 0.11.0"),
        ("0.16", "LogAndStream 0.16.0"),
        ("1.0", "LogAndStream 1.0.20"),
        ("3r", "LogAndStream 1.0.24 (Shimmer3R)"),
    ],
)
def test_every_firmware_streams_through_status_pushes_and_a_wrap(tmp_path, firmware, name):
    faults = (
        f"firmware={firmware}",
        "status-push=0.02",
        "timestamp-wrap=0.5",
        "leftovers",
        "streaming",
    )
    with (
        ramp_rig(tmp_path, *(f"shimmer3:{fault}" for fault in faults)),
        listening(shimmer_at(tmp_path)) as heard,
    ):
        heard.wait_for_rows(128, "ppg")

    heard.assert_whole("ppg")
    assert heard.lost("ppg") == 0
    assert heard.states("shimmer")[1].firmware == name


def test_a_burst_after_a_long_stall_is_reported_but_is_no_gap(tmp_path):
    with running(tmp_path, then=on_both("burst=9@0+2.3")) as heard:
        heard.wait_for_return(*BOTH)

    heard.assert_whole(*BOTH)
    assert heard.lost("eeg") == heard.lost("ppg") == 0
    assert heard.links("eeg")[:4] == ["connecting", "streaming", "silent", "streaming"]


def test_silence_is_reported_and_whole_counter_wraps_are_counted(tmp_path):
    with running(tmp_path, "shimmer3:firmware=0.4", then=on_both("silence@0+2.3")) as heard:
        heard.wait_for_return(*BOTH)

    heard.assert_whole(*BOTH)
    assert heard.lost("eeg") > 256
    assert heard.lost("ppg") > 256
    assert "sends no samples" in heard.wait_for_problem("eeg")
    assert heard.links("shimmer")[:4] == ["connecting", "streaming", "silent", "streaming"]


@pytest.mark.parametrize(
    "faults",
    [
        on_both("unplug@0+1"),
        on_both("rename@0+1"),
        on_both("board-off@0+1"),
        on_both("silence@0+4.5"),
        ("cyton:overflow", "shimmer3:unplug@0+0.2"),
    ],
    ids=" ".join,
)
def test_streaming_resumes_by_itself_and_the_outage_is_one_gap(tmp_path, faults):
    with running(tmp_path, then=faults) as heard:
        heard.wait_for_return(*BOTH)
        assert (tmp_path / "cyton-2").exists() == ("rename" in faults[0])

    for signal in BOTH:
        assert len(heard.gaps(signal)) == 1
        assert (np.diff(heard.times_s(signal)) > 0).all()
        # No counter spans a reconnection, so its length is only as good as the host's timing.
        assert np.abs(heard.slips(signal)).max() < 32


@pytest.mark.parametrize(
    ("faults", "eeg_advice", "shimmer_advice"),
    [
        (on_both("board-off"), "dongle cannot hear", "No Shimmer answers"),
        (("cyton:no-daisy", "shimmer3:sd-logging"), "no Daisy", "logs to its SD card"),
        (("cyton:unplug", "shimmer3:sd-sync"), "no port", "SD sync"),
    ],
)
def test_a_device_that_cannot_start_says_why_once(tmp_path, faults, eeg_advice, shimmer_advice):
    with running(tmp_path, *faults) as heard:
        assert eeg_advice in heard.wait_for_problem("eeg")
        assert shimmer_advice in heard.wait_for_problem("shimmer")
        time.sleep(1)
        assert heard.links("eeg") == heard.links("shimmer") == ["connecting", "disconnected"]


def test_times_follow_drifting_clocks(tmp_path):
    with running(tmp_path, "cyton:drift=30000", "shimmer3:drift=30000") as heard:
        heard.wait_for_rows(400, *BOTH)

    heard.assert_whole(*BOTH)
    for signal, rate_hz in (("eeg", 125), ("ppg", 128)):
        assert heard.lost(signal) == 0
        assert np.diff(heard.times_s(signal)).mean() * rate_hz < 0.99


def test_electrodes_off_read_as_railed_and_open(tmp_path):
    with running(tmp_path, then=on_both("electrodes-off")) as heard:
        wait_until(lambda: heard.values("eda")[-1].tolist() == [0, 3])
        heard.wait_for_rows(20, "eeg")

    assert (heard.values("eeg")[-1] == heard.blocks("eeg")[0].stream.rails[0]).all()
    assert heard.values("eda").min() == 0


def test_a_counter_restart_breaks_the_signal_without_running_ahead_of_time(tmp_path):
    with running(tmp_path, then=["cyton:counter-restart"]) as heard:
        heard.wait_for_rows(100, "eeg")

    assert len(heard.gaps("eeg")) == 1
    assert heard.times_s("eeg")[-1] < time.monotonic() + 0.25


def test_an_old_banner_and_a_low_battery_are_passed_on(tmp_path):
    with running(tmp_path, "cyton:old-banner", "shimmer3:low-battery") as heard:
        heard.wait_for_rows(1, *BOTH)

    assert heard.states("eeg")[1].firmware == "1"
    assert heard.states("shimmer")[1].battery_v == pytest.approx(3.495)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("cyton:silence@30+5", Fault("cyton", "silence", None, 30, 5)),
        ("shimmer:firmware=3R", Fault("shimmer3", "firmware", "3r", 0, math.inf)),
        ("shimmer3:drift=-250@1.5", Fault("shimmer3", "drift", -250, 1.5)),
    ],
)
def test_a_fault_is_read_from_its_command_line_form(text, fault):
    assert parse_fault(text) == fault


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("silence", "DEVICE:KIND"),
        ("cyton:silence@soon", "DEVICE:KIND"),
        ("muse:silence", "Use cyton or shimmer3"),
        ("cyton:silense", "Did you mean silence"),
        ("cyton:bad-crc", "Only shimmer3"),
        ("cyton:silence=3", "takes no value"),
        ("cyton:lost-bytes=nan", "from 0 to 1"),
        ("shimmer3:firmware=9", "one of 0.4"),
        ("cyton:silence@-1", "0 s or later"),
    ],
)
def test_a_bad_fault_is_explained(text, advice):
    with pytest.raises(BridgeError, match=advice):
        parse_fault(text)


def test_the_manual_lists_every_fault():
    manual = (Path(__file__).parents[2] / "docs" / "devices.md").read_text()

    assert set(re.findall(r"`([a-z-]+)[=`]", manual.partition("## Faults")[2])) >= set(KINDS)
