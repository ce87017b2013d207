"""A Shimmer3 or Shimmer3R GSR+ on a Bluetooth serial port."""

import threading
from dataclasses import replace

from firmware_bridge.errors import BridgeError
from firmware_bridge.port import Port
from firmware_bridge.reader import Connection
from firmware_bridge.sources.shimmer import protocol, units
from firmware_bridge.sources.shimmer.packets import ShimmerDecoder
from firmware_bridge.sources.shimmer.protocol import Command, Inquiry, Model
from firmware_bridge.stream import Device, Stream
from firmware_bridge.timeline import Rows

_REPLY_TIMEOUT_S = 1.0
_GREETINGS = 5
"""Bluetooth connects only once the port is open, which takes seconds."""
_SENSORS = protocol.GSR_SENSOR | protocol.PPG_SENSOR | protocol.BATTERY_SENSOR
_MEND = "Check that it is a GSR+ unit, and switch it off and on."
_ALONE = {
    "eda": "The Shimmer will not switch on its PPG channel, so it gives only skin conductance.",
    "ppg": "The Shimmer will not switch on its GSR channel, so it gives only the pulse.",
}


class ShimmerDriver:
    """It asks nothing while the device streams.

    The battery is a channel of the stream instead. To answer a question about it, a Shimmer3
    takes the converter away from the sensors.
    """

    device: Device = "shimmer"
    silence_problem = "The Shimmer sends no samples. Check its switch, its battery and its range."

    def __init__(self, port: str, *, rate_hz: float = 128.0, battery_every_s: float = 60.0) -> None:
        """The rate used is the nearest that the device has."""
        self._pattern, self._rate_hz = port, rate_hz
        self._port: Port | None = None
        self._decoder: ShimmerDecoder | None = None
        self._rows_per_battery = battery_every_s * rate_hz
        self._rows_until_battery = 0.0

    def connect(self, cancel: threading.Event) -> Connection:
        self._port = Port(self._pattern, cancel)
        handshake = _Handshake(self._port)
        model = handshake.identify()
        step = model.divider_step
        inquiry = handshake.configure(step * round(protocol.TICKS_PER_S / self._rate_hz / step))
        self._decoder = ShimmerDecoder(model, inquiry, crc=model.has_sound_crc)
        handshake.start()
        self._rows_until_battery = 0.0
        rate_hz, streams = protocol.TICKS_PER_S / inquiry.divider, []
        if inquiry.has_pulse:
            streams.append(Stream("ppg", rate_hz, ("ppg",), units.PPG_RAILS_MV))
        if inquiry.has_skin:
            streams.append(Stream("eda", rate_hz, ("eda", "range"), units.EDA_RAILS_US))
        return Connection(
            tuple(streams),
            self._decoder.wrap_s,
            str(model),
            low_battery_v=units.LOW_BATTERY_V,
            lack=f"{_ALONE[streams[0].signal]} {_MEND}" if len(streams) == 1 else None,
        )

    def read(self) -> Rows:
        assert self._port
        assert self._decoder
        rows = self._decoder.feed(self._port.read())
        self._rows_until_battery -= len(rows)
        if rows.battery_v is None or self._rows_until_battery > 0:
            return replace(rows, battery_v=None)  # Each new reading is a message and a record.
        self._rows_until_battery = self._rows_per_battery
        return rows

    def close(self) -> None:
        if self._port:
            self._port.close(bytes([Command.STOP]))
            self._port = self._decoder = None


class _Handshake:
    """Sets everything that matters, since the device keeps whatever another program left."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._model = Model(protocol.SHIMMER3, protocol.LOG_AND_STREAM, (0, 0, 0))
        self._replies = protocol.ReplyDecoder(self._model)

    def identify(self) -> Model:
        hardware = self._greet()
        if hardware not in (protocol.SHIMMER3, protocol.SHIMMER3R):
            raise BridgeError(f"{self._port.path} is not a Shimmer3 or 3R. Correct shimmer.port.")
        self._settle()
        payload = self._require(Command.GET_FIRMWARE, reply=protocol.FIRMWARE_REPLY)
        self._model = Model.from_reply(hardware, payload)
        if self._model.firmware not in (protocol.LOG_AND_STREAM, protocol.BT_STREAM):
            raise BridgeError("The Shimmer's firmware cannot stream. Install LogAndStream on it.")
        self._settle()
        return self._model

    def configure(self, divider: int) -> Inquiry:
        if self._model.has_sound_crc:
            self._require(Command.SET_CRC, b"\x00")
        if self._model.has_push_ack_setting:
            self._require(Command.SET_PUSH_ACK, b"\x00")
        self._require(Command.SET_SENSORS, _SENSORS.to_bytes(3, "little"))
        self._require(Command.SET_POWER, b"\x01")
        self._require(Command.SET_GSR_RANGE, bytes([protocol.AUTO_RANGE]))
        self._require(Command.SET_DIVIDER, divider.to_bytes(2, "little"))
        payload = self._require(Command.INQUIRE, reply=protocol.INQUIRY_REPLY)
        inquiry = Inquiry.from_reply(self._model, payload)
        if inquiry.divider != divider or not (inquiry.has_pulse or inquiry.has_skin):
            raise BridgeError(f"The Shimmer did not take the settings for PPG and GSR. {_MEND}")
        return inquiry

    def start(self) -> None:
        # The CRC comes on last, so that no reply but an ACK has one to be mistaken for a reply.
        if self._model.has_sound_crc:
            self._require(Command.SET_CRC, b"\x02")
        self._port.write(bytes([Command.START]))  # Its ACK is left to the packet decoder.

    def _greet(self) -> int:
        for _ in range(_GREETINGS):
            self._port.write(bytes([Command.STOP]))  # Old firmware can lose this one's ACK.
            self._settle()
            if payload := self._ask(Command.GET_HARDWARE, reply=protocol.HARDWARE_REPLY):
                return payload[0]
        raise BridgeError(
            f"No Shimmer answers on {self._port.path}. Switch it on, bring it closer, "
            "and check that shimmer.port is bound to it."
        )

    def _settle(self) -> None:
        """Discards samples, repeated replies and the CRC that an earlier client left on."""
        self._port.drain()
        self._replies = protocol.ReplyDecoder(self._model)

    def _require(
        self, command: Command, argument: bytes = b"", reply: bytes = protocol.ACK
    ) -> bytes:
        payload = self._ask(command, argument, reply)
        if payload is None:
            raise BridgeError(
                "The Shimmer stopped answering while being set up. "
                "Bring it closer, or switch it off and on."
            )
        return payload

    def _ask(
        self, command: Command, argument: bytes = b"", reply: bytes = protocol.ACK
    ) -> bytes | None:
        self._port.write(bytes([command]) + argument)
        heard = b""
        for data in self._port.listen(_REPLY_TIMEOUT_S):
            heard += data
            if b"ADS Registers" in heard:  # A Cyton takes the hardware query for its own "?".
                raise BridgeError(
                    f"{self._port.path} is an OpenBCI board, not a Shimmer. Correct shimmer.port."
                )
            for answer in self._replies.feed(data):
                if answer.kind == reply:
                    return answer.payload
                if answer.kind == protocol.NACK:
                    raise BridgeError(_refusal(command))
        return None


def _refusal(command: Command) -> str:
    if command in (Command.GET_HARDWARE, Command.GET_FIRMWARE):
        return "The Shimmer refuses commands because SD sync is on. Turn that off in Consensys."
    return (
        "The Shimmer refuses settings while it logs to its SD card. "
        "Stop the logging with its button, or dock it."
    )
