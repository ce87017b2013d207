"""A recorded session in memory, with the tables of an export."""

from collections import deque
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from edge.api.arrays import Signal, Table, signal_of, table_of
from edge.common.errors import InputError
from edge.export.events import events_table
from edge.export.tables import ratings_table, turns_table
from edge.export.turns import turns_of
from edge.export.windows import windows_table
from edge.readers.grid import on_grid
from edge.readers.source import is_session
from edge.readers.survey import Survey, marker_of
from edge.sessions import reader
from firmware_bridge.stream import Track


class Session:
    """Each part is read when it is first used. Times are seconds from the first sample."""

    def __init__(self, path: Path) -> None:
        if not is_session(path):
            raise InputError(f"{path} is not a session. Name a .sqlite file of recording.dir.")
        self._file = reader.Session(path)
        self.path, self.pseudonym = path, self._file.pseudonym
        self.was_closed = self._file.was_closed
        """False if it is still being written, or was cut off."""

    def __fspath__(self) -> str:
        """So that it can be given wherever its file can."""
        return str(self.path)

    @cached_property
    def _found(self) -> Survey:
        found = Survey(self._file)
        deque(found.watch(self._file.events()), maxlen=0)
        return found

    @property
    def started_at(self) -> float | None:
        """The first sample's time in Unix seconds."""
        return self._found.started_at

    @cached_property
    def signals(self) -> dict[str, Signal]:
        """Evenly spaced, so that a mark meets its sample however a device's clock has drifted."""
        found = self._found
        if found.changed:
            raise InputError(
                f"{self.path}: the rate or the channels of {min(found.changed).upper()} change "
                "within the session, so no one array holds it. Use replay."
            )
        tracks = (
            Track(stream, partial(on_grid, found, name, stream.rate_hz, start_s), start_s)
            for name, stream in found.streams.items()
            for start_s in [found.starts_s[name]]
        )
        return {track.stream.signal: signal_of(track) for track in tracks}

    @cached_property
    def windows(self) -> Table:
        return table_of(*windows_table(self._file))

    @cached_property
    def turns(self) -> Table:
        return table_of(*turns_table(self._found, turns_of(self._found)))

    @cached_property
    def ratings(self) -> Table:
        return table_of(*ratings_table(self._found))

    @cached_property
    def events(self) -> Table:
        """The marks."""
        return table_of(*events_table(self._found))

    @cached_property
    def markers(self) -> Table:
        """Every request, as a time and a label such as turn_start or mark/door."""
        markers = map(marker_of, self._found.requests)
        return table_of(("time_s", "label"), sorted((m.time_s, m.label) for m in markers))

    def messages(self, *topics: str) -> list[tuple[str, dict[str, Any]]]:
        """What the daemon published on these topics, or on all."""
        return [message for message in self._file.messages() if not topics or message[0] in topics]


def read_session(path: str | Path) -> Session:
    """Opens a session of any format version."""
    return Session(Path(path))
