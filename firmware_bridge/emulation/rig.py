"""Emulated devices on ptys, playing tracks in real time."""

import contextlib
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from firmware_bridge.emulation.device import EmulatedDevice
from firmware_bridge.emulation.faults import Fault
from firmware_bridge.emulation.playback import Playback
from firmware_bridge.emulation.server import DeviceServer
from firmware_bridge.errors import BridgeError
from firmware_bridge.source import Source
from firmware_bridge.sources.table import SOURCES
from firmware_bridge.stream import Track


class Rig:
    """Serves each source's emulator in `link_dir`, as far as the tracks go, while entered."""

    def __init__(
        self,
        tracks: Sequence[Track],
        link_dir: Path,
        sources: Iterable[Source] | None = None,
        *,
        loop: bool = True,
        faults: Sequence[Fault] = (),
        seed: int = 0,
    ) -> None:
        """`sources` are by default as in an empty config. `faults` are timed from entering."""
        playback = Playback(tracks, loop=loop)
        self.notes = playback.notes
        sources = sources or [
            its for name, kind in SOURCES.items() for its in kind().devices(name).values()
        ]
        devices = filter(None, (source.emulator(playback, seed) for source in sources))
        self._servers = {device.name: DeviceServer(device, link_dir) for device in devices}
        self._planned = [(self._device_for(fault), fault) for fault in faults]
        self._running = contextlib.ExitStack()

    @property
    def links(self) -> dict[str, Path]:
        """Where each device is now: a `rename` fault moves it."""
        return {name: server.link for name, server in self._servers.items()}

    def inject(self, fault: Fault) -> None:
        """The fault's start counts from now."""
        self._device_for(fault).inject(fault, time.monotonic())

    def __enter__(self) -> "Rig":
        now_s = time.monotonic()
        for device, fault in self._planned:
            device.inject(fault, now_s)
        with contextlib.ExitStack() as running:
            for server in self._servers.values():
                running.enter_context(server)
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _device_for(self, fault: Fault) -> EmulatedDevice:
        if fault.device not in self._servers:
            raise BridgeError(
                f"No {fault.device} is emulated, as there is no signal for it. "
                f"Leave out its {fault.kind} fault, or add a recording."
            )
        return self._servers[fault.device].device
