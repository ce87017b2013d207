"""The command, on emulated devices."""

import json
import os
import select
import signal
import subprocess

import pytest
import serial

from edge.doctor.examination import Examination
from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.sources.cyton import protocol
from tests.doctor.kit import SITES, by_check, config_with, host_in, rig
from tests.live import AFFECTD, START_S, affectd, environment, free_port, wait_until


def settings(link_dir, shimmer=True):
    ports = {
        "eeg__port": link_dir / "cyton",
        "shimmer__port": link_dir / "shimmer3" if shimmer else "",
    }
    return ports | {"eeg__channels": ",".join(SITES), "mqtt__port": free_port()}


@pytest.mark.slow
def test_one_pass_finds_the_bad_electrodes_and_measures_the_rest(tmp_path):
    with rig(tmp_path, "cyton:loose-electrode=3", "cyton:poor-contact=4"):
        done = affectd("doctor", "--json", **settings(tmp_path))

    report = json.loads(done.stdout)
    checks = {check["check"]: check for check in report["checks"]}
    assert (done.returncode, report["ok"], report["complete"]) == (1, False, True)
    assert [name for name in checks if checks[name]["status"] == "fault"] == ["eeg"]
    assert [
        (c["pin"], c["site"], c["verdict"], c["impedance_kohm"]) for c in report["channels"]
    ] == [
        ("N1P", "Fp1", "good", pytest.approx(5, abs=1)),
        ("N3P", "C3", "railed", None),
        ("N4P", "C4", "poor", pytest.approx(1200, rel=0.02)),
    ]
    assert 10 < report["channels"][0]["size_uv"] < 30
    assert "beats a minute" in checks["pulse"]["message"]
    assert "µS" in checks["skin conductance"]["message"]


def test_warnings_alone_leave_the_exit_status_at_0(tmp_path):
    with rig(tmp_path, "cyton:old-banner", "shimmer3:low-battery", "cyton:electrodes-off"):
        done = affectd("doctor", "--no-quality", **settings(tmp_path))

    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.returncode == 0, done.stdout
    for opening in (
        "warning eeg firmware Version 1 ",
        "not checked eeg battery The Cyton has no reading",
        "ok shimmer firmware LogAndStream 0.16.0",
        "warning shimmer battery 3.50 V is low",
    ):
        assert sum(line.startswith(opening) for line in lines) == 1


@pytest.mark.slow
def test_a_shimmer_without_its_pulse_channel_is_a_warning_and_its_skin_is_judged(tmp_path):
    with rig(tmp_path, "shimmer3:no-pulse"):
        done = affectd("doctor", "--json", **settings(tmp_path) | {"eeg__port": ""})

    report = json.loads(done.stdout)
    checks = {check["check"]: check for check in report["checks"]}
    assert report["complete"]
    assert checks["shimmer link"]["status"] == "warning"
    assert "only skin conductance" in checks["shimmer link"]["message"]
    assert "µS" in checks["skin conductance"]["message"]


def test_a_bad_config_is_explained_with_exit_status_2(tmp_path):
    (tmp_path / "lab.toml").write_text("[eeg]\nprot = 'x'")

    done = affectd("doctor", "--config", tmp_path / "lab.toml", mqtt__port=free_port())

    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean eeg.port?" in done.stderr


@pytest.mark.slow
def test_a_terminal_is_redrawn_and_ctrl_c_during_impedance_restores_the_board(tmp_path):
    near, far = os.openpty()
    shown = bytearray()

    def shows(text):
        while select.select([near], [], [], 0)[0]:
            shown.extend(os.read(near, 65536))
        return text in shown

    env = environment(**settings(tmp_path, shimmer=False)) | {"TERM": "xterm"}
    with rig(tmp_path, "cyton:impedance=5000"):
        with subprocess.Popen([*AFFECTD, "doctor"], env=env, stdin=far, stdout=far) as doctor:
            try:
                wait_until(lambda: shows(b"Measuring impedance, 1 of 3"), START_S)
                doctor.send_signal(signal.SIGINT)
                wait_until(lambda: shows(b" not checked."))
                assert doctor.wait(20) == 0
            finally:
                doctor.kill()
                os.close(near)
                os.close(far)
        with serial.Serial(str(tmp_path / "cyton"), timeout=20) as port:
            port.write(protocol.START)
            data = port.read(100 * protocol.PACKET_SIZE)

    assert shown.count(b"\x1b[2K") > 3
    sizes_uv = protocol.CytonDecoder([0, 2, 3], daisy=True).feed(data).values.std(axis=0)
    # A current left on would make a channel 900 µV or more, and a gain left at 1 about 0.7 µV.
    assert ((sizes_uv > 3) & (sizes_uv < 100)).all()


def test_a_board_that_is_off_is_a_fault_until_it_is_switched_on(tmp_path):
    config = config_with(eeg={"port": str(tmp_path / "cyton"), "channels": SITES})
    examination = Examination(config, host_in(tmp_path), wants_quality=False)

    def link():
        return by_check(examination.report().checks)["eeg link"]

    with examination:
        with rig(tmp_path, "cyton:board-off"):
            wait_until(lambda: "cannot hear the Cyton" in link().message)
            assert link().status == "fault"
        with rig(tmp_path):
            wait_until(lambda: link().status == "ok")
            assert by_check(examination.report().checks)["eeg port"].status == "ok"


def test_a_board_that_dies_during_impedance_is_not_left_looking_good(tmp_path):
    config = config_with(eeg={"port": str(tmp_path / "cyton"), "channels": SITES})
    examination = Examination(config, host_in(tmp_path))
    examination.load_kernels()
    with rig(tmp_path) as devices, examination:
        wait_until(lambda: "Measuring" in examination.report().activity)
        devices.inject(parse_fault("cyton:board-off"))
        wait_until(lambda: examination.report().is_complete)
        report = examination.report()

    found = by_check([*report.checks, *report.signals])
    statuses = [found[check].status for check in ("eeg link", "eeg", "impedance")]
    assert (statuses, report.channels) == (["fault", "not checked", "warning"], [])


def test_a_brainflow_board_gets_quality_under_its_own_sites_and_no_impedance(tmp_path):
    config = config_with(eeg={"board": "brainflow", "brainflow_board_id": -1})

    with Examination(config, host_in(tmp_path)) as examination:
        wait_until(lambda: examination.report().is_complete, START_S)
        channels = examination.report().channels

    assert [(channel.pin, channel.site) for channel in channels[:2]] == [("1", "Fz"), ("2", "C3")]
    assert all(channel.size_uv > 0 and channel.impedance_kohm is None for channel in channels)
