"""Findings on each device's link, firmware and battery."""

from edge.doctor.finding import Finding, Outcome
from edge.doctor.observation import Observation
from firmware_bridge.sources.shimmer.units import LOW_BATTERY_V
from firmware_bridge.stream import DeviceState


def check_devices(seen: Observation) -> list[Finding]:
    findings = []
    for device, state in seen.devices.items():
        findings.append(Finding(f"{device} link", *_link(state)))
        if state.link == "streaming":
            firmware, battery = _firmware(state), _battery(state, seen.has_cyton)
        else:
            firmware = battery = "not checked", "The device is not streaming."
        findings += [
            Finding(f"{device} firmware", *firmware),
            Finding(f"{device} battery", *battery),
        ]
    return findings


def _link(state: DeviceState) -> Outcome:
    if state.link == "streaming":
        return "ok", "It answers and streams."
    if state.link == "connecting":
        return "not checked", "It had not answered yet."
    return "fault", state.problem or "It sends nothing. Check its switch, battery and range."


def _firmware(state: DeviceState) -> Outcome:
    if state.firmware is None:
        return "not checked", "The board does not report it."
    if state.device == "eeg" and state.firmware.split(".")[0] in ("1", "2"):
        return "warning", (
            f"Version {state.firmware} is older than the 3.1.2 that the driver was written for. "
            "If the board refuses a setting, update it."
        )
    return "ok", f"{state.firmware}."


def _battery(state: DeviceState, has_cyton: bool) -> Outcome:
    if state.battery_v is None:
        if state.device == "shimmer":
            return "not checked", "This firmware gives no reading. Start with a full charge."
        who = "The Cyton has" if has_cyton else "affectd takes"
        return "not checked", f"{who} no reading of it. Start with a full charge."
    if state.battery_v < LOW_BATTERY_V:
        return "warning", f"{state.battery_v:.2f} V is low. Charge it before the session."
    return "ok", f"{state.battery_v:.2f} V."
