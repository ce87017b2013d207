"""What several formats share about labels: sites for EEG channels, and markers."""

import re
from collections.abc import Sequence

from edge.common.errors import InputError
from edge.readers.options import Options
from edge.readers.recording import listed
from edge.readers.source import Source
from edge.readers.text.cells import key
from firmware_bridge.labels import Named
from firmware_bridge.sites import OPENBCI_ORDER, UNUSED

_MARKER = re.compile(
    r"((event|stim(ulus)?)_?)?(marker|trigger|event|annotation|trig|trg)s?"
    r"(_?(channel|code|value|label))?(_?\d+)?|stim|sti_?\d+"
)


def is_marker(label: str) -> bool:
    """Such as Marker0, Event code or STI 014."""
    return bool(_MARKER.fullmatch(key(label)))


def text_of(content: bytes) -> str:
    """A byte that is not UTF-8 is spelt out, so that labels which differ still do."""
    return content.decode(errors="backslashreplace")


def not_utf8_note(source: Source) -> str:
    return (
        f"{source} has markers whose text is not UTF-8, as its format requires. Each stray byte "
        "is shown by its code, as in T\\xfcr. For the letters, export it again as UTF-8."
    )


def with_sites(
    names: Sequence[Named],
    candidates: Sequence[int],
    options: Options,
    source: Source,
    *,
    is_known_eeg: bool,
) -> tuple[list[Named], list[str]]:
    """`names` with sites for the channels that may be EEG, and notes on what was assumed.

    A file's own sites outrank the config's, which describe today's cap and not the recorded one.
    """
    count = len(candidates)
    if not count or (not options.channels and any(names[index] for index in candidates)):
        return list(names), []
    if options.channels and len(options.channels) > count:
        raise InputError(
            f"{source} has {count} EEG channels, but {len(options.channels)} are named. "
            "Name them in the file's order, and no more than it has."
        )
    guess = OPENBCI_ORDER if is_known_eeg and count <= len(OPENBCI_ORDER) else ()
    sites = (options.channels or options.usual_channels or guess)[:count]
    renamed = list(names)
    for index, site in zip(candidates, [*sites, *[UNUSED] * count], strict=False):
        renamed[index] = None if site == UNUSED else ("eeg", site)

    notes = []
    if sites and not options.channels:
        order = "eeg.channels" if options.usual_channels else "OpenBCI's own order"
        notes.append(
            f"{source} names no sites, so its EEG is taken as {listed(sites)}, as in "
            f"{order}. If the cap was wired otherwise, use --channels."
        )
    if sites and len(sites) < count:
        notes.append(f"{source}: only the first {len(sites)} of {count} EEG channels are named.")
    return renamed, notes
