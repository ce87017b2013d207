"""The dongle, known by listing alone: unrelated adapters share its USB id."""

from pathlib import Path

from firmware_bridge.checks import Host, offer, port_checks, real_port
from firmware_bridge.source import Checks, Outcome

_DONGLE_USB_ID = (0x0403, 0x6015)
_SMOOTH_LATENCY_MS = 2


def dongle_checks(pattern: str | None, host: Host) -> Checks:
    checks = port_checks("eeg", pattern, lambda: _suggestion(host))
    if port := real_port(pattern):
        checks["latency timer"] = lambda: _check_latency(port.name, host)
    return checks


def dongles(host: Host) -> list[Path]:
    """The ports that may be one, under the name that survives replugging, where there is one."""
    lasting = {link.resolve(): link for link in host.dev.glob("serial/by-id/*")}
    listed = (Path(p.device) for p in host.list_ports() if (p.vid, p.pid) == _DONGLE_USB_ID)
    named = {link for link in lasting.values() if "FT231X" in link.name}
    return sorted(named | {lasting.get(port, port) for port in listed})


def _suggestion(host: Host) -> str:
    if ports := dongles(host):
        return offer(ports, "eeg", "the OpenBCI dongle (unplug it to be sure)")
    return "No OpenBCI dongle is plugged in."


def _check_latency(tty: str, host: Host) -> Outcome:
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
