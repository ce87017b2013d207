"""The thread that keeps one device connected and hands on its samples in batches."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from firmware_bridge.errors import BridgeError
from firmware_bridge.stamps import StampedTimeline
from firmware_bridge.stream import Device, DeviceEvent, DeviceState, Link, Stream
from firmware_bridge.timeline import Rows, Timeline

BATCH_S = 0.2
"""Waking costs more than decoding. No estimate waits for this, while it is under the least hop."""
SILENT_S = 1.5
RESTART_S = 3.5
"""Silence after which the device is set up again. Until then a backlog may still arrive whole."""
RETRY_S = 0.5
_LOOK_AGAIN_S = 0.001

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Connection:
    """What a handshake found out."""

    streams: tuple[Stream, ...]
    wrap_s: float | None
    """The period of the device's counter, or None if it has none."""
    firmware: str | None = None
    battery_v: float | None = None
    low_battery_v: float = 0.0
    lack: str | None = None
    """For the operator: what it lacks, such as a signal, and what to do about that."""
    timeline: StampedTimeline | None = None
    """If its rows come with their own times."""

    @property
    def problem(self) -> str | None:
        if self.battery_v is None or self.battery_v >= self.low_battery_v:
            return self.lack
        low = f"The battery is low ({self.battery_v:.2f} V). Charge it before the next session."
        return f"{self.lack} {low}" if self.lack else low


class Driver(Protocol):
    """One device, used from one thread. What the operator can mend is raised as BridgeError."""

    @property
    def device(self) -> Device: ...

    @property
    def silence_problem(self) -> str:
        """What to tell the operator when samples stop."""

    def connect(self, cancel: threading.Event) -> Connection:
        """Opens the device and starts its stream; gives up promptly once `cancel` is set."""

    def read(self) -> Rows:
        """Whatever has arrived, without waiting."""

    def close(self) -> None:
        """Stops the stream and lets go of the device, however far `connect` came."""


class DeviceReader:
    """Calls `emit` on its own thread, once per batch of samples and on each change of state."""

    def __init__(self, driver: Driver, emit: Callable[[list[DeviceEvent]], None]) -> None:
        self.wanted_until_s = 0.0
        """A window's end: the last sample before it is handed on as soon as it has arrived."""
        self._driver = driver
        self._emit = emit
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"read-{driver.device}", daemon=True)
        self._timeline: Timeline | None = None
        self._state: DeviceState | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Asks the thread to hand on its last samples and close the device. Does not wait."""
        self._stopping.set()

    def join(self, timeout_s: float | None = None) -> bool:
        """Whether the thread has ended."""
        if self._thread.is_alive():
            self._thread.join(timeout_s)
        return not self._thread.is_alive()

    def _run(self) -> None:
        self._send(self._change("connecting"))
        while not self._stopping.is_set():
            try:
                self._serve()
            except BridgeError as error:
                if not self._stopping.is_set():
                    self._send(self._change("disconnected", str(error)))
            except Exception as error:  # A bug must cost a reconnection, not the session.
                problem = f"The driver failed ({type(error).__name__}); see the log. Retrying."
                if change := self._change("disconnected", problem):
                    log.exception("The %s driver failed", self._driver.device)
                    self._send(change)
            else:
                continue  # It fell silent, and has been waited for long enough.
            self._stopping.wait(RETRY_S)
        self._send(self._change("disconnected"))

    def _serve(self) -> None:
        try:
            connection = self._driver.connect(self._stopping)
            timeline = connection.timeline or self._counting_timeline(connection)
            try:
                self._stream(connection, timeline)
            finally:
                self._send(timeline.flush(time.monotonic()))
        finally:
            self._driver.close()

    def _counting_timeline(self, connection: Connection) -> Timeline:
        if self._timeline is None or self._timeline.streams != connection.streams:
            self._timeline = Timeline(connection.streams, connection.wrap_s)
        self._timeline.restart(connection.wrap_s)
        return self._timeline

    def _stream(self, connection: Connection, timeline: Timeline | StampedTimeline) -> None:
        """Returns when told to stop, or after a long silence."""
        now_s, lag_s = time.monotonic(), max(stream.lag_s for stream in connection.streams)
        silent_s = 0.0
        while True:
            is_last = self._stopping.wait(self._pause_s(timeline))
            rows = self._driver.read()
            before_s, now_s = now_s, time.monotonic()
            # If it is we who were stalled, the device's backlog may be about to come.
            silent_s += min(now_s - before_s, 2 * BATCH_S)
            if rows.battery_v is not None:
                connection = replace(connection, battery_v=rows.battery_v)
            if len(rows):
                silent_s = 0.0
                change = self._change("streaming", connection.problem, connection)
                self._send([*change, *timeline.feed(rows, now_s)])
            elif silent_s > SILENT_S + lag_s:
                change = self._change("silent", self._driver.silence_problem, connection)
                self._send([*timeline.flush(now_s), *change])
            if is_last or silent_s > RESTART_S + lag_s:
                return

    def _pause_s(self, timeline: Timeline | StampedTimeline) -> float:
        """A late sample is looked for ever less often, so that a dead link is not spun on."""
        if self._state is None or self._state.link != "streaming":
            return BATCH_S
        early_s = timeline.missing_s(self.wanted_until_s) - time.monotonic()
        return min(BATCH_S, early_s if early_s > 0 else max(_LOOK_AGAIN_S, -early_s / 3))

    def _change(
        self, link: Link, problem: str | None = None, connection: Connection | None = None
    ) -> list[DeviceEvent]:
        """The new state, or nothing if it is the old one."""
        old, battery_v = self._state, connection.battery_v if connection else None
        if old and (old.link, old.problem, old.battery_v) == (link, problem, battery_v):
            return []
        state = DeviceState(self._driver.device, time.monotonic(), link, problem)
        if connection:
            state = replace(state, firmware=connection.firmware, battery_v=battery_v)
        self._state = state
        return [state]

    def _send(self, events: Sequence[DeviceEvent]) -> None:
        if not events:
            return
        try:
            self._emit(list(events))
        except Exception:
            log.exception("Could not hand on a batch from the %s", self._driver.device)
