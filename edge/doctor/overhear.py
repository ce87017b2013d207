"""Observations from a running daemon's messages, which leave its ports alone."""

import time
from typing import Any

from pydantic import TypeAdapter, ValidationError

from edge.doctor.observation import Observation
from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from edge.wire import messages
from edge.wire.client import DaemonClient
from firmware_bridge.stream import Device, DeviceState

TOPICS = ("info", "health")
_STALE_S = 5.0
_DEVICES: tuple[Device, ...] = ("eeg", "shimmer")
_UNHEARD = (
    "The daemon sends no health that this account can read. Check that it is still running and "
    "that the broker lets the account read health, or stop the daemon and run doctor again."
)


class DaemonObserver:
    def __init__(self, subscriber: DaemonClient, *, wants_quality: bool) -> None:
        self._subscriber, self._wants_quality = subscriber, wants_quality
        self._read_devices = TypeAdapter(dict[str, messages.DeviceInfo | None]).validate_python
        self._read_health = TypeAdapter(dict[str, messages.DeviceHealth]).validate_python
        self._eeg: messages.DeviceInfo | None = None
        self._health: dict[str, messages.DeviceHealth] | None = None
        self._heard_s = time.monotonic()

    def observe(self) -> Observation:
        while received := self._subscriber.receive(0):
            self._take(*received)
        if time.monotonic() - self._heard_s > _STALE_S:
            return Observation(problem=_UNHEARD, is_complete=True)
        seen = Observation(activity="From the daemon's health, which has no sizes or impedances.")
        if self._health is None:
            return seen
        if self._eeg:
            seen.eeg_board, seen.sites = self._eeg["board"], tuple(self._eeg["channels"])
        for device in _DEVICES:
            health = self._health[device]
            if health["state"] != "not_configured":
                seen.devices[device] = DeviceState(
                    device,
                    self._heard_s,
                    health["state"],
                    health["problem"],
                    health["firmware"],
                    health["battery_v"],
                )
                if self._wants_quality:
                    quality = health["quality"]
                    seen.readings |= {s: _reading(quality[s]) for s in MODALITIES if s in quality}
        seen.is_complete = all(
            state.link != "connecting" for state in seen.devices.values()
        ) and all(reading.fault != "warming_up" for reading in seen.readings.values())
        return seen

    def _take(self, topic: str, payload: dict[str, Any]) -> None:
        try:
            if topic == "info":
                self._eeg = self._read_devices(payload.get("devices"))["eeg"]
            elif topic == "health":
                self._health = self._read_health(payload.get("devices"))
                self._heard_s = time.monotonic()
        except ValidationError:
            return  # Anyone may have published it. With nothing better, the wait runs out.


def _reading(quality: messages.Quality) -> Reading:
    bad = {channel["site"]: channel["reason"] for channel in quality["bad_channels"]}
    return Reading(quality["reason"], caution=quality["warning"], bad_channels=bad)
