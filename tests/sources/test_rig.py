"""Playback and the emulated devices without I/O, then the links."""

import itertools
import os
import subprocess
import sys
import time

import numpy as np
import pytest
import serial

from firmware_bridge.emulation.faults import Fault
from firmware_bridge.emulation.playback import Playback
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.emulation.tape import ABSENT, Tape
from firmware_bridge.errors import BridgeError
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.cyton.emulator import CytonEmulator
from firmware_bridge.sources.cyton.protocol import WRAP_S, CytonDecoder
from firmware_bridge.sources.shimmer import Shimmer
from firmware_bridge.sources.shimmer.amplifier import GsrAmplifier
from firmware_bridge.sources.shimmer.emulator import ShimmerEmulator
from firmware_bridge.stream import Track
from firmware_bridge.timeline import Timeline
from tests.sources.kit import Heard, listening, ramp_rig, ramps, shimmer_at, track, wait_until


def playback(*tracks, loop=True):
    return Playback(tracks, loop=loop)


def take(inputs, n_rows):
    return list(itertools.islice(inputs, n_rows))


def sine(hz, rate_hz, seconds=20):
    return np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


@pytest.mark.parametrize(
    ("hz", "from_hz", "to_hz"), [(40, 500, 125), (5, 64, 128), (0.5, 4, 130.55)]
)
def test_resampling_keeps_a_tone_across_reads(hz, from_hz, to_hz):
    tape = Tape(track("ppg", from_hz, sine(hz, from_hz)), loop=False)

    values = np.concatenate([tape.read(first, 30, to_hz) for first in range(0, 1500, 30)])

    assert values[500:, 0] == pytest.approx(sine(hz, to_hz)[500:1500], abs=0.005)


def test_resampling_lets_nothing_alias():
    values = Tape(track("eeg", 500, sine(75, 500)), loop=False).read(200, 500, 125)

    assert np.abs(values).max() < 0.005


def test_a_hole_in_a_resampled_track_stays_its_own_size():
    values = np.ones(400)
    values[100:110] = np.nan

    resampled = Tape(track("eda", 64, values), loop=False).read(0, 600, 192)

    assert np.isnan(resampled).sum() == 30
    assert resampled[np.isfinite(resampled)] == pytest.approx(1)


def test_sites_are_placed_by_name_and_the_rest_is_noted():
    eeg = track("eeg", 500, np.tile([1, 2, 3], (500, 1)), ["T3", "Cz", "Fp1"])

    played = playback(eeg)
    cyton = Eeg(channels=["Fp1", "O1", "-", "T7"]).emulator(played, seed=0)

    assert Shimmer().emulator(played, seed=0) is None
    assert next(cyton.inputs(0, 125))[:5] == pytest.approx([3, ABSENT, ABSENT, 1, ABSENT])
    assert played.notes == [
        "The EEG lacks O1: played as unplugged pins.",
        "Left out of the EEG, having no pin: Cz.",
        "EEG is resampled from 500 Hz to 125 Hz.",
        "There is no PPG or EDA, so no Shimmer3 is served.",
    ]


def test_another_devices_pulse_is_rescaled_whatever_its_spikes():
    bvp = 40 * sine(1.2, 128)
    bvp[2000] = 1e5
    played = playback(track("ppg", 128, bvp))

    ppg_mv, eda_us = np.array(take(ShimmerEmulator(played).inputs(0, 128), 1000)).T

    assert (ppg_mv.min(), ppg_mv.max()) == pytest.approx((1000, 1600), abs=10)
    assert (eda_us == ABSENT).all()
    assert "rescaled" in played.notes[0]


@pytest.mark.parametrize(("loop", "after"), [(True, [None, 1, None, 3]), (False, [None] * 4)])
def test_a_track_starts_late_loses_its_nans_and_loops_or_ends(loop, after):
    played = playback(track("eda", 128, [1, np.nan, 3], start_s=1 / 128), loop=loop)

    assert [row and row[1] for row in take(ShimmerEmulator(played).inputs(0, 128), 8)] == [
        None,
        1,
        None,
        3,
        *after,
    ]


def test_the_second_device_joins_the_clock_that_the_first_started():
    played = playback(*ramps())

    next(CytonEmulator(played, daisy=True).inputs(100.0, 125))

    assert next(ShimmerEmulator(played).inputs(102.0, 128))[0] == pytest.approx(256 * 3000 / 4095)


def test_auto_range_climbs_from_the_bottom_and_holds_a_word_at_each_switch():
    amplifier = GsrAmplifier(4, 128)

    words = [amplifier.sample(2.0) for _ in range(30)]

    assert [word >> 14 for word in words] == [0] * 11 + [1] * 11 + [2] * 8
    assert len(set(words)) == 3
    assert words[-1] & 0xFFF == 2048


def test_the_emulated_cyton_answers_as_documented():
    cyton = CytonEmulator(playback(*ramps()), daisy=True)
    talk = {
        b"\xf0\x07": b"Success: System is Up$$$",
        b"C": b"16$$$",
        b"cc": b"daisy removed$$$",
        b"Cz401Z": b"daisy attached16$$$Success: Lead off set for 4$$$",
        b"x3060110X": b"Success: Channel set for 3$$$",
        b"x3090110X": b"Failure: malformed channel command$$$",
        b"v": b"",
    }

    assert {command: cyton.exchange(command, 0) for command in talk} == talk
    assert cyton.exchange(b"", 0.6).endswith(b"Firmware: v3.1.2\n$$$")


