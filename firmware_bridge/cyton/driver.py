"""A Cyton or Cyton+Daisy behind its USB dongle."""

import threading
from collections.abc import Sequence

from firmware_bridge.cyton import protocol
from firmware_bridge.errors import BridgeError
from firmware_bridge.pins import pin_of_site
from firmware_bridge.port import Port
from firmware_bridge.reader import Connection
from firmware_bridge.samples import Device, Stream
from firmware_bridge.timeline import Rows

_RESET_TIMEOUT_S = 3.0
_REPLY_TIMEOUT_S = 1.5


class CytonDriver:
    device: Device = "eeg"
    silence_problem = "The Cyton sends no samples. Check its switch, its battery and its range."

    def __init__(
        self, port: str, channels: Sequence[str], *, daisy: bool, gain: int = protocol.DEFAULT_GAIN
    ) -> None:
        if gain not in protocol.GAINS:
            raise BridgeError(
                f"The Cyton has no gain {gain}. Set eeg.gain to one of {protocol.GAINS}."
            )
        pins = pin_of_site(channels, 16 if daisy else 8)
        rate_hz = protocol.PACKET_RATE_HZ / (2 if daisy else 1)
        self._stream = Stream("eeg", rate_hz, tuple(pins), protocol.rails_uv(gain))
        self._pattern, self._pins, self._daisy, self._gain = port, [*pins.values()], daisy, gain
        self._open: tuple[Port, protocol.CytonDecoder] | None = None

    def connect(self, cancel: threading.Event) -> Connection:
        port = Port(self._pattern, cancel)
        self._open = port, protocol.CytonDecoder(self._pins, daisy=self._daisy, gain=self._gain)
        port.write(protocol.STOP)  # Opening the port does not reset the board.
        port.drain()
        banner = _ask(port, protocol.RESET, b"OpenBCI", _RESET_TIMEOUT_S)
        has_daisy = b"On Daisy" in banner
        if self._daisy and not has_daisy:
            raise BridgeError('The Cyton has no Daisy. Seat it firmly, or set eeg.board = "cyton".')
        if has_daisy and not self._daisy:
            _ask(port, protocol.DROP_DAISY, b"daisy removed", _REPLY_TIMEOUT_S)
        if self._gain != protocol.DEFAULT_GAIN:
            for pin in self._pins:
                _ask(port, protocol.gain_command(pin, self._gain), b"Success", _REPLY_TIMEOUT_S)
        port.write(protocol.START)
        return Connection((self._stream,), protocol.WRAP_S, protocol.firmware_of(banner))

    def read(self) -> Rows:
        assert self._open
        port, decoder = self._open
        return decoder.feed(port.read())

    def close(self) -> None:
        if self._open:
            self._open[0].close(protocol.STOP)
            self._open = None


def _ask(port: Port, command: bytes, expected: bytes, timeout_s: float) -> bytes:
    """The reply from `expected` on. Samples may precede it, and may hold the end mark by chance."""
    port.write(command)
    heard = b""
    for data in port.listen(timeout_s):
        heard += data
        if expected in heard and protocol.END_OF_REPLY in (reply := heard[heard.find(expected) :]):
            return reply
        if b"Device failed to poll Host" in heard:
            raise BridgeError(
                "The dongle cannot hear the Cyton. Switch the board to PC, check its battery, "
                "and check that both use the same radio channel."
            )
    if command != protocol.RESET:
        raise BridgeError(
            f"The Cyton did not accept the command {command.decode()}. "
            "Switch it off and on; if that does not help, update its firmware."
        )
    raise BridgeError(
        f"No Cyton answers on {port.path}. Check that eeg.port is the OpenBCI dongle, "
        "with its switch at GPIO 6."
    )
