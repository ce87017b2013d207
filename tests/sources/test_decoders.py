import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.errors import BridgeError
from firmware_bridge.sources.cyton.protocol import CytonDecoder, gain_command
from firmware_bridge.sources.shimmer import protocol
from firmware_bridge.sources.shimmer.emulator import MODELS
from firmware_bridge.sources.shimmer.packets import ShimmerDecoder
from firmware_bridge.sources.shimmer.protocol import Inquiry, Model, Reply, ReplyDecoder
from tests.sources.kit import MV_PER_COUNT, UV_PER_COUNT, decode

EXAMPLE = "A0 {:02X} 000001 FFFFFF 7FFFFF 800000 001179 FFEE87 A0C0A0 000000 0140 0D20 1F40 {:02X}"


def example_packets(counters, footer=0xC0):
    return b"".join(bytes.fromhex(EXAMPLE.format(counter, footer)) for counter in counters)


def cyton_packet(n):
    return bytes([0xA0, n % 256]) + (1000 * (n + 1)).to_bytes(3) * 8 + bytes(6) + b"\xc0"


def shimmer_packet(n, crc=False):
    body = b"\0" + (256 * n).to_bytes(3, "little") + n.to_bytes(2, "little") + b"\x00\x48"
    return body + (protocol.crc(body) if crc else b"")


def shimmer_decoder(crc=False, model="0.16", channels=(0x12, 0x1C)):
    return ShimmerDecoder(MODELS[model], Inquiry(256, True, 4, channels), crc=crc)


def test_cyton_counts_become_microvolts():
    _, values = decode(CytonDecoder(range(8), daisy=False), example_packets([42, 43]))

    expected = [
        0.022352,
        -0.022352,
        187500,
        -187500.022352,
        99.979353,
        -99.979353,
        -139522.807541,
        0,
    ]
    assert values[0] == pytest.approx(expected, abs=1e-6)


def test_cyton_gain_is_sent_and_applied():
    _, values = decode(CytonDecoder([4], daisy=False, gain=1), example_packets([42, 43]))

    assert values[0, 0] == pytest.approx(2399.504471)
    assert (gain_command(4, 1), gain_command(8, 24)) == (b"x5000110X", b"xQ060110X")


@pytest.mark.parametrize(
    ("footer", "n_rows"), [(0xBF, 0), *((f, 3) for f in range(0xC0, 0xC7)), (0xC7, 0)]
)
def test_only_the_known_footers_end_a_packet(footer, n_rows):
    assert len(CytonDecoder([0], daisy=False).feed(example_packets([1, 2, 3], footer))) == n_rows


def test_daisy_halves_are_joined_and_the_first_pair_dropped():
    steps, values = decode(CytonDecoder([0, 8], daisy=True), b"".join(map(cyton_packet, range(6))))

    assert steps == [1, 1]
    assert values.ravel() == pytest.approx([89.406978, 67.055233, 134.110467, 111.758722])


@pytest.mark.parametrize(("lost", "steps"), [({4}, [1, 2, 1]), ({5}, [1, 2, 1]), ({5, 6}, [1, 3])])
def test_a_daisy_row_needs_both_of_its_halves(lost, steps):
    data = b"".join(cyton_packet(n) for n in range(10) if n not in lost)

    assert decode(CytonDecoder([0, 8], daisy=True), data)[0] == steps


def test_shimmer_words_become_millivolts_and_microsiemens():
    words = [
        "0008 D007",
        "FF0F 0048",
        "0000 0088",
        "CA06 E8C3",
        "CA06 AAC2",
        "CA06 ACC2",
        "0000 0000",
    ]
    ticks = [(256 * (n - 4) % 2**24).to_bytes(3, "little").hex() for n in range(7)]
    data = bytes.fromhex("".join(f"00{t}{word}" for t, word in zip(ticks, words, strict=True)))

    steps, values = decode(shimmer_decoder(), data)

    assert steps == [1] * 6  # Across the wrap; the seventh waits for an eighth to vouch for it.
    assert values[:4, 0] == pytest.approx([1500.3663, 3000, 0, 1273.2601])
    assert values[:, 1] == pytest.approx([48.019973, 6.971194, 2.000733, 0.140970, 0, 0], abs=1e-6)
    assert values[:, 2].tolist() == [0, 1, 2, 3, 3, 3]


def test_crc_is_the_firmwares():
    assert protocol.crc(b"\xff").hex() == "f465"
    assert protocol.crc(bytes.fromhex("00 000100 0008 D007")).hex() == "c7b7"


@pytest.mark.parametrize(("model", "filler"), [("0.16", 5), ("3r", 6)])
def test_other_channels_are_skipped_by_their_width_on_that_hardware(model, filler):
    data = b"".join(p[:4] + b"\x55" * filler + p[4:] for p in map(shimmer_packet, range(5)))

    _, values = decode(shimmer_decoder(model=model, channels=(0x1B, 0x1A, 0x12, 0x1C)), data)

    assert values[:, 0] == pytest.approx(np.arange(4) * MV_PER_COUNT)


