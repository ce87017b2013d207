"""Which of a stream's channels hold a signal, and in what unit."""

from dataclasses import dataclass
from typing import NamedTuple

from firmware_bridge.errors import BridgeError
from firmware_bridge.labels import channels_described, channels_named, may_be_eeg
from firmware_bridge.sites import UNUSED
from firmware_bridge.sources.lsl import Inlet
from firmware_bridge.stream import Floats, Signal
from firmware_bridge.units import USUAL_UNIT, by_column, conversion, microvolts_in

_MOST_CHANNELS = 256
_MOST_LISTED = 12


class Channel(NamedTuple):
    label: str
    kind: str
    """Its own type, or else its stream's."""
    unit: str


@dataclass(frozen=True, slots=True)
class Columns:
    signal: Signal
    indices: list[int]
    names: tuple[str, ...]
    units: list[str]
    """Empty where none is stated."""
    summary: str

    @property
    def own_unit(self) -> str | None:
        """A pulse that is not a voltage has no scale that we know."""
        return "a.u." if self.signal == "ppg" and not microvolts_in(self.units[0]) else None

    def take(self, samples: Floats) -> Floats:
        values: Floats = samples[:, self.indices].astype(float)
        if self.signal == "ppg":
            return values * (microvolts_in(self.units[0]) or 1000) / 1000
        return by_column(self.signal, self.units)(values)


def signals_in(name: str, channels: list[Channel]) -> dict[int, Signal]:
    """By index, as far as the stream's description says."""
    described = channels_described(name, [c.label for c in channels], [c.kind for c in channels])
    return {index: named[0] if named else "eeg" for index, named in described.items()}


def columns_for(inlet: Inlet, name: str, channels: list[Channel]) -> Columns:
    signal, key = inlet.signal, f"{inlet.device}_channel{'s' * (inlet.signal == 'eeg')}"
    labels = [channel.label or str(n) for n, channel in enumerate(channels, 1)]
    if inlet.chosen:
        indices = [_index(wanted, labels, f"{key}: {name}") for wanted in inlet.chosen]
    else:
        indices = _recognised(inlet, name, channels)
    if not 0 < len(set(indices)) == len(indices) <= _MOST_CHANNELS:
        raise BridgeError(
            f"It is not clear which channels of {name} to read as {signal.upper()}. "
            f"Set {key}, from: {listed(labels)}."
        )
    names = _sites(inlet, name, channels, indices) if signal == "eeg" else {indices[0]: signal}
    units = [inlet.unit or channels[index].unit for index in names]
    if odd := [unit for unit in units if unit and not conversion(signal, unit)]:
        raise BridgeError(
            f"{name} gives {signal.upper()} in {odd[0][:40]!r}, which cannot be converted. Have it "
            f"send {USUAL_UNIT[signal]}, or set {inlet.device}_unit if its values are in a unit."
        )
    unit = listed(
        sorted({its or f"{USUAL_UNIT[signal] or 'any unit'} (unstated)" for its in units})
    )
    shown = list(names.values()) if signal == "eeg" else [f"channel {labels[indices[0]]}"]
    return Columns(signal, list(names), tuple(names.values()), units, f"{listed(shown)}, in {unit}")


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(name[:100] for name in names[:_MOST_LISTED]) + more


def _index(wanted: str, labels: list[str], place: str) -> int:
    folded, wanted = [label.casefold() for label in labels], wanted.strip()
    if wanted.casefold() in folded:
        return folded.index(wanted.casefold())
    if wanted.isdecimal() and 0 < int(wanted) <= len(labels):
        return int(wanted) - 1
    raise BridgeError(
        f"{place} has no channel {wanted[:40]}. Give a number from 1 to {len(labels)}, or one of: "
        f"{listed(labels)}."
    )


def _recognised(inlet: Inlet, name: str, channels: list[Channel]) -> list[int]:
    signals = signals_in(name, channels)
    own = [index for index, signal in signals.items() if signal == inlet.signal]
    if not signals and (inlet.signal == "eeg" or len(channels) == 1):
        # It says nothing of itself, and the user has said what it is.
        own = [n for n, c in enumerate(channels) if may_be_eeg(f"{c.label} {c.kind}", None)]
    if inlet.signal != "eeg":
        return sorted(own, key=lambda n: not conversion(inlet.signal, channels[n].unit))[:1]
    named = channels_named([channel.label for channel in channels])
    # Beside labelled sites, other inputs are references, or sensors of another kind.
    return own if inlet.sites else [index for index in own if named[index]] or own


def _sites(inlet: Inlet, name: str, channels: list[Channel], indices: list[int]) -> dict[int, str]:
    """No site is guessed: a channel with none keeps its label, and counts for the whole head."""
    if inlet.sites:
        if len(inlet.sites) > len(indices):
            raise BridgeError(
                f"lsl.eeg_sites lists {len(inlet.sites)} sites, but {len(indices)} channels of "
                f"{name} are read as EEG. Shorten the list, or set lsl.eeg_channels."
            )
        return {n: site for n, site in zip(indices, inlet.sites, strict=False) if site != UNUSED}
    named = channels_named([channel.label for channel in channels])
    sites: dict[int, str] = {}
    for index in indices:
        site = its[1] if (its := named[index]) and its[0] == "eeg" else channels[index].label[:16]
        sites[index] = site if site and site not in sites.values() else f"ch{index + 1}"
    return sites
