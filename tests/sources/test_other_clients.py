"""BrainFlow and pyshimmer judge the emulators, and our decoders must agree with them."""

import sys
import threading

import numpy as np
import pytest
import serial

from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.errors import BridgeError
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.brainflow.driver import BrainFlowDriver
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.shimmer import Shimmer
from tests.conftest import require
from tests.sources.kit import MV_PER_COUNT, listening, ramp_rig, shimmer_at, wait_until

N_ROWS = 150


@pytest.fixture
def brainflow():
    try:
        from brainflow import board_shim
    except ImportError:
        require(False, "BrainFlow")
    board_shim.BoardShim.disable_board_logger()
    return board_shim


def participant_rig(link_dir, n_pins=16):
    """Each one plays the same samples to its first client."""
    tracks = simulate(lambda _: REST, seed=3, eeg_rate_hz=2000 / n_pins)
    return Rig(tracks, link_dir, [Eeg(board="cyton-daisy" if n_pins == 16 else "cyton"), Shimmer()])


def ours(link_dir, driver, signal, n_pins=16):
    with participant_rig(link_dir, n_pins), listening(driver) as heard:
        heard.wait_for_rows(N_ROWS, signal)
    return heard


def brainflow_table(brainflow, board_id, link):
    params = brainflow.BrainFlowInputParams()
    params.serial_port = str(link)
    board = brainflow.BoardShim(board_id, params)
    board.prepare_session()
    try:
        board.start_stream()
        wait_until(lambda: board.get_board_data_count() > N_ROWS)
        return board.get_board_data()
    finally:
        board.release_session()


@pytest.mark.parametrize(("board_id", "n_pins"), [(0, 8), (2, 16)])
def test_brainflow_reads_the_same_eeg_as_our_driver(tmp_path, brainflow, board_id, n_pins):
    daisy = n_pins == 16
    with participant_rig(tmp_path, n_pins) as rig:
        table = brainflow_table(brainflow, board_id, rig.links["cyton"])
    driver = CytonDriver(str(rig.links["cyton"]), OPENBCI_ORDER[:n_pins], daisy=daisy)

    values = ours(tmp_path, driver, "eeg", n_pins).values("eeg")[:N_ROWS]

    theirs = table[1 : 1 + n_pins].T[daisy:][:N_ROWS]  # It keeps the Daisy's invalid first pair.
    assert values == pytest.approx(theirs, abs=1e-6)
    assert values.std() > 5


def test_brainflow_reads_the_same_pulse_as_our_driver(tmp_path, brainflow):
    with participant_rig(tmp_path) as rig:
        table = brainflow_table(brainflow, 68, rig.links["shimmer3"])

    values = ours(tmp_path, shimmer_at(tmp_path), "ppg").values("ppg")

    assert values[:N_ROWS, 0] == pytest.approx(table[17, :N_ROWS] * MV_PER_COUNT)


@pytest.mark.timeout(60)
def test_pyshimmer_reads_the_same_counts_as_our_driver(tmp_path):
    from pyshimmer import EChannelType, ShimmerBluetooth

    packets = []
    with participant_rig(tmp_path) as rig:
        client = ShimmerBluetooth(serial.Serial(str(rig.links["shimmer3"]), 115200))
        client.initialize()
        assert client.get_sampling_rate() == 128
        assert client.get_battery_state(False) == pytest.approx(4.078, abs=0.01)
        client.add_stream_callback(packets.append)
        client.start_streaming()
        wait_until(lambda: len(packets) >= N_ROWS)
        client.stop_streaming()
        client.shutdown()
    ticks, ppg, words = (
        np.array([packet[channel] for packet in packets[:N_ROWS]])
        for channel in (EChannelType.TIMESTAMP, EChannelType.INTERNAL_ADC_13, EChannelType.GSR_RAW)
    )

    heard = ours(tmp_path, shimmer_at(tmp_path), "ppg")

    kohm = np.array([40.2, 287, 1000, 3300])[words >> 14] / ((words & 0xFFF) * 3 / 4095 / 0.5 - 1)
    assert (np.diff(ticks) % 2**24 == 256).all()
    assert heard.values("ppg")[:N_ROWS, 0] == pytest.approx(ppg * MV_PER_COUNT)
    assert heard.values("eda")[:N_ROWS] == pytest.approx(np.c_[1000 / kohm, words >> 14])


def test_the_brainflow_source_streams_the_synthetic_board_quietly(brainflow, capfd):
    with listening(BrainFlowDriver(-1)) as heard:
        heard.wait_for_rows(300, "eeg")

    stream = heard.blocks("eeg")[0].stream
    assert (stream.rate_hz, stream.channels[:2], len(stream.channels)) == (250, ("Fz", "C3"), 16)
    assert heard.values("eeg").std(axis=0).min() > 0
    assert heard.lost("eeg") == 0
    assert capfd.readouterr() == ("", "")


def test_the_brainflow_source_counts_losses_notices_silence_and_resumes(tmp_path, brainflow):
    driver = BrainFlowDriver(2, port=str(tmp_path / "cyton"), channels=OPENBCI_ORDER)
    with ramp_rig(tmp_path) as rig, listening(driver) as heard:
        heard.wait_for_rows(20, "eeg")
        rig.inject(parse_fault("cyton:lost-packets=0.05"))
        heard.wait_for_rows(150, "eeg")
        rig.inject(parse_fault("cyton:board-off@0+2"))
        assert "sends no samples" in heard.wait_for_problem("eeg")
        assert heard.lost("eeg") > 0
        assert not heard.slips("eeg").any()
        heard.wait_for_return("eeg")

    assert heard.lost("eeg") > 250


@pytest.mark.parametrize(
    ("driver", "advice"),
    [
        (lambda: BrainFlowDriver(9999), "cannot start board 9999"),
        (lambda: BrainFlowDriver(0), "cannot start board 0"),
        (lambda: BrainFlowDriver(68), "has no EEG"),
        (lambda: BrainFlowDriver(-1, params={"colour": "red"}), "no parameter colour"),
    ],
)
def test_a_bad_brainflow_setting_is_explained(brainflow, driver, advice):
    with listening(driver()) as heard:
        assert advice in heard.wait_for_problem("eeg")


def test_a_missing_brainflow_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "brainflow", None)

    with pytest.raises(BridgeError, match="build it from source"):
        BrainFlowDriver(-1).connect(threading.Event())
