"""This computer's end of the Shimmer's Bluetooth link, as sysfs and the Shimmer itself show it."""

import re
from pathlib import Path

from firmware_bridge.checks import Host, offer, port_checks, real_port
from firmware_bridge.port import CHANNEL_ADVICE
from firmware_bridge.source import Checks, Outcome


def bluetooth_checks(pattern: str | None, host: Host) -> Checks:
    checks = port_checks("shimmer", pattern, lambda: _suggestion(host))
    if pattern:
        checks["bluetooth"] = lambda: _check_link((real_port(pattern) or Path(pattern)).name, host)
    return checks


def _suggestion(host: Host) -> str:
    if ports := sorted(host.dev.glob("rfcomm[0-9]*")):
        return offer(ports, "shimmer", "the Shimmer")
    return f"No Bluetooth port is bound. {_binding('0')}"


def _binding(number: str) -> str:
    return (
        f"Pair the Shimmer (PIN 1234), then run sudo rfcomm bind {number} ADDRESS CHANNEL. "
        + CHANNEL_ADVICE.format("ADDRESS")
    )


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
    if address is None:
        return "fault", f"{tty} is not bound. {_binding(number)}"
    bound = f"{tty} is bound to {address}, channel {channel}"
    if not (served := _served_channels(address, host)):
        advice = CHANNEL_ADVICE.format(address)
        return "ok", f"{bound}, which could not be looked up. Check it if the link fails: {advice}"
    if channel not in served:
        return "fault", (
            f"{bound}, and the Shimmer listens on {served[0]}. Run attach.sh again, or "
            f"sudo rfcomm release {number}; sudo rfcomm bind {number} {address} {served[0]}"
        )
    return "ok", f"{bound}."


def _served_channels(address: str, host: Host) -> list[str]:
    """Of its serial port. None are known if it is off, or without BlueZ's sdptool."""
    records = host.output("sdptool", "search", "--bdaddr", address, "SP")
    return re.findall(r"(?m)^\s*Channel: (\d+)", records)
