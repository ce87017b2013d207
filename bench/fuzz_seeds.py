"""Inputs for the fuzzer to start from: what the emulators send, and a request for each verb."""

import itertools
import json

from bench import fuzz_targets as targets
from firmware_bridge.emulation.faults import Fault
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.emulation.playback import Playback
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton import protocol as cyton
from firmware_bridge.sources.cyton.emulator import CytonEmulator
from firmware_bridge.sources.shimmer.emulator import MODELS, ShimmerEmulator
from firmware_bridge.sources.shimmer.protocol import Command

_CUTS = bytes([0x02, 0x5A, 0x23, 0xF4, 0x7D, 0x3E, 0xA1, 0x92])
_DAMAGE = ("lost-bytes", "extra-bytes", "lost-packets")
_SENSORS_OF_LAYOUT = {0: 0x0104, 2: 0x2184}
_FIELDS = {
    "turn_end": {"text": "I missed the bus \U0001f68c"},
    "session_start": {"pseudonym": "p-01", "condition": "mirror"},
    "condition": {"condition": "neutral"},
    "topic": {"topic": None},
    "mark": {"label": "door"},
    "rating": {"arousal": 2, "valence": 4.5, "since_s": 3e1, "until_s": 5},
    "override": {"state": "HALV"},
}


def _playback():
    return Playback(simulate(lambda _: REST))


def _input(settings, stream):
    return bytes(settings).ljust(targets.SETTINGS_SIZE, b"\0") + _CUTS + stream


def _sent(device, faults, commands, seconds):
    """The first exchange takes on the faults, and the second starts the stream."""
    for kind, value in faults:
        device.inject(Fault(device.name, kind, value), 0.0)
    device.exchange(b"", 0.0)
    device.exchange(commands, 0.0)
    return b"".join(device.exchange(b"", seconds * step / 4) for step in range(1, 5))


def _cyton():
    faults = [[], [("footer", "c3")], *([(kind, 0.2)] for kind in _DAMAGE)]
    for daisy, fault in itertools.product((False, True), faults):
        board = CytonEmulator(_playback(), OPENBCI_ORDER[: 16 if daisy else 8], daisy=daisy)
        yield _input([daisy, 6], _sent(board, fault, cyton.START, 0.05))
    yield _input([1, 6], _sent(CytonEmulator(_playback(), daisy=True), [], cyton.RESET, 1.0))


def _shimmer():
    faults = [[], [("status-push", 0.0), ("timestamp-wrap", 0.05)], [(k, 0.1) for k in _DAMAGE]]
    choices = itertools.product(enumerate(MODELS), _SENSORS_OF_LAYOUT.items(), range(3), faults)
    for (model, firmware), (layout, sensors), crc, fault in choices:
        if crc and not MODELS[firmware].has_sound_crc:
            continue
        commands = bytes([Command.SET_SENSORS, *sensors.to_bytes(3, "little")])
        commands += bytes([Command.SET_CRC, 2] if crc else []) + bytes([Command.START])
        device = ShimmerEmulator(_playback())
        sent = _sent(device, [("firmware", firmware), *fault], commands, 0.08)
        sent += device.exchange(b"", 0.12)
        yield _input([model, 0, layout, crc], sent)


def _shimmer_replies():
    questions = [command for command in Command if command.name.startswith(("GET", "INQUIRE"))]
    for model, firmware in enumerate(MODELS):
        device = ShimmerEmulator(_playback())
        _sent(device, [("firmware", firmware), ("status-push", 0.0)], b"", 0.0)
        replies = device.exchange(bytes([*questions, Command.START]), 0.0)
        yield _input([model], replies + device.exchange(b"", 0.05))


def _requests():
    for n, verb in enumerate(targets.VERBS):
        request = bytes([n]) + json.dumps({"id": n % 2 or "a1", **_FIELDS.get(verb, {})}).encode()
        yield request
        yield targets.REQUEST_SEPARATOR.join([request, request, *[bytes([n])] * 11])


SEEDS = {
    "cyton": _cyton,
    "shimmer": _shimmer,
    "shimmer-replies": _shimmer_replies,
    "requests": _requests,
}
