"""This computer's Bluetooth adapter, as sysfs shows it."""

from firmware_bridge.checks import Host
from firmware_bridge.source import Outcome


def adapter_fault(host: Host) -> Outcome | None:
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
    return None
