"""The health message: devices, signal quality and the baseline's progress."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping

from edge.config.settings import Config
from edge.dsp.reading import Reading
from edge.engine.events import MicrophoneReport
from edge.engine.sensing import Sensing
from edge.modalities.table import MODALITIES
from edge.wire import messages
from firmware_bridge.stream import Device, Signal

PERIOD_S = 1.0
_RATE_OVER_REPORTS = 5
_VOICE_LOST_AFTER_S = 5.0
_VOICE_LOST = "The voice has stopped, so nothing is heard or spoken. Start affectd voice again."


class HealthReporter:
    def __init__(self, config: Config, sensing: Sensing, opened_s: float) -> None:
        self.readings: Mapping[Signal, Reading] = {}
        """Those of the latest hop."""
        self.due_s = opened_s + PERIOD_S
        self._sensing = sensing
        self._signals_of = {
            device: [s for s in its.signals if s in MODALITIES and config.device_of(s) == device]
            for device, its in config.devices.items()
        }
        self._counts: dict[Device, deque[tuple[float, int]]] = defaultdict(
            lambda: deque(maxlen=_RATE_OVER_REPORTS)
        )

    def tick(
        self, now_s: float, recording: messages.RecordingHealth, microphone: MicrophoneReport | None
    ) -> list[messages.Message]:
        if now_s < self.due_s:
            return []
        self.due_s += (math.floor((now_s - self.due_s) / PERIOD_S) + 1) * PERIOD_S
        readings = {signal: self._reading(signal, now_s) for signal in MODALITIES}
        health = messages.Health(
            devices={device: self._device(device, readings) for device in self._signals_of},
            baseline=self._baseline(now_s, readings),
            recording=recording,
            microphone=_microphone(now_s, microphone) if microphone else None,
            kernels=self._sensing.kernels,
        )
        return [messages.Message("health", health)]

    def _reading(self, signal: Signal, now_s: float) -> Reading:
        """The last window's verdict, unless the signal has died since."""
        now = self._sensing.check_alive(signal, now_s)
        if now.fault:
            return now
        last = self.readings.get(signal)
        if last is None or last.fault == "absent":
            return Reading("warming_up", bad_channels=now.bad_channels)
        if not now.bad_channels:
            return last
        return Reading(last.fault, None, last.caution, last.bad_channels | now.bad_channels)

    def _device(self, device: Device, readings: Mapping[Signal, Reading]) -> messages.DeviceHealth:
        state = self._sensing.devices.get(device)
        signals = self._signals_of[device]
        ring = next(filter(None, map(self._sensing.rings.get, signals)), None)
        is_flowing = any(readings[signal].fault != "absent" for signal in signals)
        counts, rate_hz = self._counts[device], 0.0
        if ring and is_flowing:
            counts.append((ring.end_s, ring.received))
            first_s, first_count = counts[0]
            span_s = ring.end_s - first_s
            rate_hz = (ring.received - first_count) / span_s if span_s > 0 else ring.stream.rate_hz
        else:
            counts.clear()

        link = state.link if state else "streaming"
        if link == "streaming" and not is_flowing:
            link = "silent" if ring else "connecting"
        return {
            "state": link if state or ring else "not_configured",
            "problem": state.problem if state else None,
            "rate_hz": round(10 * rate_hz) / 10,
            "lost_samples": ring.lost if ring else 0,
            "firmware": state.firmware if state else None,
            "battery_v": round(state.battery_v, 2) if state and state.battery_v else None,
            "quality": {signal: self._quality(signal, readings[signal]) for signal in signals},
        }

    def _quality(self, signal: Signal, reading: Reading) -> messages.Quality:
        quality: messages.Quality = {
            "usable": reading.fault is None,
            "reason": reading.fault,
            "warning": reading.caution,
            "bad_channels": [{"site": s, "reason": why} for s, why in reading.bad_channels.items()],
        }
        if MODALITIES[signal].has_sites and (ring := self._sensing.rings.get(signal)):
            quality["sites"] = list(ring.stream.channels)
        return quality

    def _baseline(
        self, now_s: float, readings: Mapping[Signal, Reading]
    ) -> messages.BaselineHealth:
        baselines, first_s = self._sensing.baselines, self._sensing.first_sample_s
        collecting = [signal for signal, baseline in baselines.items() if baseline.is_collecting]
        alive = [baselines[s] for s in collecting if readings[s].fault in (None, "warming_up")]
        # A dead signal never finishes, so it counts only while no other has.
        is_under_way = bool(alive) or 0 < len(collecting) == len(baselines)
        remaining_s, progress = (None, 0.0) if is_under_way else (0.0, 1.0)
        if alive and first_s is not None and self._sensing.kernels != "compiling":
            furthest = min(alive, key=lambda baseline: baseline.remaining_s(now_s, first_s))
            remaining_s = round(furthest.remaining_s(now_s, first_s), 1)
            progress = round(furthest.progress(now_s, first_s), 2)
        return {
            "state": baselines.state,
            "collecting": is_under_way,
            "progress": progress,
            "remaining_s": remaining_s,
        }


def _microphone(now_s: float, report: MicrophoneReport) -> messages.MicrophoneHealth:
    if now_s - report.time_s <= _VOICE_LOST_AFTER_S:
        return report.health
    return report.health | {
        "state": "lost",
        "problem": _VOICE_LOST,
        "level_db": None,
        "speaks": False,
    }
