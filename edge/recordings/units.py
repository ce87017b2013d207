"""Conversions from the units that files name to those of a Stream."""

from collections.abc import Callable

import numpy as np

from firmware_bridge.samples import Floats

Convert = Callable[[Floats], Floats]

_MICROVOLTS = {"nv": 1e-3, "uv": 1.0, "mv": 1e3, "v": 1e6}
_MICROSIEMENS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
_KILOHMS = {"ohm": 1e-3, "kohm": 1.0, "mohm": 1e3}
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
    "ohms": "ohm",
    "ω": "ohm",
}


def microvolts_in(unit: str) -> float | None:
    return _MICROVOLTS.get(_symbol(unit))


def to_microsiemens(unit: str) -> Convert | None:
    """For a unit of conductance or of resistance."""
    symbol = _symbol(unit)
    if symbol in _MICROSIEMENS:
        return lambda values: values * _MICROSIEMENS[symbol]
    if symbol in _KILOHMS:
        return lambda values: _from_kilohms(values * _KILOHMS[symbol])
    return None


def _from_kilohms(kilohms: Floats) -> Floats:
    """With its electrodes off, an amplifier's formula gives no resistance or a negative one."""
    return 1000 / np.where(kilohms < _LEAST_KILOHMS, np.inf, kilohms)


def _symbol(unit: str) -> str:
    symbol = unit.casefold().strip(" *()[]")
    for spelling, short in _SPELLINGS.items():
        symbol = symbol.replace(spelling, short)
    return symbol
