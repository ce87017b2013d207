"""Finding a Shimmer by its Bluetooth name. No port is opened: that would change its settings."""

import re

from firmware_bridge.checks import Host
from firmware_bridge.port import CHANNEL_ADVICE
from firmware_bridge.source import Found

_SIGNALS = ("ppg", "eda")
_NAME = re.compile(r"(?i)shimmer|RN42-|RN4678-")
"""With old firmware it goes by the name of its radio."""


def find_shimmers(host: Host) -> list[Found]:
    names = dict(re.findall(r"(?m)^Device (\S+) (.*)", host.output("bluetoothctl", "devices")))
    found = [
        Found(f"Shimmer3 on {link}", _SIGNALS, {"port": str(link)})
        for link in sorted(host.dev.glob("shimmer3*"))
        if link.exists()
    ]
    for port in sorted(host.dev.glob("rfcomm[0-9]*")):
        name = names.pop((host.attribute("class/tty", port.name, "address") or "").upper(), None)
        if name is None:
            doubt = "Bluetooth does not say what is bound to it."
            found.append(
                Found(f"What may be a Shimmer on {port}", _SIGNALS, {"port": str(port)}, doubt)
            )
        elif _NAME.match(name):
            found.append(Found(f"{name} on {port}", _SIGNALS, {"port": str(port)}))
    for address, name in names.items():
        if _NAME.match(name):
            doubt = f"It has no port. Pair it, and run sudo rfcomm bind 0 {address} CHANNEL."
            found.append(Found(name, doubt=f"{doubt} {CHANNEL_ADVICE.format(address)}"))
    return found
