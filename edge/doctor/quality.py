"""Verdicts on each signal and each electrode, with what to do about them."""

import math
from dataclasses import dataclass

from edge.doctor.finding import Finding, Outcome, Status
from edge.doctor.observation import Observation
from edge.dsp.reading import Reading
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Signal

_NAMES: dict[Signal, str] = {"eeg": "eeg", "ppg": "pulse", "eda": "skin conductance"}
_ANY_SIGNAL = {
    "gaps": "Too many samples are lost. Bring the device closer, away from Wi-Fi and USB 3 gear.",
    "low_rate": "The sample rate is too low. Raise it, or use another device.",
}
_SHARED_LEADS = "Check the reference (SRB) and bias electrodes first: every channel needs them."
_ADVICE: dict[Signal, dict[str, str]] = {
    "eeg": {
        "railed": f"Most channels are railed. {_SHARED_LEADS}",
        "flat": f"Most channels are flat or all alike. {_SHARED_LEADS}",
        "noisy": f"Most channels are noisy. {_SHARED_LEADS}",
        "motion": "Movement spoils it. Ask the person to sit still and relax the jaw.",
    },
    "ppg": {
        "flat": "Flat. Push the probe's plug fully in, and put the probe on a finger or earlobe.",
        "railed": "Railed. Seat the probe again, and shade it from bright light.",
        "noisy": "No pulse is found. Warm the hand, and fit the probe snugly but not tightly.",
        "motion": "Movement spoils it. Rest the hand, and tape down the cable.",
    },
    "eda": {
        "no_contact": "No contact. Strap both electrodes to the fingers, and check their leads.",
        "railed": "Short circuit. Keep the two electrodes apart, and dry the skin between them.",
        "flat": "The value is frozen. Switch the Shimmer off and on.",
        "noisy": "Noisy. Tighten the straps, and rest the hand.",
    },
}
_CHANNEL_ADVICE = {
    "railed": "Reseat the electrode and check its lead. If it stays railed, lower eeg.gain.",
    "flat": "Check that its lead is on the right pin and is not shorted to the reference.",
    "noisy": "Part the hair, add gel or press it down, and keep its lead away from mains cables.",
    "open": "No current flows. Check its lead, and that it touches the scalp.",
    "poor": "High impedance. Part the hair, clean the skin, and add gel or press it down.",
}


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


def judge_channels(seen: Observation, most_kohm: float) -> list[Channel]:
    reading = seen.readings.get("eeg")
    if reading is None or reading.fault == "absent":
        return []
    channels = []
    for site, pin in seen.pins.items():
        size_uv, kohm = seen.sizes_uv.get(site), seen.impedances_kohm.get(site)
        status, verdict = _channel_verdict(reading, site, kohm, most_kohm)
        if verdict == "railed":
            size_uv = None  # A railed channel would read as a quiet one.
        advice = _CHANNEL_ADVICE.get(verdict)
        channels.append(Channel(pin, site, size_uv, kohm, status, verdict, advice))
    return channels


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


def check_signals(seen: Observation, channels: list[Channel]) -> list[Finding]:
    findings = [
        Finding(_NAMES[signal], *_outcome(signal, seen, channels)) for signal in seen.readings
    ]
    if seen.impedance_problem:
        findings.append(Finding("impedance", "warning", f"Cut short. {seen.impedance_problem}"))
    return findings


def _outcome(signal: Signal, seen: Observation, channels: list[Channel]) -> Outcome:
    reading = seen.readings[signal]
    if reading.fault == "absent":
        return "not checked", "No samples."
    if reading.fault == "warming_up":
        return "not checked", "Too few seconds of signal so far."
    if reading.fault:
        advice = (_ANY_SIGNAL | _ADVICE[signal]).get(reading.fault)
        return "fault", advice or f"Unusable ({reading.fault}). Fit the sensor again."
    if signal == "eeg":
        return _cap(reading, channels)
    if signal == "ppg":
        if reading.features is None:
            return "ok", "Usable."
        interval_ms = reading.features[MODALITIES["ppg"].features.index("HRV_MeanNN")]
        return "ok", f"{60_000 / interval_ms:.0f} beats a minute."
    level = "Usable" if seen.skin_us is None else f"{seen.skin_us:.2f} µS"
    if reading.caution:
        return "warning", (
            f"{level}, but under the Shimmer's rated span. Warm the hand, use gel, and give the "
            "electrodes five minutes."
        )
    return "ok", f"{level}."


def _cap(reading: Reading, channels: list[Channel]) -> Outcome:
    n_good = sum(channel.status == "ok" for channel in channels)
    count = f"{n_good} of {len(channels)} channels are good" if channels else "Usable"
    if reading.bad_channels:
        return "fault", f"{count}. The daemon leaves out {', '.join(reading.bad_channels)}."
    return "ok" if n_good == len(channels) else "warning", f"{count}."