@pytest.mark.parametrize("make", [ShimmerEmulator, lambda p: CytonEmulator(p, daisy=True)])
def test_an_emulator_takes_any_bytes_and_can_still_be_used(make):
    device, rng = make(playback(*ramps())), np.random.default_rng(0)
    for step in range(300):
        device.exchange(rng.bytes(20), step / 100)
    device.hang_up()

    is_cyton = device.name == "cyton"
    reply = device.exchange(b"\xf0\x07" if is_cyton else b"\x3f", 3.0)

    assert (b"System is Up" if is_cyton else b"\xff\x25\x03") in reply


def test_hundreds_of_faults_run_without_io_and_leave_the_count_exact():
    tracks, rng = ramps(), np.random.default_rng(1)
    cyton, decoder = (
        CytonEmulator(playback(*tracks), daisy=True),
        CytonDecoder(range(16), daisy=True),
    )
    timeline, heard = Timeline([tracks[0].stream], WRAP_S), Heard()
    for n in range(200):
        kind = rng.choice(
            ["silence", "burst", "lost-bytes", "extra-bytes", "lost-packets", "footer"]
        )
        cyton.inject(Fault("cyton", str(kind), None, 1 + 4 * n, rng.uniform(0.1, 3)), 0.0)

    cyton.exchange(b"b", 0.0)
    for now_s in np.arange(0.1, 802, 0.1):
        heard += timeline.feed(decoder.feed(cyton.exchange(b"", now_s)), now_s)

    heard.assert_whole("eeg")
    assert heard.n_rows("eeg") + heard.lost("eeg") == pytest.approx(802 * 125, abs=20)


@pytest.mark.parametrize(
    ("tracks", "faults", "advice"),
    [
        ([], [], "nothing to play"),
        (ramps() * 2, [], "two EEG signals"),
        ([track("eeg", 125, np.ones(9), ["EXG 0"])], [], "include none"),
        (ramps()[1:], [Fault("cyton", "silence")], "No cyton is emulated"),
    ],
)
def test_a_rig_that_cannot_work_is_refused(tmp_path, tracks, faults, advice):
    with pytest.raises(BridgeError, match=advice):
        Rig(tracks, tmp_path, faults=faults)


def test_stale_links_are_replaced_and_nothing_is_left_behind(tmp_path):
    near, far = os.openpty()
    (tmp_path / "cyton").symlink_to(os.ttyname(far))  # Its number has been given out again.
    (tmp_path / "cyton-2").symlink_to(os.ttyname(far))
    (tmp_path / "shimmer3").symlink_to(tmp_path / "gone")

    with ramp_rig(tmp_path) as rig:
        assert all(link.is_char_device() for link in rig.links.values())
        assert str(rig.links["cyton"].readlink()) != os.ttyname(far)

    assert list(tmp_path.iterdir()) == []
    os.close(near)
    os.close(far)


def test_a_real_file_is_never_overwritten(tmp_path):
    (tmp_path / "shimmer3").write_text("notes")

    with pytest.raises(BridgeError, match="not an emulator's link"), ramp_rig(tmp_path):
        pass

    assert [path.read_text() for path in tmp_path.iterdir()] == ["notes"]


def test_a_running_emulator_keeps_its_links(tmp_path):
    with ramp_rig(tmp_path / "new" / "folder") as rig:
        with (
            pytest.raises(BridgeError, match="Another emulator"),
            ramp_rig(tmp_path / "new/folder"),
        ):
            pass
        assert rig.links["cyton"].is_char_device()


def test_a_client_that_never_reads_does_not_block_the_emulator(tmp_path):
    with ramp_rig(tmp_path) as rig, serial.Serial(str(rig.links["shimmer3"])) as port:
        for _ in range(10):
            port.write(b"\x01" * 1000)  # Each is answered with twelve bytes.
            time.sleep(0.05)
        rig.inject(Fault("shimmer3", "rename", duration_s=0.1))
        wait_until((tmp_path / "shimmer3-2").exists)
        assert rig.links["shimmer3"].name == "shimmer3-2"


def test_a_track_that_fails_unplugs_the_device_and_is_raised(tmp_path):
    def chunks():
        yield np.ones((64, 1))
        raise BridgeError("The file is cut short.")

    rig = Rig([Track(ramps()[2].stream, chunks)], tmp_path)
    with (
        pytest.raises(BridgeError, match="cut short"),
        rig,
        listening(shimmer_at(tmp_path)) as heard,
    ):
        heard.wait_for_problem("shimmer")


def test_the_drivers_load_no_emulator_and_nothing_heavy():
    names = "cyton.driver", "shimmer.driver", "brainflow.driver"
    code = (
        "".join(f"import firmware_bridge.sources.{name};" for name in names)
        + "import sys;print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not [m for m in loaded if "emulat" in m or m in ("scipy", "brainflow", "edge")]
