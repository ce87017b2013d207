"""A Shimmer3 or Shimmer3R GSR+. No I/O."""

import itertools
import struct

import numpy as np

from firmware_bridge.emulation.device import EmulatedDevice
from firmware_bridge.emulation.faults import SHIMMER
from firmware_bridge.emulation.playback import Inputs, Playback, or_lost
from firmware_bridge.emulation.tape import ABSENT, Tape
from firmware_bridge.sources.shimmer import protocol, units
from firmware_bridge.sources.shimmer.amplifier import GsrAmplifier
from firmware_bridge.sources.shimmer.protocol import (
    LOG_AND_STREAM,
    SHIMMER3,
    SHIMMER3R,
    Command,
    Model,
)

MODELS = {
    "0.4": Model(SHIMMER3, LOG_AND_STREAM, (0, 4, 0)),
    "0.11": Model(SHIMMER3, LOG_AND_STREAM, (0, 11, 0)),
    "0.16": Model(SHIMMER3, LOG_AND_STREAM, (0, 16, 0)),
    "1.0": Model(SHIMMER3, LOG_AND_STREAM, (1, 0, 20)),
    "3r": Model(SHIMMER3R, LOG_AND_STREAM, (1, 0, 24)),
}

_PULSE_LEVEL_MV = 1300.0
_PULSE_SPAN_MV = 600.0
_PULSE_SURVEY_S = 600.0
_WITHOUT = {"ppg": "pulse is flat", "eda": "electrodes read as off"}

_SETTING_SIZES: dict[int, int] = {
    Command.SET_DIVIDER: 2,
    Command.SET_SENSORS: 3,
    Command.SET_GSR_RANGE: 1,
    Command.SET_POWER: 1,
}
"""Stored on the device, and refused by firmware 1.x while it is sensing."""
_ARGUMENT_SIZES = {**_SETTING_SIZES, Command.SET_CRC: 1, Command.SET_PUSH_ACK: 1}
_SENSOR_CHANNELS = {
    0x0080: (0x00, 0x01, 0x02),  # The low-noise accelerometer.
    protocol.BATTERY_SENSOR: (protocol.BATTERY_CHANNEL,),
    protocol.PPG_SENSOR: (protocol.PPG_CHANNEL,),
    protocol.GSR_SENSOR: (protocol.GSR_CHANNEL,),
}
_SENSOR_OF_FAULT = {"no-pulse": protocol.PPG_SENSOR, "no-skin": protocol.GSR_SENSOR}
_MIN_DIVIDER = 16
_DETACHED = [ABSENT, ABSENT]


