"""This computer's end of the Shimmer's Bluetooth link, as sysfs shows it."""

from pathlib import Path

from firmware_bridge.checks import Host, offer, port_checks, real_port
from firmware_bridge.source import Checks, Outcome


def bluetooth_checks(pattern: str | None, host: Host) -> Checks:
    checks = port_checks("shimmer", pattern, lambda: _suggestion(host))
    if pattern:
        checks["bluetooth"] = lambda: _check_link((real_port(pattern) or Path(pattern)).name, host)
    return checks


def _suggestion(host: Host) -> str:
    if ports := sorted(host.dev.glob("rfcomm[0-9]*")):
        return offer(ports, "shimmer", "the Shimmer")
    return "No Bluetooth port is bound: pair the Shimmer, then sudo rfcomm bind 0 ADDRESS 1"


def _check_link(tty: str, host: Host) -> Outcome:
    if not tty.startswith("rfcomm"):
        return "not checked", "shimmer.port is not an RFCOMM port."
    if not any(host.sys.glob("class/bluetooth/hci*")):
        return "fault", (
            "There is no Bluetooth adapter. Plug one in, or on a Pi remove dtoverlay=disable-bt "
            "from config.txt."
        )
    switches = [
        switch
        for switch in host.sys.glob("class/rfkill/*")
        if host.attribute(switch, "type") == "bluetooth"
    ]
    blocks = [
        {kind for kind in ("soft", "hard") if host.attribute(switch, kind) == "1"}
        for switch in switches
    ]
    if blocks and all(blocks):  # One adapter is enough; the other may be off on purpose.
        if {"soft"} in blocks:
            return "fault", "Bluetooth is blocked. Run sudo rfkill unblock bluetooth"
        return "fault", "Bluetooth is off at a hardware switch. Turn that on."

    address, channel = (host.attribute("class/tty", tty, name) for name in ("address", "channel"))
    number = tty.removeprefix("rfcomm") if tty[6:].isdecimal() else "0"
    bind = f"sudo rfcomm bind {number} {address or 'ADDRESS'} 1"
    if address is None:
        return "fault", f"{tty} is not bound. Pair the Shimmer (PIN 1234), then run {bind}"
    if channel != "1":
        return "fault", (
            f"{tty} is bound to channel {channel}, and the Shimmer listens on 1. "
            f"Run sudo rfcomm release {number}; {bind}"
        )
    return "ok", f"{tty} is bound to {address}."
