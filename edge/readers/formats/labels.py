"""Which signal and site a channel is: by its label, or by what the user says."""

import re
from collections.abc import Sequence

from edge.common.errors import InputError
from edge.readers.options import Options
from edge.readers.recording import listed
from edge.readers.source import Source
from firmware_bridge.sites import OPENBCI_ORDER, UNUSED, site_name
from firmware_bridge.stream import Signal

Named = tuple[Signal, str] | None
"""A signal and its channel, or None for what is not used."""

_EEG = re.compile(r"(?:EEG[\s_:.-]*)?([A-Z]+\d*)\.*(?:\s*[-_:/\s]\s*([\w+]+)\.*)?")
_REFERENCE = re.compile(r"REF\w*|LE|AR|AVG?|CAR|CMS|GND|EEG|[AM]12|(?:[AM][12]\+?)+")
_WORDS: dict[Signal, set[str]] = {
    "ppg": {"ppg", "bvp", "plet", "pleth", "plethysmogram"},
    "eda": {"eda", "gsr", "conductance"},
}
_DERIVED = {"hr", "ibi", "rate", "quality", "range", "tonic", "phasic", "scl", "scr"}
_OTHER_SENSOR = re.compile(r"(?<![a-z])(e[ck]g|[hv]?eog|emg|resp|temp|acc|status|trig|mark|aux)")


def channels_named(labels: Sequence[str]) -> list[Named]:
    """The signal and channel of each label, or None. Whether one is a site depends on the rest."""
    matches = [_EEG.fullmatch(label.strip().upper()) for label in labels]
    # BioSemi's larger caps number their wires A1 to H32, and C3 there is not the site C3.
    if any(match and match[1] == "C11" for match in matches):
        matches = [None] * len(labels)
    # One site under all channels is their common reference; several make a bipolar montage.
    seconds = {m[2] for m in matches if m and site_name(m[1]) and m[2] and site_name(m[2])}
    common = seconds if len(seconds) == 1 else set()

    def named(label: str, match: re.Match[str] | None) -> Named:
        if match and (site := site_name(match[1])):
            is_referenced = not match[2] or match[2] in common or _REFERENCE.fullmatch(match[2])
            return ("eeg", site) if is_referenced else None
        words = set(re.findall(r"[a-z]+", label.lower()))
        for signal, names in _WORDS.items():
            if words & names and not words & _DERIVED:
                return signal, signal
        return None

    return [named(label, match) for label, match in zip(labels, matches, strict=True)]


def may_be_eeg(label: str, named: Named) -> bool:
    return named[0] == "eeg" if named else not _OTHER_SENSOR.search(label.lower())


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
