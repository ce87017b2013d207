"""Which signal an EDF label names."""

import re
from collections.abc import Sequence

from firmware_bridge.samples import Signal
from firmware_bridge.sites import site_name

_EEG = re.compile(r"(?:EEG[\s_:.-]*)?([A-Z]+\d*)\.*(?:\s*[-_:/\s]\s*([\w+]+)\.*)?")
_REFERENCE = re.compile(r"REF\w*|LE|AR|AVG?|CAR|CMS|GND|EEG|[AM]12|(?:[AM][12]\+?)+")
_WORDS: dict[Signal, set[str]] = {
    "ppg": {"ppg", "bvp", "plet", "pleth", "plethysmogram"},
    "eda": {"eda", "gsr", "conductance"},
}
_DERIVED = {"hr", "ibi", "rate", "quality", "range", "tonic", "phasic", "scl", "scr"}


def channels_named(labels: Sequence[str]) -> list[tuple[Signal, str] | None]:
    """The signal and channel of each label, or None. Whether one is a site depends on the rest."""
    matches = [_EEG.fullmatch(label.strip().upper()) for label in labels]
    # BioSemi's larger caps number their wires A1 to H32, and C3 there is not the site C3.
    if any(match and match[1] == "C11" for match in matches):
        matches = [None] * len(labels)
    # One site under all channels is their common reference; several make a bipolar montage.
    seconds = {m[2] for m in matches if m and site_name(m[1]) and m[2] and site_name(m[2])}
    common = seconds if len(seconds) == 1 else set()

    def named(label: str, match: re.Match[str] | None) -> tuple[Signal, str] | None:
        if match and (site := site_name(match[1])):
            is_referenced = not match[2] or match[2] in common or _REFERENCE.fullmatch(match[2])
            return ("eeg", site) if is_referenced else None
        words = set(re.findall(r"[a-z]+", label.lower()))
        for signal, names in _WORDS.items():
            if words & names and not words & _DERIVED:
                return signal, signal
        return None

    return [named(label, match) for label, match in zip(labels, matches, strict=True)]
