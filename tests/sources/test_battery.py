"""The Shimmer's battery, asked for between packets."""

import pytest

from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.sources.shimmer import protocol
from tests.sources.kit import listening, ramp_rig, shimmer_at
from tests.sources.test_decoders import shimmer_decoder, shimmer_packet


@pytest.mark.parametrize("firmware", ["0.11", "0.16", "3r"])
def test_a_battery_that_runs_low_is_reported_and_asking_costs_no_sample(tmp_path, firmware):
    with (
        ramp_rig(tmp_path, f"shimmer3:firmware={firmware}") as rig,
        listening(shimmer_at(tmp_path, battery_every_s=0.1)) as heard,
    ):
        heard.wait_for_rows(80, "ppg")
        rig.inject(parse_fault("shimmer3:low-battery"))
        assert "battery is low (3.50 V)" in heard.wait_for_problem("shimmer")

    streaming = [state for state in heard.states("shimmer") if state.link == "streaming"]
    assert [state.battery_v for state in streaming] == [4.078, 3.495]
    assert not heard.gaps("ppg")
    heard.assert_whole("ppg")


@pytest.mark.parametrize(
    ("crc", "payload", "damage", "readings_v"),
    [
        (False, "F0 0A C0", 0, [4.078]),
        (True, "00 0B 00", 0, [4.101]),
        (True, "F0 0A C0", 1, []),
        (False, "F0 4A C0", 0, []),
    ],
)
def test_only_a_sound_reading_is_taken_from_the_stream(crc, payload, damage, readings_v):
    answer = bytes.fromhex(f"FF 8A 94 {payload}")
    answer = bytearray(answer + protocol.crc(answer) * crc)
    answer[3] ^= damage
    packets = [shimmer_packet(n, crc) for n in range(12)]
    data = b"".join([*packets[:6], answer, *packets[6:]])

    for size in (1, 7, len(data)):
        decoder = shimmer_decoder(crc)
        parts = [decoder.feed(data[at : at + size]) for at in range(0, len(data), size)]
        assert [rows.battery_v for rows in parts if rows.battery_v] == readings_v
        assert [step for rows in parts for step in rows.steps] == [1] * (11 + crc)
