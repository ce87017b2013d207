"""A Cyton or Cyton+Daisy behind its USB dongle."""

import threading
from collections.abc import Sequence

import numpy as np

from firmware_bridge.errors import BridgeError
from firmware_bridge.port import Port
from firmware_bridge.reader import Connection
from firmware_bridge.sites import pin_of_site
from firmware_bridge.sources.cyton import impedance, protocol
from firmware_bridge.stream import Device, Floats, Stream
from firmware_bridge.timeline import Rows

_RESET_TIMEOUT_S = 3.0
_REPLY_TIMEOUT_S = 1.5
_TONE_SETTLE_S, _TONE_S, _TONE_TIMEOUT_S = 0.2, 0.8, 4.0


class CytonDriver:
    device: Device = "eeg"
    silence_problem = "The Cyton sends no samples. Check its switch, its battery and its range."

    def __init__(
        self, port: str, channels: Sequence[str], *, daisy: bool, gain: int = protocol.DEFAULT_GAIN
    ) -> None:
        pins = pin_of_site(channels, 16 if daisy else 8)
        rate_hz = protocol.PACKET_RATE_HZ / (2 if daisy else 1)
        self._stream = Stream("eeg", rate_hz, tuple(pins), protocol.rails_uv(gain))
        self._pattern, self._pins, self._daisy, self._gain = port, [*pins.values()], daisy, gain
        self._open: tuple[Port, protocol.CytonDecoder] | None = None
        self._owed: list[bytes] = []
        """Commands that undo a measurement of impedance."""

    def connect(self, cancel: threading.Event) -> Connection:
        port = Port(self._pattern, cancel)
        self._open = port, protocol.CytonDecoder(self._pins, daisy=self._daisy, gain=self._gain)
        port.write(protocol.STOP)  # Opening the port does not reset the board.
        port.drain()
        banner = _ask(port, protocol.RESET, _RESET_TIMEOUT_S)
        firmware = protocol.firmware_of(banner)
        port.byte_gap_s = protocol.FIRMWARE_1_GAP_S if firmware == "1" else 0.0
        has_daisy = b"On Daisy" in banner
        if self._daisy and not has_daisy:
            raise BridgeError('The Cyton has no Daisy. Seat it firmly, or set eeg.board = "cyton".')
        if has_daisy and not self._daisy:
            _ask(port, protocol.DROP_DAISY)
        if self._gain != protocol.DEFAULT_GAIN:
            for pin in self._pins:
                _ask(port, protocol.gain_command(pin, self._gain))
        port.write(protocol.START)
        return Connection((self._stream,), protocol.WRAP_S, firmware)

    def described_stream(self) -> Stream:
        return self._stream

    def read(self) -> Rows:
        assert self._open
        port, decoder = self._open
        return decoder.feed(port.read())

    def impedance_kohm(self, site: str) -> float:
        """Measures one electrode, in about a second; infinite if it is open.

        Call it between `connect` and `close`. It ends the stream of EEG. If it is cancelled or
        fails, `close` turns the current off and restores the channel.
        """
        assert self._open
        port, pin = self._open[0], self._pins[self._stream.channels.index(site)]
        self._owed = [
            protocol.lead_off_command(pin, on=False),
            protocol.gain_command(pin, self._gain),
        ]
        _set(
            port,
            protocol.gain_command(pin, impedance.GAIN, srb2=False),
            protocol.lead_off_command(pin, on=True),
        )
        times_s, values_uv = self._record_tone(port, pin)
        _set(port, *self._owed)
        self._owed = []
        return impedance.from_tone_kohm(times_s, values_uv, daisy=self._daisy)

    def close(self) -> None:
        if self._open:
            self._open[0].close(b"".join([protocol.STOP, *self._owed]))
            self._open, self._owed = None, []

    def _record_tone(self, port: Port, pin: int) -> tuple[Floats, Floats]:
        decoder = protocol.CytonDecoder([pin], daisy=self._daisy, gain=impedance.GAIN)
        rate_hz, parts = self._stream.rate_hz, []
        port.write(protocol.START)
        for data in port.listen(_TONE_TIMEOUT_S):
            parts.append(decoder.feed(data))
            if sum(map(len, parts)) >= (_TONE_SETTLE_S + _TONE_S) * rate_hz:
                settled = slice(round(_TONE_SETTLE_S * rate_hz), None)
                times_s = np.concatenate([rows.steps for rows in parts]).cumsum() / rate_hz
                values_uv = np.concatenate([rows.values[:, 0] for rows in parts])
                return times_s[settled], values_uv[settled]
        raise BridgeError(self.silence_problem)


def _set(port: Port, *commands: bytes) -> None:
    """The board confirms a setting only while it is not streaming."""
    port.write(protocol.STOP)
    for command in commands:
        _ask(port, command)


def _ask(port: Port, command: bytes, timeout_s: float = _REPLY_TIMEOUT_S) -> bytes:
    """The reply. Samples may precede it, and may hold the end mark by chance."""
    port.write(command)
    heard = b""
    for data in port.listen(timeout_s):
        heard += data
        if reply := protocol.REPLIES[command[:1]].search(heard):
            return reply[0]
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
