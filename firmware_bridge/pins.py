"""Which electrode site is wired to which input of an EEG board."""

from collections.abc import Sequence

from firmware_bridge.errors import BridgeError
from firmware_bridge.sites import site_name


def pin_of_site(channels: Sequence[str], n_pins: int) -> dict[str, int]:
    """`channels` are in pin order; "" or "-" is an unused pin, and so is any after the last."""
    if len(channels) > n_pins:
        raise BridgeError(
            f"eeg.channels has {len(channels)} entries, but the board has {n_pins} inputs. "
            "Shorten the list, or correct eeg.board."
        )
    pins: dict[str, int] = {}
    for pin, label in enumerate(channels):
        if label in ("", "-"):
            continue
        site = site_name(label) or label
        if site in pins:
            raise BridgeError(f"eeg.channels names {site} twice. Give each pin its own site.")
        pins[site] = pin
    if not pins:
        raise BridgeError("eeg.channels names no site. List the electrode sites in pin order.")
    return pins
