"""What is attached to this computer, and the config that reads it."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from edge.common.errors import AffectdError
from edge.config.settings import Voice
from edge.voice.models import lack_of
from firmware_bridge.checks import Host
from firmware_bridge.errors import BridgeError
from firmware_bridge.source import Found
from firmware_bridge.sources.table import SOURCES

BySection = Mapping[str, list[Found]]

_HEAD = "# Written by affectd init. To use a line that begins with #, remove the #.\n"
_TAIL = """
[recording]
# Nothing is recorded until this is set.
# dir = "sessions"
"""


def search(host: Host, wait_s: float) -> BySection:
    finders: dict[str, Callable[[], list[Found]]]
    finders = {name: partial(kind.find, host, wait_s) for name, kind in SOURCES.items()}
    finders["voice"] = _microphones
    with ThreadPoolExecutor(len(finders)) as pool:
        return settled(dict(zip(finders, pool.map(_attempt, finders.values()), strict=True)))


def settled(found: BySection) -> BySection:
    """Leaves one device in use for each signal. Of two of a kind, one may be next door's."""
    taken: set[str] = set()
    result: dict[str, list[Found]] = {}
    for section, all_found in found.items():
        counts = Counter(signal for its in all_found if not its.doubt for signal in its.signals)
        for its in all_found:
            if not its.doubt and taken.intersection(its.signals):
                its = replace(its, doubt="Another device already gives its signal.")
            elif not its.doubt and any(counts[signal] > 1 for signal in its.signals):
                its = replace(its, doubt="Several were found. Choose the participant's.")
            taken.update(() if its.doubt else its.signals)
            result.setdefault(section, []).append(its)
    return result


def as_toml(found: BySection) -> str:
    lines = [_HEAD]
    for section, all_found in found.items():
        if not any(its.keys for its in all_found):
            continue
        lines.append(f"[{section}]")
        for its in (its for its in all_found if its.keys):
            lines += (f"# {line}" for line in textwrap.wrap(sentence(its), 98))
            for key, value in its.keys.items():
                quoted = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
                lines.append(f"{'# ' if its.doubt else ''}{key} = {quoted}")
        lines.append("")
    return "\n".join(lines).rstrip() + "\n" + _TAIL


def sentence(found: Found) -> str:
    """Names come from the air and the network, so they are kept to one plain line."""
    text = " ".join(filter(None, [found.what and f"{found.what}.", found.doubt]))
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _attempt(find: Callable[[], list[Found]]) -> list[Found]:
    try:
        return find()
    except (AffectdError, BridgeError) as error:
        return [Found("", doubt=str(error))]


def _microphones() -> list[Found]:
    if lack := lack_of(Voice()):
        return [Found("The voice is not installed", doubt=lack)]
    from edge.voice.card import microphones  # It needs the extra.

    found = []
    for n, name in enumerate(microphones()):
        # A card's number changes when it is plugged in again.
        keys = {"input": re.sub(r" \(hw:\d+,\d+\)$", "", name)}
        found.append(Found(f"Microphone {name}", (), keys, "Another is in use." if n else None))
    return found
