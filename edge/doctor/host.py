"""Where this computer describes its devices."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo


@dataclass(frozen=True, slots=True)
class Host:
    sys: Path = Path("/sys")
    dev: Path = Path("/dev")
    list_ports: Callable[[], Iterable[ListPortInfo]] = comports

    def attribute(self, *parts: str | Path) -> str | None:
        """A value in sysfs, or None if it is not there."""
        try:
            return self.sys.joinpath(*parts).read_text(errors="replace").strip()
        except OSError:
            return None
