"""What can go wrong with an emulated device, and how to ask for it."""

import difflib
import math
import re
from dataclasses import dataclass

from firmware_bridge.errors import BridgeError

CYTON, SHIMMER = "cyton", "shimmer3"
POOR_CONTACT_KOHM = 1200


@dataclass(frozen=True, slots=True)
class _Kind:
    description: str
    device: str | None = None
    """The only device that has it, if not both."""
    default: float | str | None = None
    span: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def summary(self) -> str:
        values = f"; one of {', '.join(self.choices)}" if self.choices else ""
        default = "" if self.default is None else f" (default {self.default})"
        return f"{f'{self.device}: ' if self.device else ''}{self.description}{values}{default}"


def _share(description: str, device: str | None = None) -> _Kind:
    return _Kind(description, device, 0.02, (0, 1))


def _at_pin(description: str) -> _Kind:
    pins = tuple(str(pin) for pin in range(1, 17))
    return _Kind(f"the electrode at this pin {description}", CYTON, "3", choices=pins)


_KINDS = {
    "lost-bytes": _share("a byte is missing from this share of packets"),
    "extra-bytes": _share("a stray byte enters this share of packets"),
    "flipped-bytes": _share("a bit is flipped in this share of packets"),
    "lost-packets": _share("this share of packets is lost"),
    "burst": _Kind("output is held back and delivered every so many seconds", None, 0.5, (0, 30)),
    "silence": _Kind("out of range: the device runs on, but nothing passes either way"),
    "unplug": _Kind("the port vanishes, and returns under the same name"),
    "rename": _Kind("the port vanishes, and returns with -2, -3, ... after its name"),
    "board-off": _Kind("the port stays, but the device is off; it comes back idle"),
    "streaming": _Kind("the device is already streaming, for a client that has gone"),
    "drift": _Kind("the device's clock is fast by so many ppm", None, 1000, (-50_000, 50_000)),
    "electrodes-off": _Kind("EEG is railed; skin conductance is open and the pulse flat"),
    "loose-electrode": _at_pin("is off, so its channel is railed"),
    "poor-contact": _at_pin(f"has {POOR_CONTACT_KOHM} kilohms"),
    "impedance": _Kind("every electrode has so many kilohms", CYTON, 200, (0, 10_000)),
    "footer": _Kind(
        "packets end in another footer", CYTON, "c1", choices=("c1", "c2", "c3", "c4", "c5", "c6")
    ),
    "no-daisy": _Kind("the Daisy is not found at a reset", CYTON),
    "old-banner": _Kind("firmware 1: no version in the banner, and no $$$ after a setting", CYTON),
    "old-replies": _Kind('firmware 2: no "Success" before a setting is confirmed', CYTON),
    "counter-restart": _Kind("the packet counter jumps back to 0", CYTON),
    "overflow": _Kind("the radio's buffer overflows, which ends the stream", CYTON),
    "firmware": _Kind(
        "another firmware", SHIMMER, "0.11", choices=("0.4", "0.11", "0.16", "1.0", "3r")
    ),
    "status-push": _Kind("a status is pushed every so many seconds", SHIMMER, 0.5, (0, 3600)),
    "bad-crc": _share("this share of packets has a wrong CRC", SHIMMER),
    "timestamp-wrap": _Kind("timestamps wrap so many seconds into a stream", SHIMMER, 1, (0, 512)),
    "lost-stop-ack": _Kind("the stop command is not acknowledged", SHIMMER),
    "leftovers": _Kind("another program's sensors, rate, range and CRC are set", SHIMMER),
    "sd-logging": _Kind("it logs to its SD card, and refuses settings", SHIMMER),
    "sd-sync": _Kind("SD sync is configured, and it refuses every command", SHIMMER),
    "no-pulse": _Kind("it will not switch on its PPG channel", SHIMMER),
    "no-skin": _Kind("it will not switch on its GSR channel", SHIMMER),
    "low-battery": _Kind("the battery is nearly flat", SHIMMER),
}

KINDS = {name: kind.summary() for name, kind in _KINDS.items()}
"""A line of help for each kind of fault."""

_FORM = re.compile(r"([^:]+):([^=@]+)(?:=([^@]+))?(?:@([^+]+)(?:\+(.+))?)?")


@dataclass(frozen=True, slots=True)
class Fault:
    device: str
    kind: str
    value: float | str | None = None
    """None takes the kind's default."""
    start_s: float = 0.0
    """From when the emulator starts, or from when the fault is injected."""
    duration_s: float = math.inf

    def __post_init__(self) -> None:
        if self.device not in (CYTON, SHIMMER):
            raise BridgeError(f"There is no device {self.device!r}. Use {CYTON} or {SHIMMER}.")
        if self.kind not in _KINDS:
            nearest = difflib.get_close_matches(self.kind, _KINDS, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(_KINDS)}."
            raise BridgeError(f"There is no fault {self.kind!r}. {advice}")
        kind = _KINDS[self.kind]
        if kind.device not in (None, self.device):
            raise BridgeError(
                f"Only {kind.device} has {self.kind}. Write {kind.device}:{self.kind}."
            )
        if not (0 <= self.start_s < math.inf and self.duration_s > 0):
            raise BridgeError("A fault must start at 0 s or later and last for more than 0 s.")
        if self.value is not None:
            self._check_value(kind)

    def _check_value(self, kind: _Kind) -> None:
        if kind.span:
            low, high = kind.span
            if not (isinstance(self.value, int | float) and low <= self.value <= high):
                raise BridgeError(f"{self.kind} takes a number from {low} to {high}.")
        elif not kind.choices:
            raise BridgeError(f"{self.kind} takes no value. Leave out ={self.value}.")
        elif self.value not in kind.choices:
            raise BridgeError(f"{self.kind} takes one of {', '.join(kind.choices)}.")

    @property
    def choice(self) -> str:
        return str(_KINDS[self.kind].default if self.value is None else self.value)

    @property
    def amount(self) -> float:
        return float(self.choice)


def parse_fault(text: str) -> Fault:
    """Reads DEVICE:KIND[=VALUE][@START_S[+DURATION_S]], such as `cyton:silence@30+5`."""
    unreadable = BridgeError(
        f"Cannot read the fault {text!r}. Write DEVICE:KIND[=VALUE][@START_S[+DURATION_S]], "
        "such as cyton:silence@30+5 or shimmer3:lost-packets=0.1."
    )
    found = _FORM.fullmatch(text.strip().lower())
    if not found:
        raise unreadable
    device, kind, value, start_s, duration_s = found.groups()
    try:
        if value and kind in _KINDS and _KINDS[kind].span:
            value = float(value)
        times_s = float(start_s or 0), float(duration_s or math.inf)
    except ValueError:
        raise unreadable from None
    return Fault(SHIMMER if device == "shimmer" else device, kind, value, *times_s)
