"""pylsl, whose import fails where its wheel comes without liblsl."""

from typing import Any

from firmware_bridge.errors import BridgeError

OWN_SOURCE = "affectd/"
"""How the source_id of each of our outlets begins."""


def pylsl() -> Any:
    try:
        import pylsl
    except RuntimeError:
        raise BridgeError(
            "LSL needs the library liblsl, which pylsl does not bring on this computer. Install "
            "it as docs/lsl.md says, or set PYLSL_LIB to its path."
        ) from None
    return pylsl
