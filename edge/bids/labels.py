"""Names as BIDS allows them in a file's name: letters and digits, distinct in any letter case."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

_MOST_CHARACTERS = 64


def labels_for(names: Iterable[str]) -> dict[str, str]:
    """A name that is a label stays as it is, unless another differs from it only in case."""
    labels: dict[str, str] = {}
    used = {""}
    for name in sorted(set(names), key=lambda name: (_plain(name) != name, name)):
        label = _plain(name)
        while label.lower() in used:
            label += "x" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:4]
        used.add(label.lower())
        labels[name] = label
    return labels


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.removeprefix("sub-"))
    return re.sub(r"[^A-Za-z0-9]", "", letters)[:_MOST_CHARACTERS]