class ShimmerEmulator(EmulatedDevice):
    """Starts out set up for GSR and PPG at 128 Hz, so that a client that sets nothing gets both."""

    def __init__(self, playback: Playback, *, seed: int = 0) -> None:
        super().__init__(SHIMMER, seed)
        self._playback = playback
        self._pulse_gain, self._pulse_shift_mv = self._fit_pulse()
        for signal, effect in _WITHOUT.items():
            if signal in playback.tracks:
                playback.note_rate(signal, 128, ", or to the rate that the client sets")
            else:
                playback.notes.append(f"There is no {signal.upper()}, so the Shimmer3's {effect}.")
        self._settings: dict[int, int] = {
            Command.SET_DIVIDER: 256,
            Command.SET_SENSORS: protocol.GSR_SENSOR | protocol.PPG_SENSOR,
            Command.SET_GSR_RANGE: protocol.AUTO_RANGE,
            Command.SET_POWER: 1,
            Command.SET_CRC: 0,
            Command.SET_PUSH_ACK: 1,
        }
        self._inputs: Inputs = iter(())
        self._amplifier = GsrAmplifier(protocol.AUTO_RANGE, 0)
        self._boot_ticks = self._random.randrange(2**24)
        self._ticks = 0
        self._push_due_s = 0.0
        self._is_converter_taken = False

    def hang_up(self) -> None:
        super().hang_up()
        self._stop_stream()
        self._settings |= {Command.SET_CRC: 0, Command.SET_PUSH_ACK: 1}

    @property
    def _model(self) -> Model:
        return MODELS[self._faults["firmware"].choice if "firmware" in self._faults else "0.16"]

    @property
    def _period_ticks(self) -> int:
        divider = self._settings[Command.SET_DIVIDER]
        return divider - divider % self._model.divider_step

    @property
    def _rate_hz(self) -> float:
        return protocol.TICKS_PER_S / self._period_ticks

    @property
    def _battery_count(self) -> int:
        return 2400 if "low-battery" in self._faults else 2800

    @property
    def _channels(self) -> list[int]:
        sensors = self._settings[Command.SET_SENSORS]
        sensors &= ~sum(bit for kind, bit in _SENSOR_OF_FAULT.items() if kind in self._faults)
        channels = [id_ for bit, ids in _SENSOR_CHANNELS.items() if sensors & bit for id_ in ids]
        if self._model.hardware == SHIMMER3R:
            channels.sort(key=lambda id_: id_ == protocol.BATTERY_CHANNEL)
        return channels

    def _knows(self, opcode: int) -> bool:
        if opcode == Command.SET_PUSH_ACK:
            return self._model.has_push_ack_setting
        if opcode in (Command.GET_BATTERY, Command.SET_CRC):
            return self._model.version >= (0, 11, 0)
        return opcode in Command.__members__.values()

    def inputs(self, now_s: float, rate_hz: float) -> Inputs:
        """PPG in mV and skin conductance in µS."""
        for first, n_rows in self._playback.spans(now_s, rate_hz):
            rows = np.full((n_rows, 2), ABSENT)
            for column, signal in enumerate(("ppg", "eda")):
                if signal in self._playback.tapes:
                    rows[:, column] = self._playback.tapes[signal].read(first, n_rows, rate_hz)[
                        :, 0
                    ]
            rows[:, 0] = rows[:, 0] * self._pulse_gain + self._pulse_shift_mv
            yield from or_lost(rows, np.isnan(rows).any(axis=1) | ~np.isfinite(rows).any(axis=1))

    def _fit_pulse(self) -> tuple[float, float]:
        """The gain and shift that put another device's pulse where a Shimmer's would be."""
        track = self._playback.tracks.get("ppg")
        if track is None or track.stream.rails == units.PPG_RAILS_MV:
            return 1.0, 0.0
        opening = Tape(track, loop=False).read(
            round(track.start_s * track.stream.rate_hz),
            round(_PULSE_SURVEY_S * track.stream.rate_hz),
            track.stream.rate_hz,
        )[:, 0]
        opening = opening[np.isfinite(opening)]
        # Percentiles, so that a knock on the sensor does not flatten every beat.
        low, level, high = np.percentile(opening, [2, 50, 98]) if len(opening) else (0, 0, 0)
        gain = float(_PULSE_SPAN_MV / (high - low)) if high > low else 1.0
        self._playback.notes.append(
            f"The pulse is not a Shimmer's: rescaled by {gain:.3g} and centred on "
            f"{_PULSE_LEVEL_MV:g} mV."
        )
        return gain, _PULSE_LEVEL_MV - gain * float(level)

    def _command_size(self, pending: bytes) -> int:
        return 1 + _ARGUMENT_SIZES.get(pending[0], 0) if self._knows(pending[0]) else 1

    def _refuses(self, opcode: int) -> bool:
        is_busy = "sd-logging" in self._faults or (self.is_streaming and self._model.version[0] > 0)
        return "sd-sync" in self._faults or (is_busy and opcode in _SETTING_SIZES)

    def _obey(self, command: bytes, now_s: float) -> bytes:
        opcode = command[0]
        if not self._knows(opcode):
            return b""
        if self._refuses(opcode):
            return self._sealed(protocol.NACK)
        if opcode in self._settings:
            value = int.from_bytes(command[1:], "little")
            self._settings[opcode] = max(value, _MIN_DIVIDER * (opcode == Command.SET_DIVIDER))
        elif opcode == Command.GET_BATTERY:
            # A Shimmer3 measures it with the sensors' converter, in the middle of their work.
            self._is_converter_taken = self.is_streaming and self._model.hardware == SHIMMER3
        elif opcode == Command.STOP:
            self._stop_stream()
            if "lost-stop-ack" in self._faults:
                return b""
        restarts = self.is_streaming and opcode in _SETTING_SIZES
        if restarts or (opcode == Command.START and not self.is_streaming):
            self._stream(self.inputs(now_s, self._rate_hz), now_s)
        return self._sealed(protocol.ACK + self._answer(opcode))

    def _answer(self, opcode: int) -> bytes:
        model, settings = self._model, self._settings
        divider = settings[Command.SET_DIVIDER].to_bytes(2, "little")
        power, gsr_range = settings[Command.SET_POWER], settings[Command.SET_GSR_RANGE]
        config = bytes([0, 0, 0, (gsr_range & 7) << 1 | power & 1]).ljust(model.config_size, b"\0")
        channels = bytes([len(self._channels), 1, *self._channels])
        version = struct.pack("<HHBB", model.firmware, *model.version)
        battery = struct.pack("<HB", self._battery_count, 0xC0)
        answers: dict[int, bytes] = {
            Command.INQUIRE: protocol.INQUIRY_REPLY + divider + config + channels,
            Command.GET_DIVIDER: b"\x04" + divider,
            Command.GET_GSR_RANGE: bytes([0x22, gsr_range]),
            Command.GET_POWER: bytes([0x5F, power]),
            Command.GET_FIRMWARE: protocol.FIRMWARE_REPLY + version,
            Command.GET_HARDWARE: protocol.HARDWARE_REPLY + bytes([model.hardware]),
            Command.GET_STATUS: self._status(),
            Command.GET_BATTERY: protocol.BATTERY_REPLY + battery,
        }
        return answers.get(opcode, b"")

    def _status(self) -> bytes:
        clock_set_and_card_in, sensing, logging, streaming = 0x24, 0x02, 0x08, 0x10
        bits = clock_set_and_card_in | self.is_streaming * (sensing | streaming)
        bits |= ("sd-logging" in self._faults) * (sensing | logging)
        return protocol.STATUS_REPLY + bits.to_bytes(self._model.status_size, "little")

    def _sealed(self, message: bytes) -> bytes:
        crc_size = self._settings[Command.SET_CRC]
        if crc_size and not self._model.has_sound_crc:
            return message + protocol.crc(message[1:])
        return message + protocol.crc(message)[:crc_size]

    def _unasked(self, now_s: float) -> bytes:
        if "status-push" not in self._faults or now_s < self._push_due_s:
            return b""
        self._push_due_s = now_s + self._faults["status-push"].amount
        prefix = protocol.ACK if self._settings[Command.SET_PUSH_ACK] else b""
        return self._sealed(prefix + self._status())

    def _on_fault(self, kind: str, now_s: float) -> bytes:
        if kind == "leftovers" and not self.is_streaming:
            self._settings |= {
                Command.SET_DIVIDER: 640,
                Command.SET_SENSORS: 0x2080,
                Command.SET_GSR_RANGE: 0,
                Command.SET_POWER: 0,
                Command.SET_CRC: 2 * self._model.has_sound_crc,
            }
        elif kind == "streaming" and not self.is_streaming:
            self._stream(itertools.repeat(_DETACHED), now_s)
        return b""

    def _stream(self, inputs: Inputs, now_s: float) -> None:
        self._inputs = inputs
        self._amplifier = GsrAmplifier(self._settings[Command.SET_GSR_RANGE], self._rate_hz)
        self._ticks = self._boot_ticks + round(now_s * protocol.TICKS_PER_S)
        if "timestamp-wrap" in self._faults:
            self._ticks = -round(self._faults["timestamp-wrap"].amount * protocol.TICKS_PER_S)
        self._start_stream(now_s, self._rate_hz)

    def _next_packet(self) -> bytes:
        self._ticks += self._period_ticks
        row = next(self._inputs)
        if row is None:
            return b""
        ppg_mv, eda_us = _DETACHED if "electrodes-off" in self._faults else row
        if not self._settings[Command.SET_POWER]:
            ppg_mv = 0.0
        elif ppg_mv == ABSENT:
            ppg_mv = _PULSE_LEVEL_MV
        counts = {
            protocol.PPG_CHANNEL: round(min(max(ppg_mv / units.MV_PER_COUNT, 0), units.MAX_COUNT)),
            protocol.GSR_CHANNEL: self._amplifier.sample(eda_us),
            protocol.BATTERY_CHANNEL: self._battery_count,
        }
        if self._is_converter_taken:
            counts[protocol.PPG_CHANNEL], self._is_converter_taken = self._battery_count, False
        timestamp = (self._ticks % 2**24).to_bytes(3, "little")[: self._model.timestamp_size]
        body = b"".join(counts.get(id_, 2048).to_bytes(2, "little") for id_ in self._channels)
        packet = self._sealed(b"\0" + timestamp + body)
        if self._settings[Command.SET_CRC] and self._strikes("bad-crc"):
            return packet[:-1] + bytes([packet[-1] ^ 0xFF])
        return packet
