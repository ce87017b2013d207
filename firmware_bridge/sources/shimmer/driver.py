"""A Shimmer3 or Shimmer3R GSR+ on a Bluetooth serial port."""

import math
import threading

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


class ShimmerDriver:
    device: Device = "shimmer"
    silence_problem = "The Shimmer sends no samples. Check its switch, its battery and its range."

    def __init__(self, port: str, *, rate_hz: float = 128.0, battery_every_s: float = 60.0) -> None:
        """The rate used is the nearest that the device has: 32768 Hz over a whole number."""
        self._pattern = port
        self._divider = round(protocol.TICKS_PER_S / rate_hz)
        rate_hz = protocol.TICKS_PER_S / self._divider
        self._streams = (
            Stream("ppg", rate_hz, ("ppg",), units.PPG_RAILS_MV),
            Stream("eda", rate_hz, ("eda", "range"), units.EDA_RAILS_US),
        )
        self._port: Port | None = None
        self._decoder: ShimmerDecoder | None = None
        self._rows_per_battery = battery_every_s * rate_hz
        self._rows_until_battery = math.inf

    def connect(self, cancel: threading.Event) -> Connection:
        self._port = Port(self._pattern, cancel)
        handshake = _Handshake(self._port)
        model = handshake.identify()
        inquiry = handshake.configure(self._divider)
        battery_v = handshake.battery_v()
        self._decoder = ShimmerDecoder(model, inquiry, crc=model.has_sound_crc)
        handshake.start()
        self._rows_until_battery = math.inf if battery_v is None else self._rows_per_battery
        return Connection(
            self._streams, self._decoder.wrap_s, str(model), battery_v, units.LOW_BATTERY_V
        )

    def read(self) -> Rows:
        assert self._port
        assert self._decoder
        if self._rows_until_battery <= 0:  # The answer comes between two packets.
            self._rows_until_battery = self._rows_per_battery
            self._port.write(bytes([Command.GET_BATTERY]))
        rows = self._decoder.feed(self._port.read())
        self._rows_until_battery -= len(rows)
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
        self._require(Command.SET_SENSORS, protocol.GSR_AND_PPG)
        self._require(Command.SET_POWER, b"\x01")
        self._require(Command.SET_GSR_RANGE, bytes([protocol.AUTO_RANGE]))
        self._require(Command.SET_DIVIDER, divider.to_bytes(2, "little"))
        payload = self._require(Command.INQUIRE, reply=protocol.INQUIRY_REPLY)
        inquiry = Inquiry.from_reply(self._model, payload)
        has_sensors = {protocol.PPG_CHANNEL, protocol.GSR_CHANNEL} <= set(inquiry.channels)
        if not has_sensors or inquiry != Inquiry(
            divider, True, protocol.AUTO_RANGE, inquiry.channels
        ):
            raise BridgeError(
                "The Shimmer did not take the settings for PPG and GSR. "
                "Check that it is a GSR+ unit, and switch it off and on."
            )
        return inquiry

    def battery_v(self) -> float | None:
        """Old firmware does not know the question."""
        payload = self._ask(Command.GET_BATTERY, reply=protocol.BATTERY_REPLY, timeout_s=0.4)
        return None if payload is None else units.battery_v(payload)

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
        self,
        command: Command,
        argument: bytes = b"",
        reply: bytes = protocol.ACK,
        timeout_s: float = _REPLY_TIMEOUT_S,
    ) -> bytes | None:
        self._port.write(bytes([command]) + argument)
        heard = b""
        for data in self._port.listen(timeout_s):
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
