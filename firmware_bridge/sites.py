"""Names of EEG electrode sites, and which input of a board each is wired to."""

import re
from collections.abc import Iterable, Sequence

from firmware_bridge.errors import BridgeError

OPENBCI_ORDER = (
    *("Fp1", "Fp2", "C3", "C4", "P7", "P8", "O1", "O2"),
    *("F7", "F8", "F3", "F4", "T7", "T8", "P3", "P4"),
)

UNUSED = "-"

_RENAMED = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_SITE = re.compile(r"(N|FP|AF|F|FT|FC|T|C|TP|CP|P|PO|O|I)(Z|10|[1-9])")


def site_name(label: str) -> str | None:
    """The 10-10 spelling of a site ("fp1" is Fp1, "T3" is T7), or None if it is not one."""
    upper = label.strip().upper()
    if not _SITE.fullmatch(upper):
        return None
    return _RENAMED.get(upper, upper).replace("FP", "Fp").replace("Z", "z")


def site_list(labels: Iterable[str], *, any_name: bool = False) -> tuple[str, ...]:
    """A site or UNUSED for each channel. Raises ValueError, with the cause and the fix."""
    sites: list[str] = []
    for label in labels:
        site = UNUSED if label.strip() in ("", UNUSED) else site_name(label)
        if site is None and not any_name:
            raise ValueError(
                f"{label[:40]!r} is not a site of the 10-10 system. Use names like Fp1 or Cz, and "
                f"{UNUSED} for a channel to leave out"
            )
        site = site or label
        if site != UNUSED and site in sites:
            raise ValueError(f"{site} is listed twice. Give each channel its own site")
        sites.append(site)
    if not set(sites) - {UNUSED}:
        raise ValueError("it names no site. List the sites in the channels' order")
    return tuple(sites)


def pin_of_site(channels: Sequence[str], n_pins: int) -> dict[str, int]:
    """`channels` are in pin order, and may have a board's own names. Later pins are unused."""
    if len(channels) > n_pins:
        raise BridgeError(
            f"eeg.channels has {len(channels)} entries, but the board has {n_pins} inputs. "
            "Shorten the list, or correct eeg.board."
        )
    try:
        sites = site_list(channels, any_name=True)
    except ValueError as error:
        raise BridgeError(f"eeg.channels: {error}.") from None
    return {site: pin for pin, site in enumerate(sites) if site != UNUSED}
