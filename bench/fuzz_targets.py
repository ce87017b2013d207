"""What must hold for any bytes at all. Each check takes one input and raises if it does not.

An input's first bytes choose the settings, and how the rest is cut into reads.
"""

import copy
import functools
import itertools
import json

import numpy as np

from edge.daemon.requests import Gate
from edge.wire import messages, requests
from firmware_bridge.errors import BridgeError
from firmware_bridge.sources.cyton import protocol as cyton
from firmware_bridge.sources.shimmer import protocol as shimmer
from firmware_bridge.sources.shimmer import units
from firmware_bridge.sources.shimmer.emulator import MODELS
from firmware_bridge.sources.shimmer.packets import ShimmerDecoder
from firmware_bridge.stream import Block, Stream
from firmware_bridge.timeline import Timeline

SETTINGS_SIZE = 4
HEAD_SIZE = SETTINGS_SIZE + 8
SHIMMER_MODELS = tuple(MODELS.values())
DIVIDERS = (256, 32, 64, 251, 640, 8192)
LAYOUTS = (
    (0x12, 0x1C),
    (0x1C, 0x12),
    (0x00, 0x01, 0x02, 0x03, 0x12, 0x1C),
    (0x1D, 0x12, 0x1B, 0x1A, 0x1C, 0x20),
)
VERBS = (*requests.VERBS, "", "turn_ned", "é" * 100)
REQUEST_SEPARATOR = b"\x1e"

_MOST_KEPT_BYTES = 300
"""The longest thing to wait for is an inquiry's reply with 255 channels."""
_PAUSES_S = (0.0, 0.001, 0.1, 0.1, 0.3, 0.6, 1.024, 3.0)


def _split(data):
    """The settings, the whole stream, and the stream as reads, each with the pause before it."""
    head, stream = data[:HEAD_SIZE].ljust(HEAD_SIZE, b"\0"), data[HEAD_SIZE:]
    cuts, reads, at = itertools.cycle(head[SETTINGS_SIZE:]), [], 0
    while at < len(stream):
        cut = next(cuts)
        size = 1 + (cut >> 3) ** 2 // 4
        reads.append((_PAUSES_S[cut & 7], stream[at : at + size]))
        at += size
    return head[:SETTINGS_SIZE], stream, reads


def _feed(decoder, chunk):
    decoded = decoder.feed(chunk)
    assert len(decoder._tail) <= _MOST_KEPT_BYTES, "undecided bytes pile up"
    return decoded


def _check_rows(new_decoder, stream, reads, row_size, rails, rate_hz, wrap_s):
    whole = _feed(new_decoder(), stream)
    low, high = np.transpose(rails)
    assert len(whole) == len(whole.values) <= len(stream) // row_size, "more rows than bytes"
    assert ((low <= whole.values) & (whole.values <= high)).all(), "a value is beyond the rails"
    assert (whole.steps >= 1).all(), "the counter stands still or runs back"

    decoder = new_decoder()
    parts = [(pause_s, _feed(decoder, chunk)) for pause_s, chunk in reads]
    steps = [step for _, rows in parts for step in rows.steps.tolist()]
    values = [row for _, rows in parts for row in rows.values.tolist()]
    assert steps == whole.steps.tolist(), "the steps depend on how the bytes were cut"
    assert values == whole.values.tolist(), "the values depend on how the bytes were cut"

    timeline = Timeline([Stream("eeg", rate_hz, ("any",) * len(rails))], wrap_s)
    events, now_s = [], 1000.0
    for pause_s, rows in parts:
        now_s += pause_s
        events += timeline.feed(rows, now_s)
        if pause_s == _PAUSES_S[-1]:
            timeline.restart(wrap_s)
    _check_placing([*events, *timeline.flush(now_s)], values)


def _check_placing(events, values):
    blocks = [event for event in events if isinstance(event, Block)]
    assert [row for b in blocks for row in b.values.tolist()] == values, "the timeline lost a row"
    assert all(e.lost_samples > 0 for e in events if not isinstance(e, Block)), "an empty gap"
    for earlier, later in itertools.pairwise(blocks):
        assert later.start_s > earlier.end_s - 1 / earlier.stream.rate_hz, "time runs back"


