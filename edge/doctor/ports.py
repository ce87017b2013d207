"""Serial ports, known by listing alone: unrelated adapters share the dongle's USB id."""

import grp
import json
import os
from pathlib import Path

from edge.config.settings import Config
from edge.doctor import bluetooth
from edge.doctor.finding import Finding, Outcome, attempt
from edge.doctor.host import Host
from firmware_bridge.errors import BridgeError
from firmware_bridge.port import resolve
from firmware_bridge.stream import Device

_DONGLE_USB_ID = (0x0403, 0x6015)
_SMOOTH_LATENCY_MS = 2


def check_ports(config: Config, host: Host) -> list[Finding]:
    """Ports, permissions, the latency timer and Bluetooth. Nothing is opened."""
    findings = []
    patterns: dict[Device, str | None] = {"eeg": config.eeg.port, "shimmer": config.shimmer.port}
    for device, pattern in patterns.items():
        findings += _check_device(device, pattern, config, host)
    return findings


def _check_device(device: Device, pattern: str | None, config: Config, host: Host) -> list[Finding]:
    findings = [attempt(f"{device} port", lambda: _port(device, pattern, config, host))]
    if not pattern:
        return findings
    try:
        port = Path(resolve(pattern)).resolve()
    except (BridgeError, OSError):  # The finding on the port has said why.
        port = Path(pattern)
    else:
        findings.append(attempt(f"{device} permission", lambda: _permission(port)))
        if device == "eeg":
            findings.append(attempt("latency timer", lambda: _latency(port.name, host)))
    if device == "shimmer":
        findings.append(attempt("bluetooth", lambda: bluetooth.check_link(port.name, host)))
    return findings


def _port(device: Device, pattern: str | None, config: Config, host: Host) -> Outcome:
    if not pattern:
        if device == "eeg" and config.eeg.is_present:
            return "not checked", "No port is set, so BrainFlow looks for the board itself."
        return "not checked", f"{device}.port is not set. {_suggestion(device, host)}"
    try:
        path = Path(resolve(pattern))
    except BridgeError as error:
        return "fault", f"{error} {_suggestion(device, host)}"
    if not path.is_char_device():
        return "fault", f"{path} is not a serial port. {_suggestion(device, host)}"
    return "ok", f"{path} is {path.resolve()}." if path.is_symlink() else f"{path} is there."


def _suggestion(device: Device, host: Host) -> str:
    ports = _dongles(host) if device == "eeg" else sorted(host.dev.glob("rfcomm[0-9]*"))
    if not ports:
        return (
            "No OpenBCI dongle is plugged in."
            if device == "eeg"
            else "No Bluetooth port is bound: pair the Shimmer, then sudo rfcomm bind 0 ADDRESS 1"
        )
    lines = " or ".join(f"port = {json.dumps(str(port))}" for port in ports)
    what = "the OpenBCI dongle (unplug it to be sure)" if device == "eeg" else "the Shimmer"
    return f"If this is {what}, write under [{device}]: {lines}"


def _dongles(host: Host) -> list[Path]:
    """Under the name that survives replugging, where there is one."""
    lasting = {link.resolve(): link for link in host.dev.glob("serial/by-id/*")}
    listed = (Path(p.device) for p in host.list_ports() if (p.vid, p.pid) == _DONGLE_USB_ID)
    named = {link for link in lasting.values() if "FT231X" in link.name}
    return sorted(named | {lasting.get(port, port) for port in listed})


def _permission(port: Path) -> Outcome:
    if os.access(port, os.R_OK | os.W_OK, effective_ids=True):
        return "ok", f"This user may open {port}."
    stat = port.stat()
    groups = [group.gr_name for group in grp.getgrall() if group.gr_gid == stat.st_gid != 0]
    fix = (
        f"Run sudo usermod -aG {groups[0]} $USER, then log in again."
        if groups and stat.st_mode & 0o060 == 0o060
        else 'Give it GROUP="dialout", MODE="0660" in a udev rule, and join that group.'
    )
    return "fault", f"This user may not open {port}. {fix}"


def _latency(tty: str, host: Host) -> Outcome:
    timer = host.sys / "bus/usb-serial/devices" / tty / "latency_timer"
    latency_ms = host.attribute(timer)
    if latency_ms is None:
        return "not checked", "The port is not an FTDI adapter's, so it has none."
    if int(latency_ms) <= _SMOOTH_LATENCY_MS:
        return "ok", f"{latency_ms} ms."
    return "warning", (
        f"{latency_ms} ms, so packets come in clumps. affectd copes; for 1 ms, install "
        f"70-affectd.rules, or until the next replugging: echo 1 | sudo tee {timer}"
    )
