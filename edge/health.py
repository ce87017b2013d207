"""The health message: devices, signal quality and the baseline's progress."""

from collections import deque
from collections.abc import Mapping

from edge import messages
from edge.affect.estimator import Estimator
from edge.intake import Intake
from edge.signals.reading import Reading
from firmware_bridge.samples import DEVICE_OF, SIGNALS, Device, Signal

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
        readings = {signal: self._reading(signal, now_s) for signal in SIGNALS}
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
        return Reading(last.fault, None, last.caution, last.bad_channels | now.bad_channels)

    def _device(self, device: Device, readings: Mapping[Signal, Reading]) -> messages.DeviceHealth:
        signals = _SIGNALS_OF[device]
        state = self._intake.devices.get(device)
        rings = [self._intake.rings[s] for s in signals if s in self._intake.rings]
        is_flowing = any(readings[signal].fault != "absent" for signal in signals)

        counts, rate_hz = self._counts[device], 0.0
        if is_flowing:
            counts.append((rings[0].end_s, rings[0].received))
            span_s = counts[-1][0] - counts[0][0]
            received = counts[-1][1] - counts[0][1]
            rate_hz = received / span_s if span_s > 0 else rings[0].stream.rate_hz
        else:
            counts.clear()

        link = state.link if state else "streaming"
        if link == "streaming" and not is_flowing:
            link = "silent" if rings else "connecting"
        return {
            "state": link if state or rings else "not_configured",
            "problem": state.problem if state else None,
            "rate_hz": round(rate_hz, 1),
            "lost_samples": rings[0].lost if rings else 0,
            "firmware": state.firmware if state else None,
            "battery_v": round(state.battery_v, 2) if state and state.battery_v else None,
            "quality": {signal: _quality(readings[signal]) for signal in signals},
        }

    def _baseline(
        self, now_s: float, estimator: Estimator, readings: Mapping[Signal, Reading]
    ) -> messages.BaselineHealth:
        baselines, first_s = estimator.baselines, self._intake.first_sample_s
        collecting = {s: baseline for s, baseline in baselines.items() if baseline.is_collecting}
        alive = [b for s, b in collecting.items() if readings[s].fault in (None, "warming_up")]
        # A dead signal never finishes, so it counts only while no other has.
        is_under_way = bool(alive) or 0 < len(collecting) == len(baselines)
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
    return {
        "usable": reading.fault is None,
        "reason": reading.fault,
        "warning": reading.caution,
        "bad_channels": [{"site": s, "reason": why} for s, why in reading.bad_channels.items()],
    }