def check_cyton(data):
    """Settings: Daisy or not, the gain, and every pin or a few."""
    (board, gain, pins, _), stream, reads = _split(data)
    halves, gain = 1 + board % 2, cyton.GAINS[gain % len(cyton.GAINS)]
    pins = range(0, 8 * halves, 1 + pins % 8)
    _check_rows(
        lambda: cyton.CytonDecoder(pins, daisy=halves == 2, gain=gain),
        stream,
        reads,
        halves * cyton.PACKET_SIZE,
        [cyton.rails_uv(gain)] * len(pins),
        cyton.PACKET_RATE_HZ / halves,
        cyton.WRAP_S,
    )
    assert cyton.firmware_of(stream)[0].isdigit()


@functools.cache
def _unused_decoder(model, divider, layout, has_crc):
    """Kept and copied, because its table of CRCs takes longer to build than an input to check."""
    inquiry = shimmer.Inquiry(divider, True, shimmer.AUTO_RANGE, layout)
    return ShimmerDecoder(model, inquiry, crc=has_crc)


def check_shimmer(data):
    """Settings: the firmware, the rate, the layout, and no CRC, a CRC, or one that is mended."""
    (model, divider, layout, crc), stream, _ = _split(data)
    model, crc = SHIMMER_MODELS[model % len(SHIMMER_MODELS)], crc % 3
    divider, layout = DIVIDERS[divider % len(DIVIDERS)], LAYOUTS[layout % len(LAYOUTS)]
    body_size = 1 + model.timestamp_size + sum(map(model.channel_size, layout))
    if crc == 2:  # Or hardly any mutated packet would get past its CRC.
        bodies = (stream[at : at + body_size] for at in range(0, len(stream), body_size + 2))
        stream = b"".join(body + shimmer.crc(body) for body in bodies)
    unused = _unused_decoder(model, divider, layout, crc > 0)
    _check_rows(
        lambda: copy.copy(unused),
        *_split(data[:HEAD_SIZE] + stream)[1:],
        body_size,
        [units.PPG_RAILS_MV, units.EDA_RAILS_US, (0, 3)],
        shimmer.TICKS_PER_S / divider,
        unused.wrap_s,
    )


def check_shimmer_replies(data):
    """Settings: the firmware. An inquiry that the driver would accept must give a decoder."""
    (model, *_), stream, reads = _split(data)
    model = SHIMMER_MODELS[model % len(SHIMMER_MODELS)]
    whole, decoder = _feed(shimmer.ReplyDecoder(model), stream), shimmer.ReplyDecoder(model)
    parts = [reply for _, chunk in reads for reply in _feed(decoder, chunk)]
    # An ACK cannot wait to see whether a status follows it, so only the rest is promised.
    assert [r for r in whole if r.kind != shimmer.ACK] == [
        r for r in parts if r.kind != shimmer.ACK
    ], "the replies depend on how the bytes were cut"
    for reply in whole:
        if reply.kind == shimmer.FIRMWARE_REPLY:
            claimed = shimmer.Model.from_reply(model.hardware, reply.payload)
            assert str(claimed)
            assert claimed.timestamp_size == 3 or not claimed.has_sound_crc
        elif reply.kind == shimmer.INQUIRY_REPLY:
            _check_inquiry(model, reply.payload, stream)


def _check_inquiry(model, payload, stream):
    inquiry = shimmer.Inquiry.from_reply(model, payload)
    assert len(inquiry.channels) == payload[model.config_size + 2], "channels were miscounted"
    if inquiry.divider in DIVIDERS and (inquiry.has_pulse or inquiry.has_skin):
        try:
            decoder = ShimmerDecoder(model, inquiry, crc=False)
        except BridgeError:
            return
        assert np.isfinite(decoder.feed(stream).values).all()


def check_requests(data):
    """Requests to one gate, each a byte for its verb and then its payload."""
    gate, carried_out = Gate(), set()
    for request in filter(None, data.split(REQUEST_SEPARATOR)):
        verb = VERBS[request[0] % len(VERBS)]
        try:
            body = gate.admit(verb, request[1:], 0.0)
        except requests.BadRequest as error:
            reply = messages.reply(verb, error.id, str(error))
        else:
            reply = messages.reply(verb, body.id)
            assert type(body) is requests.VERBS[verb]
            assert body.id is None or (verb, body.id) not in carried_out, "an id acted twice"
            carried_out.add((verb, body.id))
            # A session file holds the request as JSON, and a replay must read the same from it.
            assert type(body).model_validate_json(body.model_dump_json()) == body
        assert len(reply.body["error"] or "") < 500, "a refusal echoes too much"
        json.dumps(reply.body, allow_nan=False, ensure_ascii=False).encode()


CHECKS = {
    "cyton": check_cyton,
    "shimmer": check_shimmer,
    "shimmer-replies": check_shimmer_replies,
    "requests": check_requests,
}
