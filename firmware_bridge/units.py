"""Conversions from the units that files and streams name to those of a Stream."""

from collections.abc import Callable, Sequence

import numpy as np

from firmware_bridge.stream import Floats, Signal

Convert = Callable[[Floats], Floats]

USUAL_UNIT: dict[Signal, str] = {"eeg": "uV", "ppg": "", "eda": "uS"}

_MICROVOLTS = {"nv": 1e-3, "uv": 1.0, "mv": 1e3, "v": 1e6}
_MICROSIEMENS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
_KILOHMS = {"ohm": 1e-3, "kohm": 1.0, "mohm": 1e3}
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0}
_UNSCALED = {"au", "a.u.", "a.u", "arb", "adc", "adu", "lsb", "count", "counts", "raw", "nw", "%"}
_PREFIXES = {"0": "", "-3": "m", "-6": "u", "-9": "n"}
_LEAST_KILOHMS = 1e-6
# In order. "âμ" is a UTF-8 micro sign in an EDF header, which is read as Latin-1.
_SPELLINGS = {
    "âμ": "u",
    "μ": "u",
    "micro": "u",
    "milli": "m",
    "nano": "n",
    "kilo": "k",
    "volts": "v",
    "volt": "v",
    "siemens": "s",
    "mho": "s",
    "seconds": "s",
    "secs": "s",
    "sec": "s",
    "ohms": "ohm",
    "ω": "ohm",
}


def is_known(unit: str) -> bool:
    """Whether it is a unit of time or of any signal, or one that is usual for a pulse."""
    return _symbol(unit) in {*_MICROVOLTS, *_MICROSIEMENS, *_KILOHMS, *_SECONDS, *_UNSCALED}


def lsl_unit(unit: str, kind: str) -> str:
    """MNE-LSL gives only a power of ten, and leaves the unit to the channel's type."""
    if (prefix := _PREFIXES.get(unit)) is None:
        return unit
    base = {"eeg": "V", "gsr": "S"}.get(kind.lower())
    return prefix + base if base else ""


def microvolts_in(unit: str) -> float | None:
    return _MICROVOLTS.get(_symbol(unit))


def seconds_in(unit: str) -> float | None:
    return _SECONDS.get(_symbol(unit))


def conversion(signal: Signal, unit: str) -> Convert | None:
    """None for a unit that the signal cannot have. A pulse may have any."""
    if signal == "eda":
        return to_microsiemens(unit)
    factor = microvolts_in(unit) if signal == "eeg" else 1.0
    return None if factor is None else lambda values: values * factor


def by_column(signal: Signal, units: Sequence[str]) -> Convert:
    """For columns that each have a known unit, or none and so the usual one."""
    converts = [conversion(signal, unit or USUAL_UNIT[signal]) for unit in units]
    return lambda values: np.column_stack(
        [convert(column) for convert, column in zip(filter(None, converts), values.T, strict=True)]
    )


def to_microsiemens(unit: str) -> Convert | None:
    """For a unit of conductance or of resistance."""
    symbol = _symbol(unit)
    if symbol in _MICROSIEMENS:
        return lambda values: values * _MICROSIEMENS[symbol]
    if symbol in _KILOHMS:
        return lambda values: from_kilohms(values * _KILOHMS[symbol])
    return None


def from_kilohms(kilohms: Floats) -> Floats:
    """With its electrodes off, an amplifier's formula gives no resistance or a negative one."""
    return 1000 / np.where(kilohms < _LEAST_KILOHMS, np.inf, kilohms)


def _symbol(unit: str) -> str:
    symbol = unit.casefold().strip(" *()[]")
    for spelling, short in _SPELLINGS.items():
        symbol = symbol.replace(spelling, short)
    return symbol
