"""The Shimmer's battery, which is sampled with the sensors and never asked for."""

import pytest
import serial

from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.sources.shimmer.protocol import Command
from tests.sources.kit import listening, ramp_rig, shimmer_at
from tests.sources.test_decoders import shimmer_decoder, shimmer_packet


@pytest.mark.parametrize("firmware", ["0.4", "0.11", "0.16", "3r"])
def test_a_battery_that_runs_low_is_reported_and_no_sample_is_disturbed(
    tmp_path, monkeypatch, firmware
):
    sent, write = [], serial.Serial.write
    monkeypatch.setattr(
        serial.Serial, "write", lambda port, data: sent.append(data) or write(port, data)
    )
    with (
        ramp_rig(tmp_path, f"shimmer3:firmware={firmware}") as rig,
        listening(shimmer_at(tmp_path, battery_every_s=0.1)) as heard,
    ):
        heard.wait_for_rows(80, "ppg")
        rig.inject(parse_fault("shimmer3:low-battery"))
        assert "battery is low (3.50 V)" in heard.wait_for_problem("shimmer")

    heard.assert_whole("ppg")
    assert not heard.gaps("ppg")
    streaming = [state for state in heard.states("shimmer") if state.link == "streaming"]
    assert [state.battery_v for state in streaming] == [4.078, 3.495]
    assert sent[-2:] == [bytes([Command.START]), bytes([Command.STOP])]


@pytest.mark.parametrize(
    ("counts", "battery_v"),
    [([2800] * 5, 4.078), ([0, 2816, 4095, 2816, 2816], 4.101), ([0] * 5, None)],
)
def test_only_a_sound_reading_is_taken_from_the_stream(counts, battery_v):
    data = b"".join(shimmer_packet(n) + its.to_bytes(2, "little") for n, its in enumerate(counts))

    assert shimmer_decoder(channels=(0x12, 0x1C, 0x03)).feed(data).battery_v == battery_v
