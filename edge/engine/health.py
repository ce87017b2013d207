"""The health message: devices, signal quality and the baseline's progress."""

from collections import deque
from collections.abc import Mapping

from edge.affect.estimator import Estimator
from edge.dsp.reading import Reading
from edge.engine.intake import Intake
from edge.wire import messages
from firmware_bridge.stream import DEVICE_OF, SIGNALS, Device, Signal

PERIOD_S = 1.0
_RATE_OVER_REPORTS = 5
_SIGNALS_OF: dict[Device, tuple[Signal, ...]] = {"eeg": ("eeg",), "shimmer": ("ppg", "eda")}


class HealthReporter:
    def __init__(self, intake: Intake) -> None:
        self.readings: Mapping[Signal, Reading] = {}
        """Those of the latest hop."""
        self._intake = intake
        self._counts: dict[Device, deque[tuple[float, int]]] = {
            device: deque(maxlen=_RATE_OVER_REPORTS) for device in DEVICE_OF.values()
        }

    def report(
        self, now_s: float, estimator: Estimator, recording: messages.RecordingHealth
    ) -> messages.Health:
        # Loops, not comprehensions, in this file: each of those is a function of its own, and
        # one that has not run for a second costs more to fetch than to run.
        readings = {}
        for signal in SIGNALS:
            readings[signal] = self._reading(signal, now_s)
        return {
            "devices": {
                "eeg": self._device("eeg", readings),
                "shimmer": self._device("shimmer", readings),
            },
            "baseline": self._baseline(now_s, estimator, readings),
            "recording": recording,
        }

    def _reading(self, signal: Signal, now_s: float) -> Reading:
        """The last window's verdict, unless the signal has died since."""
        now = self._intake.glance(signal, now_s)
        if now.fault:
            return now
        last = self.readings.get(signal)
        if last is None or last.fault == "absent":
            return Reading("warming_up", bad_channels=now.bad_channels)
        if not now.bad_channels:
            return last
        return Reading(last.fault, None, last.caution, last.bad_channels | now.bad_channels)

    def _device(self, device: Device, readings: Mapping[Signal, Reading]) -> messages.DeviceHealth:
        state = self._intake.devices.get(device)
        ring, is_flowing = None, False
        quality: dict[str, messages.Quality] = {}
        for signal in _SIGNALS_OF[device]:
            ring = ring or self._intake.rings.get(signal)
            is_flowing |= readings[signal].fault != "absent"
            quality[signal] = _quality(readings[signal])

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
            "quality": quality,
        }

    def _baseline(
        self, now_s: float, estimator: Estimator, readings: Mapping[Signal, Reading]
    ) -> messages.BaselineHealth:
        baselines, first_s = estimator.baselines, self._intake.first_sample_s
        collecting, alive = 0, []
        for signal, baseline in baselines.items():
            if baseline.is_collecting:
                collecting += 1
                if readings[signal].fault in (None, "warming_up"):
                    alive.append(baseline)
        # A dead signal never finishes, so it counts only while no other has.
        is_under_way = bool(alive) or 0 < collecting == len(baselines)
        remaining_s, progress = (None, 0.0) if is_under_way else (0.0, 1.0)
        if alive and first_s is not None:
            furthest = min(alive, key=lambda baseline: baseline.remaining_s(now_s, first_s))
            remaining_s = round(furthest.remaining_s(now_s, first_s), 1)
            progress = round(furthest.progress(now_s, first_s), 2)
        return {
            "state": estimator.baseline_state,
            "collecting": is_under_way,
            "progress": progress,
            "remaining_s": remaining_s,
        }


def _quality(reading: Reading) -> messages.Quality:
    quality: messages.Quality = {
        "usable": reading.fault is None,
        "reason": reading.fault,
        "warning": reading.caution,
        "bad_channels": [],
    }
    for site, why in reading.bad_channels.items():
        quality["bad_channels"].append({"site": site, "reason": why})
    return quality