def test_an_unknown_channel_is_refused():
    with pytest.raises(BridgeError, match="unknown channel, 0x77"):
        shimmer_decoder(channels=(0x77, 0x12, 0x1C))


@pytest.mark.parametrize("crc", [False, True])
@pytest.mark.parametrize("push", [b"\xff\x8a\x71\x00", b"\x8a\x71\xff"])
def test_a_status_push_costs_no_sample(crc, push):
    push += protocol.crc(push) if crc else b""
    data = push.join(shimmer_packet(n, crc) for n in range(9))

    assert decode(shimmer_decoder(crc), data)[0] == [1] * (8 + crc)


def test_timestamps_may_jitter_by_a_few_ticks():
    data = b"".join(b"\0" + bytes([n % 3]) + shimmer_packet(n)[2:] for n in range(9))

    assert decode(shimmer_decoder(), data)[0] == [1] * 8


def test_shimmer_replies_are_read_around_a_push():
    data = bytes.fromhex("FF2F030000001000 FF8A71FE FF020001000000090201121C FF8A94F00AC0")

    replies = ReplyDecoder(MODELS["0.16"]).feed(data)

    _, firmware, push, _, inquiry, _, battery = replies
    assert str(Model.from_reply(3, firmware.payload)) == "LogAndStream 0.16.0"
    assert push == Reply(protocol.STATUS_REPLY, b"\xfe")
    assert Inquiry.from_reply(MODELS["0.16"], inquiry.payload) == Inquiry(
        256, True, 4, (0x12, 0x1C)
    )
    assert battery == Reply(protocol.BATTERY_REPLY, b"\xf0\x0a\xc0")
    decoder = ReplyDecoder(MODELS["0.16"])
    singly = [reply for byte in data for reply in decoder.feed(bytes([byte]))]
    assert [reply for reply in singly if reply.payload] == [firmware, push, inquiry, battery]


STREAMS = {
    "cyton": (lambda: CytonDecoder([0, 7], daisy=False), cyton_packet, 1000 * UV_PER_COUNT),
    "daisy": (lambda: CytonDecoder([0, 15], daisy=True), cyton_packet, 2000 * UV_PER_COUNT),
    "shimmer": (shimmer_decoder, shimmer_packet, MV_PER_COUNT),
    "shimmer-crc": (lambda: shimmer_decoder(True), lambda n: shimmer_packet(n, True), MV_PER_COUNT),
}
each_stream = pytest.mark.parametrize(("decoder", "packet", "rise"), STREAMS.values(), ids=STREAMS)


@each_stream
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=40)), max_size=6
    ),
    cuts=st.lists(st.floats(0, 1)),
)
def test_damaged_input_decodes_the_same_however_it_is_cut(decoder, packet, rise, edits, cuts):
    data = bytearray(b"".join(map(packet, range(24))))
    for place, n_removed, inserted in edits:
        at = int(place * len(data))
        data[at : at + n_removed] = inserted
    data = bytes(data)

    steps, values = decode(decoder(), data)

    for places in (range(len(data)), [int(cut * len(data)) for cut in cuts]):
        cut_steps, cut_values = decode(decoder(), data, places)
        assert cut_steps == steps
        assert np.array_equal(cut_values, values)
    assert np.isfinite(values).all()
    assert all(step >= 1 for step in steps)


@each_stream
@given(junk=st.binary(max_size=200), lost=st.sets(st.integers(20, 280), max_size=20))
def test_after_any_junk_every_row_is_true_and_every_loss_counted(decoder, packet, rise, junk, lost):
    packets = [packet(n) for n in range(300) if n not in lost]

    steps, values = decode(decoder(), b"".join([*packets[:10], junk, *packets[10:]]))

    assert np.diff(values[:, 0]) / rise == pytest.approx(steps[1:])
    assert sum(steps) - len(steps) <= len(lost) + 2 + sum(n + 16 in lost for n in lost)
    assert values[-1, 0] >= decode(decoder(), b"".join(map(packet, range(298))))[1][-1, 0]


@each_stream
def test_a_byte_missing_anywhere_in_a_packet_yields_no_false_value(decoder, packet, rise):
    data = b"".join(map(packet, range(1, 21)))
    true_rows = decode(decoder(), data)[1].tolist()
    size = len(packet(0))

    for at in range(10 * size, 11 * size):
        rows = decode(decoder(), data[:at] + data[at + 1 :])[1].tolist()
        assert all(row in true_rows for row in rows)
        assert len(rows) >= len(true_rows) - 2


def test_any_flipped_bit_is_caught_by_the_crc():
    packets = [shimmer_packet(n, True) for n in range(9)]

    for bit in range(80):
        flipped = (int.from_bytes(packets[4]) ^ 1 << bit).to_bytes(10)
        data = b"".join([*packets[:4], flipped, *packets[5:]])
        assert decode(shimmer_decoder(True), data)[0] == [1, 1, 1, 1, 2, 1, 1, 1]
