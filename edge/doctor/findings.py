"""Verdicts on each device, signal and electrode, with what to do about them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from edge.common.errors import AffectdError
from edge.doctor.sensors import Observation, SignalState
from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from firmware_bridge.errors import BridgeError
from firmware_bridge.source import Outcome, Source, Status
from firmware_bridge.stream import Device, DeviceState

_ANY_SIGNAL = {
    "gaps": "Too many samples are lost. Bring the device closer, away from Wi-Fi and USB 3 gear.",
    "low_rate": "The sample rate is too low. Raise it, or use another device.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Status
    message: str


@dataclass(frozen=True, slots=True)
class Channel:
    pin: str
    site: str
    size_uv: float | None
    impedance_kohm: float | None
    """Infinite if it is open."""
    status: Status
    verdict: str
    advice: str | None


@dataclass(frozen=True, slots=True)
class Report:
    checks: list[Finding]
    signals: list[Finding]
    channels: list[Channel]
    activity: str = ""
    is_complete: bool = False

    def count(self, status: Status) -> int:
        return sum(finding.status == status for finding in (*self.checks, *self.signals))

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": not self.count("fault"),
            "complete": self.is_complete,
            "checks": [asdict(finding) for finding in (*self.checks, *self.signals)],
            "channels": [
                asdict(channel)
                | {"size_uv": _number(channel.size_uv)}
                | {"impedance_kohm": _number(channel.impedance_kohm)}
                for channel in self.channels
            ],
        }


def _number(value: float | None) -> float | None:
    return round(value, 1) if value is not None and math.isfinite(value) else None


def attempt(check: str, examine: Callable[[], Outcome]) -> Finding:
    """Whatever goes wrong in one check is its finding, so that the others still run."""
    try:
        return Finding(check, *examine())
    except (AffectdError, BridgeError) as error:
        return Finding(check, "fault", str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return Finding(check, "fault", f"{place}{error.strerror}. Check it and its permissions.")
    except Exception as error:  # noqa: BLE001 - its text is left out, as it could hold a secret.
        return Finding(
            check, "fault", f"The check itself failed ({type(error).__name__}). Please report it."
        )


def judge_devices(seen: Observation, sources: Mapping[Device, Source]) -> list[Finding]:
    findings: list[Finding] = []
    for device, state in seen.devices.items():
        firmware: Outcome = "not checked", "The device is not streaming."
        battery = firmware
        if state.link == "streaming":
            source, firmware = sources[device], ("not checked", "The board does not report it.")
            if state.firmware is not None:
                firmware = source.check_firmware(state.firmware)
            battery = source.check_battery(seen.boards[device], state.battery_v)
        outcomes = {"link": _link(state), "firmware": firmware, "battery": battery}
        findings += (Finding(f"{device} {check}", *found) for check, found in outcomes.items())
    return findings


def _link(state: DeviceState) -> Outcome:
    if state.link == "streaming":
        return ("warning", state.problem) if state.problem else ("ok", "It answers and streams.")
    if state.link == "connecting":
        return "not checked", "It had not answered yet."
    return "fault", state.problem or "It sends nothing. Check its switch, battery and range."


def judge_signals(seen: Observation, most_kohm: float) -> tuple[list[Finding], list[Channel]]:
    findings, all_channels = [], []
    for signal, state in seen.signals.items():
        fitting, channels = MODALITIES[signal].fitting, []
        for site, pin in state.pins.items() if state.reading.fault != "absent" else ():
            kohm = seen.impedances_kohm.get(site)
            status, verdict = _channel_verdict(state.reading, site, kohm, most_kohm)
            # A railed channel would read as a quiet one.
            size_uv = None if verdict == "railed" else state.sizes_uv.get(site)
            advice = fitting.channel_advice.get(verdict)
            channels.append(Channel(pin, site, size_uv, kohm, status, verdict, advice))
        outcome = _signal_verdict(state, channels, _ANY_SIGNAL | dict(fitting.advice))
        findings.append(Finding(fitting.name or signal, *outcome))
        all_channels += channels
    if seen.impedance_problem:
        findings.append(Finding("impedance", "warning", f"Cut short. {seen.impedance_problem}"))
    return findings, all_channels


def _channel_verdict(
    reading: Reading, site: str, kohm: float | None, most_kohm: float
) -> tuple[Status, str]:
    if site in reading.bad_channels:
        return "fault", reading.bad_channels[site]
    if kohm is not None and kohm > most_kohm:
        return "warning", "open" if math.isinf(kohm) else "poor"
    # The gates judge no single channel in a window that is short or full of holes.
    if reading.fault in ("warming_up", *_ANY_SIGNAL):
        return "not checked", "waiting"
    return "ok", "good"


def _signal_verdict(state: SignalState, channels: list[Channel], advice: dict[str, str]) -> Outcome:
    reading = state.reading
    if reading.fault == "absent":
        return "not checked", "No samples."
    if reading.fault == "warming_up":
        return "not checked", "Too few seconds of signal so far."
    if fault := reading.fault:
        return "fault", advice.get(fault, f"Unusable ({fault}). Fit the sensor again.")
    n_good = sum(channel.status == "ok" for channel in channels)
    found = (
        f"{n_good} of {len(channels)} channels are good" if channels else state.value or "Usable"
    )
    if reading.bad_channels:
        return "fault", f"{found}. The daemon leaves out {', '.join(reading.bad_channels)}."
    if caution := reading.caution:
        return "warning", f"{found}, but {advice.get(caution, f'{caution}.')}"
    return "ok" if n_good == len(channels) else "warning", f"{found}."
