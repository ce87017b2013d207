"""What the user can say about how a recording is to be read."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from edge.common.errors import InputError
from edge.readers.recording import SIGNALS, checked_rate
from edge.readers.text.cells import shown
from firmware_bridge.sites import site_list, site_name
from firmware_bridge.stream import Signal
from firmware_bridge.units import conversion, seconds_in

COLUMNS_EXAMPLE = "time=t:ms,eda=gsr:kOhm,ppg=pulse,Fp1=ch1:mV"
PICK_EXAMPLE = "ppg=PPG2,eeg=#2"

_NOT_SAMPLES = ("time", "marker")
_UNITS = {"time": "s, ms or us", "eeg": "uV, mV or V", "eda": "uS, S, kOhm or Ohm"}


@dataclass(frozen=True, slots=True)
class Mapped:
    role: str
    """time, marker, ppg, eda or an EEG site."""
    column: str
    """A name in the header, "#" and a position from 1, or UNUSED."""
    unit: str = ""


@dataclass(frozen=True, slots=True)
class ColumnMap:
    entries: tuple[Mapped, ...] = ()
    rate_hz: float | None = None


@dataclass(frozen=True, slots=True)
class Options:
    channels: tuple[str, ...] | None = None
    """A site or UNUSED for each EEG channel in the file's order, in place of its own names."""
    columns: ColumnMap | None = None
    """For a plain table."""
    usual_channels: tuple[str, ...] | None = None
    """Like `channels`, but only for a file that names no site."""
    picks: tuple[tuple[Signal, str], ...] = ()
    """By name or by "#" and a number, where a file has several streams or channels of a signal."""
    is_one_of_several: bool = False
    """Whether a column that `columns` names may be in another file instead."""

    @classmethod
    def given(
        cls,
        channels: str | None,
        columns: str | None,
        pick: str | None,
        usual: tuple[str, ...] | None,
    ) -> Self:
        """From the text of --channels, --columns and --pick."""
        return cls(
            channels=None if channels is None else parse_channels(channels, "--channels"),
            columns=None if columns is None else parse_columns(columns, "--columns"),
            usual_channels=usual,
            picks=parse_picks(pick or "", "--pick"),
        )


def signal_of(role: str) -> Signal | None:
    if role in _NOT_SAMPLES:
        return None
    return "ppg" if role == "ppg" else "eda" if role == "eda" else "eeg"


def is_unit(role: str, unit: str) -> bool:
    signal = signal_of(role)
    return bool(conversion(signal, unit) if signal else role == "time" and seconds_in(unit))


def parse_channels(text: str, place: str) -> tuple[str, ...]:
    try:
        return site_list(re.split(r"\s*[,;]\s*|\s+", text.strip()))
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None


def parse_picks(text: str, place: str) -> tuple[tuple[Signal, str], ...]:
    form = f"SIGNAL=NAME. A signal is eeg, ppg or eda, as in {PICK_EXAMPLE}"
    return tuple(_named_values(text, place, form, SIGNALS).items())


def parse_columns(text: str, place: str) -> ColumnMap:
    form = (
        "ROLE=COLUMN[:UNIT] or rate=HZ. A role is time, marker, ppg, eda or an EEG site, as in "
        f"{COLUMNS_EXAMPLE}"
    )
    values = _named_values(text, place, form, ("rate", "ppg", "eda", *_NOT_SAMPLES), or_sites=True)
    rate_hz = _rate_hz(values.pop("rate"), place) if "rate" in values else None
    return ColumnMap(tuple(_mapped(role, value, place) for role, value in values.items()), rate_hz)


def _named_values(
    text: str, place: str, form: str, names: Collection[str], *, or_sites: bool = False
) -> dict[str, str]:
    """Of a list of NAME=VALUE. `form` describes an entry to the user."""
    values: dict[str, str] = {}
    for entry in filter(str.strip, re.split(r"[,;]", text)):
        typed, _, value = (part.strip() for part in entry.partition("="))
        name = typed.lower() if typed.lower() in names else or_sites and site_name(typed)
        if not name or not value:
            raise InputError(f"{place}: {shown(entry)} is not {form}.")
        if name in values:
            raise InputError(f"{place}: {name} is given twice. Keep one.")
        values[name] = value
    return values


def _rate_hz(value: str, place: str) -> float:
    try:
        return checked_rate(float(value.lower().removesuffix("hz")), place)
    except ValueError:
        raise InputError(
            f"{place}: the rate {shown(value)} is not a number. Write rate=128."
        ) from None


def _mapped(role: str, value: str, place: str) -> Mapped:
    column, unit = map(str.strip, value.rsplit(":", 1) if ":" in value else (value, ""))
    if unit and not is_unit(role, unit):
        units = _UNITS.get(signal_of(role) or role, "none")
        raise InputError(f"{place}: {shown(unit)} is not a unit for {role}. Use {units}.")
    return Mapped(role, column, unit)
