"""Observations from a running daemon's messages, which leave its ports alone."""

import time
from typing import Any

from pydantic import TypeAdapter, ValidationError

from edge.config.settings import Config
from edge.doctor.sensors import Observation, SignalState, pins_of
from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from edge.wire import messages
from edge.wire.client import TIMEOUTS_S, DaemonClient
from firmware_bridge.stream import DeviceState

TOPICS = ("info", "health")
_UNHEARD = (
    "The daemon sends no health that this account can read. Check that it is still running and "
    "that the broker lets the account read health, or stop the daemon and run doctor again."
)
_INFO = TypeAdapter(dict[str, messages.DeviceInfo | None])
_HEALTH = TypeAdapter(dict[str, messages.DeviceHealth])
_MICROPHONE: TypeAdapter[messages.MicrophoneHealth | None] = TypeAdapter(
    messages.MicrophoneHealth | None
)


class DaemonObserver:
    def __init__(self, config: Config, daemon: DaemonClient, *, wants_quality: bool) -> None:
        self._sources, self._daemon = config.sources, daemon
        self._modalities = MODALITIES if wants_quality else {}
        self._info: dict[str, messages.DeviceInfo | None] = {}
        self._health: dict[str, messages.DeviceHealth] | None = None
        self._heard_s = time.monotonic()
        self.microphone: messages.MicrophoneHealth | None = None

    @property
    def has_health(self) -> bool:
        return self._health is not None

    def observe(self) -> Observation:
        while received := self._daemon.receive(0):
            self._take(*received)
        if time.monotonic() - self._heard_s > TIMEOUTS_S["health"]:
            return Observation(problem=_UNHEARD, is_complete=True)
        seen = Observation(activity="From the daemon's health, which has no sizes or impedances.")
        if self._health is None:
            return seen
        for device, source in self._sources.items():
            health, info = self._health.get(device), self._info.get(device)
            if health is None or health["state"] == "not_configured":
                continue
            board = seen.boards[device] = info["board"] if info else None
            seen.devices[device] = DeviceState(
                device,
                self._heard_s,
                health["state"],
                health["problem"],
                health["firmware"],
                health["battery_v"],
            )
            for signal, modality in self._modalities.items():
                if quality := health["quality"].get(signal):
                    sites = info["channels"] if info and modality.has_sites else ()
                    # The config's have the skipped pins too, but a stream may name its own.
                    if not set(read := quality.get("sites", [])) <= set(sites):
                        sites = read
                    pins = pins_of(source, board, sites)
                    seen.signals[signal] = SignalState(_reading(quality), pins=pins)
        seen.is_complete = all(
            state.link != "connecting" for state in seen.devices.values()
        ) and all(state.reading.fault != "warming_up" for state in seen.signals.values())
        return seen

    def _take(self, topic: str, payload: dict[str, Any]) -> None:
        try:
            if topic == "info":
                self._info = _INFO.validate_python(payload.get("devices"))
            elif topic == "health":
                self._health = _HEALTH.validate_python(payload.get("devices"))
                self.microphone = _MICROPHONE.validate_python(payload.get("microphone"))
                self._heard_s = time.monotonic()
        except ValidationError:
            return  # Anyone may have published it. With nothing better, the wait runs out.


def _reading(quality: messages.Quality) -> Reading:
    bad = {channel["site"]: channel["reason"] for channel in quality["bad_channels"]}
    return Reading(quality["reason"], caution=quality["warning"], bad_channels=bad)
