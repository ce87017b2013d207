"""Which signal and site a channel is, by what a file or a stream says of it."""

import re
from collections.abc import Sequence

from firmware_bridge.sites import site_name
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
_EEG_TYPES = ("eeg", "exg")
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


def channels_described(
    stream_name: str, labels: Sequence[str], kinds: Sequence[str]
) -> dict[int, Named]:
    """The channels of an LSL stream that hold a signal, by index. None is EEG with no site.

    A channel's kind is its own type, or else its stream's.
    """
    found = {}
    for index, (label, named) in enumerate(zip(labels, channels_named(labels), strict=True)):
        kind = kinds[index]
        is_typed_eeg = kind.strip().lower() in _EEG_TYPES
        if not named and not is_typed_eeg and (not label or len(labels) == 1):
            by_kind = filter(None, channels_named([kind, stream_name]))
            named = next((its for its in by_kind if its[0] != "eeg"), None)
        # A stream of impedances or of contact quality is labelled by site too.
        if (is_typed_eeg and may_be_eeg(label, named)) or (
            named and (named[0] != "eeg" or not kind)
        ):
            found[index] = named
    return found
