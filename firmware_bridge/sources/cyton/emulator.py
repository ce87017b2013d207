"""A Cyton, with or without a Daisy, and its dongle. No I/O."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from firmware_bridge.emulation.device import EmulatedDevice
from firmware_bridge.emulation.faults import CYTON, POOR_CONTACT_KOHM
from firmware_bridge.emulation.playback import Inputs, Playback, or_lost
from firmware_bridge.emulation.tape import ABSENT
from firmware_bridge.errors import BridgeError
from firmware_bridge.sites import OPENBCI_ORDER, pin_of_site, site_name
from firmware_bridge.sources.cyton import impedance, protocol

_RESET_S = 0.6
_COMMAND_SIZES = {ord("x"): 9, ord("z"): 5, 0xF0: 2}
_PINS_OFF, _PINS_ON = b"12345678qwertyui", b"!@#$%^&*QWERTYUI"
_RADIO_STATUS = b"\xf0\x07"
_LYING_FLAT = bytes.fromhex("0010 0020 1f40")
_UNPLUGGED = [ABSENT] * 16
CONTACT_KOHM = tuple(5 + pin / 2 for pin in range(16))
"""Each electrode's impedance while nothing is wrong with it."""


class CytonEmulator(EmulatedDevice):
    def __init__(
        self,
        playback: Playback,
        sites: Sequence[str] = OPENBCI_ORDER,
        *,
        daisy: bool,
        seed: int = 0,
    ) -> None:
        """`sites` are those at the pins."""
        super().__init__(CYTON, seed)
        self._playback = playback
        self._column_of_pin = self._place_sites(sites, daisy)
        playback.note_rate("eeg", protocol.PACKET_RATE_HZ / (2 if daisy else 1))
        self._has_daisy = self._uses_daisy = daisy
        self._counts_per_uv: list[float] = []
        self._is_on: list[bool] = []
        self._driven_pins: set[int] = set()
        self._default_channels()
        self._inputs: Inputs = iter(())
        self._row: list[float] | None = None
        self._n_packets = self._counter = 0
        self._banner_due_s = math.inf

    def inputs(self, now_s: float, rate_hz: float) -> Inputs:
        """µV at each of 16 pins."""
        pins, columns = [*self._column_of_pin], [*self._column_of_pin.values()]
        for first, n_rows in self._playback.spans(now_s, rate_hz):
            rows = self._playback.tapes["eeg"].read(first, n_rows, rate_hz)
            wired = np.full((n_rows, 16), ABSENT)
            wired[:, pins] = np.where(np.isfinite(rows[:, columns]), rows[:, columns], ABSENT)
            yield from or_lost(wired, ~np.isfinite(rows).any(axis=1))

    def _place_sites(self, channels: Sequence[str], daisy: bool) -> dict[int, int]:
        pins = pin_of_site(channels, 16 if daisy else 8)
        recorded = [
            site_name(label) or label for label in self._playback.tracks["eeg"].stream.channels
        ]
        lacking = [site for site in pins if site not in recorded]
        if len(lacking) == len(pins):
            raise BridgeError(
                f"The EEG's channels ({', '.join(recorded)}) include none of the board's "
                f"({', '.join(pins)}). Set eeg.channels to sites of the recording."
            )
        if lacking:
            self._playback.notes.append(
                f"The EEG lacks {', '.join(lacking)}: played as unplugged pins."
            )
        if spare := [site for site in recorded if site not in pins]:
            self._playback.notes.append(f"Left out of the EEG, having no pin: {', '.join(spare)}.")
        return {pin: recorded.index(site) for site, pin in pins.items() if site in recorded}

    def _command_size(self, pending: bytes) -> int:
        return _COMMAND_SIZES.get(pending[0], 1)

    def _obey(self, command: bytes, now_s: float) -> bytes:
        if command == _RADIO_STATUS:
            return b"Success: System is Up$$$"
        if command == protocol.RESET:
            self._reset()
            self._banner_due_s = now_s + _RESET_S
        elif command == protocol.START and not self.is_streaming:
            rate_hz = protocol.PACKET_RATE_HZ / (2 if self._uses_daisy else 1)
            self._stream(self.inputs(now_s, rate_hz), now_s)
        elif command == protocol.STOP:
            self._stop_stream()
        elif (reply := self._configure(command)) and not self.is_streaming:
            return self._worded(command, reply)
        return b""

    def _worded(self, command: bytes, reply: bytes) -> bytes:
        """Firmware 3's reply, as this firmware would give it."""
        is_setting = reply.startswith(b"Success: ")
        if self._firmware == 1 and is_setting:
            what = b"channel" if command[:1] == b"x" else b"impedance detect"
            return b"ready to accept new %s settings\r\nupdating %s settings\r\n" % (what, what)
        if self._firmware == 1 and command in (protocol.DROP_DAISY, b"d"):
            return reply + b"\r\n"
        if self._firmware == 2 and is_setting:
            reply = reply.removeprefix(b"Success: ") + b"\r\n"
        return reply + protocol.END_OF_REPLY

    def _configure(self, command: bytes) -> bytes:
        if command == b"d":
            self._default_channels()
            return b"updating channel settings to default"
        if command == protocol.DROP_DAISY and self._uses_daisy:
            self._uses_daisy = False
            return b"daisy removed"
        if command == b"C":
            used, self._uses_daisy = self._uses_daisy, self._finds_daisy
            if not self._uses_daisy:
                return b"no daisy to attach!8"
            return b"16" if used else b"daisy attached16"
        if command == b"?":
            return b"\nBoard ADS Registers\nADS_ID, 00, 3E, 0, 0, 1, 1, 1, 1, 1, 0\n"
        if command[:1] in b"xz":
            return self._set_channel(command)
        for letters, is_on in ((_PINS_OFF, False), (_PINS_ON, True)):
            if command in letters:
                self._is_on[letters.index(command)] = is_on
        return b""

    def _set_channel(self, command: bytes) -> bytes:
        pin, digits = protocol.PIN_LETTERS.find(command[1]), command[2:-1]
        is_sound = pin >= 0 and digits.isdigit() and command[-1:] == command[:1].upper()
        if not is_sound or int(digits[1:2]) >= len(protocol.GAINS):
            return b"Failure: malformed channel command"
        if command[:1] == b"z":
            self._driven_pins.discard(pin)
            if digits[1:] == b"1":
                self._driven_pins.add(pin)
            return b"Success: Lead off set for %d" % (pin + 1)
        self._is_on[pin] = digits[:1] == b"0"
        self._counts_per_uv[pin] = 1 / protocol.uv_per_count(protocol.GAINS[int(digits[1:2])])
        return b"Success: Channel set for %d" % (pin + 1)

    def _unasked(self, now_s: float) -> bytes:
        if now_s < self._banner_due_s:
            return b""
        self._banner_due_s = math.inf
        lines = [
            b"OpenBCI V3 16 channel" if self._firmware == 1 else b"OpenBCI V3 8-16 channel",
            b"On Board ADS1299 Device ID: 0x3E",
            b"On Daisy ADS1299 Device ID: 0x3E" if self._uses_daisy else b"",
            b"LIS3DH Device ID: 0x33",
            {1: b"", 2: b"Firmware: v2.0.1", 3: b"Firmware: v3.1.2"}[self._firmware],
            protocol.END_OF_REPLY,
        ]
        return b"\n".join(filter(None, lines))

    def _while_off(self, received: bytes) -> bytes:
        if received.startswith(_RADIO_STATUS):
            return b"Failure: System is Down$$$"
        return (
            b"Failure: Communications timeout - Device failed to poll Host$$$" if received else b""
        )

    def _on_fault(self, kind: str, now_s: float) -> bytes:
        if kind == "board-off":
            self._reset()
        elif kind == "streaming" and not self.is_streaming:
            self._stream(itertools.repeat(_UNPLUGGED), now_s)
        elif kind == "counter-restart":
            self._counter = self._n_packets % 2  # The Daisy's halves go by the counter's parity.
        elif kind == "overflow":
            self._stop_stream()
            return b"Failure: Board RFduino buffer overflowed$$$"
        return b""

    @property
    def _firmware(self) -> int:
        return 1 if "old-banner" in self._faults else 2 if "old-replies" in self._faults else 3

    @property
    def _finds_daisy(self) -> bool:
        return self._has_daisy and "no-daisy" not in self._faults

    def _reset(self) -> None:
        self._stop_stream()
        self._default_channels()
        self._driven_pins.clear()
        self._uses_daisy = self._finds_daisy

    def _default_channels(self) -> None:
        self._counts_per_uv = [1 / protocol.uv_per_count(protocol.DEFAULT_GAIN)] * 16
        self._is_on = [True] * 16

    def _stream(self, inputs: Inputs, now_s: float) -> None:
        if self._uses_daisy:
            # A real board's first pair is not valid. It is made up, so as to use up no input.
            inputs = itertools.chain([[0.0] * 16], inputs)
        self._inputs, self._n_packets, self._counter = inputs, 0, 0
        self._start_stream(now_s, protocol.PACKET_RATE_HZ)

    def _next_packet(self) -> bytes:
        is_even = self._n_packets % 2 == 0
        if is_even or not self._uses_daisy:
            self._row = next(self._inputs)
        counter = self._counter
        self._n_packets, self._counter = self._n_packets + 1, (counter + 1) % 256
        if self._row is None:
            return b""
        row = self._at_the_pins(self._row) if self._faults or self._driven_pins else self._row
        pins = range(8, 16) if self._uses_daisy and is_even else range(8)
        eeg = b"".join(self._count(pin, row[pin]).to_bytes(3, signed=True) for pin in pins)
        return bytes([protocol.HEADER, counter]) + eeg + self._aux_and_footer()

    def _at_the_pins(self, scalp_uv: list[float]) -> list[float]:
        if "electrodes-off" in self._faults:
            return _UNPLUGGED
        row = list(scalp_uv)
        for pin in self._driven_pins:
            row[pin] += self._tone_uv(pin)
        for pin in self._pins_with("loose-electrode"):
            row[pin] = ABSENT
        return row

    def _pins_with(self, kind: str) -> list[int]:
        return [int(fault.choice) - 1 for _, fault in self._running if fault.kind == kind]

    def _tone_uv(self, pin: int) -> float:
        kohm = CONTACT_KOHM[pin]
        if pin in self._pins_with("poor-contact"):
            kohm = POOR_CONTACT_KOHM
        elif "impedance" in self._faults:
            kohm = self._faults["impedance"].amount
        # With a Daisy, a packet holds the mean of the last two samples.
        samples = range(self._n_packets - self._uses_daisy, self._n_packets + 1)
        step = 2 * math.pi * impedance.DRIVE_HZ / protocol.PACKET_RATE_HZ
        wave = sum(math.sin(step * sample) for sample in samples) / len(samples)
        return impedance.DRIVE_NA * (kohm + impedance.SERIES_KOHM) * wave

    def _count(self, pin: int, uv: float) -> int:
        if not self._is_on[pin]:
            return 0
        return round(
            min(max(uv * self._counts_per_uv[pin], protocol.MIN_COUNT), protocol.MAX_COUNT)
        )

    def _aux_and_footer(self) -> bytes:
        if "footer" not in self._faults:
            return (_LYING_FLAT if self._n_packets % 10 == 0 else bytes(6)) + b"\xc0"
        board_ms = self._n_packets * 4 % 2**32
        return bytes(2) + board_ms.to_bytes(4) + bytes.fromhex(self._faults["footer"].choice)
