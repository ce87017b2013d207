"""Every source, by the name of its section in the config."""

from importlib.metadata import EntryPoint, entry_points

from firmware_bridge.errors import BridgeError
from firmware_bridge.source import SourceSection
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.lsl import Lsl
from firmware_bridge.sources.shimmer import Shimmer
from firmware_bridge.sources.strap import Strap

SOURCES: dict[str, type[SourceSection]] = {
    "eeg": Eeg,
    "shimmer": Shimmer,
    "lsl": Lsl,
    "strap": Strap,
}


def _add(entry: EntryPoint) -> None:
    try:
        if entry.name in SOURCES:
            raise ValueError("another source has its name")
        source = entry.load()
        if not isinstance(source(), SourceSection):
            raise TypeError("it is not a Source")
    except Exception as error:
        raise BridgeError(
            f"The source {entry.name} ({entry.value}) cannot be loaded: {error}. "
            "Mend or uninstall its package."
        ) from error
    SOURCES[entry.name] = source


for _entry in sorted(entry_points(group="affectd.sources"), key=lambda entry: entry.name):
    _add(_entry)
