"""A seeded schedule of faults, in spells: many brief ones, and a few that last for seconds."""

import random
from typing import NamedTuple

from firmware_bridge.emulation.faults import _KINDS, CYTON, SHIMMER

SPELL_S = 12.0
FAULTS_IN_A_SPELL = 200
SETUPS = {
    "boards": (CYTON, SHIMMER, "page", "voice", "requests", "daemon", "broker"),
    "streams": ("lsl.eeg", "lsl.eda", "strap", "requests", "daemon", "broker"),
}
"""Only one source may give each signal, so it takes two daemons to read them all."""
SOURCES = {
    CYTON: ("eeg",),
    SHIMMER: ("ppg", "eda"),
    "lsl.eeg": ("eeg",),
    "lsl.eda": ("eda",),
    "strap": ("ppg",),
}
DEADLY = ("silence", "unplug", "rename", "board-off", "electrodes-off", "all-nan", "bluez-off")
"""While one of these lasts, its source gives nothing of the person."""
HARMLESS = ("burst", "stall")
"""These only delay, so they excuse no loss."""
ENDINGS = ("kill", "terminate")

_BYTES = ("lost-bytes", "extra-bytes", "flipped-bytes", "lost-packets")
_VALUES = ("lost-samples", "nan", "infinite", "huge", "doubled-samples", "jittered-times")
_STREAM = ("silence", "unplug", "electrodes-off", "all-nan", "burst", "clock-jump", "nan-times")
_REQUESTS = ("not-json", "wrong-type", "too-large", "too-deep", "unknown-verb", "misspelt")
_BRIEF = {
    CYTON: (30, _BYTES),
    SHIMMER: (30, (*_BYTES, "bad-crc")),
    "lsl.eeg": (30, _VALUES),
    "lsl.eda": (30, _VALUES),
    "strap": (4, ("cut-short", "random-bytes")),
    "page": (6, ("bad-frame", "lost-sound", "reconnect")),
    "requests": (15, (*_REQUESTS, "sent-again", "wrong-session")),
}
"""By target, its share of the brief faults, and their kinds."""


def _kinds_of(board):
    return tuple(name for name, kind in _KINDS.items() if kind.device in (None, board))


_LASTING = {
    CYTON: (1.2, _kinds_of(CYTON)),
    SHIMMER: (1.2, _kinds_of(SHIMMER)),
    "lsl.eeg": (0.7, _STREAM),
    "lsl.eda": (0.7, _STREAM),
    "strap": (0.7, ("silence", "unplug", "electrodes-off", "bluez-off", "burst")),
    "page": (0.2, ("unplug", "burst")),
    "requests": (0.5, ("flood", "reconnect")),
    "voice": (0.3, ("kill", "kill", "stall")),
    "daemon": (0.5, ("kill", "kill", "stall", "stall", "terminate")),
    "broker": (0.5, ("kill", "kill", "stall")),
}
"""By target, how many lasting faults a spell has on average, and their kinds."""
_LONGEST_STALL_S = 5.0
"""An emulator keeps eight seconds of a Cyton's bytes for a reader that has stopped."""


class Strike(NamedTuple):
    target: str
    kind: str
    start_s: float
    duration_s: float
    value: float | str | None = None
    is_brief: bool = False

    @property
    def end_s(self):
        return self.start_s + self.duration_s


def _value(name, rng):
    if not (kind := _KINDS.get(name)):
        return None
    if kind.choices:
        return rng.choice(kind.choices)
    if name == "drift":
        return rng.choice((-1, 1)) * 5 * 10 ** rng.uniform(1, 4)
    if kind.span == (0, 1):
        return 10 ** rng.uniform(-2.5, 0)
    return rng.uniform(0.05, 5) if kind.span else None


def _lasting(target, rng):
    """Dealt like cards, so that every kind comes up."""
    _, kinds = _LASTING[target]
    while True:
        for kind in rng.sample(kinds, len(kinds)):
            length_s = rng.uniform(1, _LONGEST_STALL_S) if kind in HARMLESS else rng.uniform(2, 10)
            start_s = rng.uniform(0, SPELL_S - length_s)
            yield Strike(target, kind, start_s, length_s, _value(kind, rng))


def _brief(targets, count, rng):
    """Some targets are spared, to show that the others' trouble costs them nothing."""
    hit = [its for its in targets if its in _BRIEF and (its == "requests" or rng.random() < 0.65)]
    hit = hit or targets[:1]
    for target in rng.choices(hit, [_BRIEF[its][0] for its in hit], k=count):
        kind, start_s = rng.choice(_BRIEF[target][1]), rng.uniform(0, SPELL_S)
        yield Strike(target, kind, start_s, rng.uniform(0.04, 0.15), rng.uniform(0.3, 1), True)


def spells(targets, seed):
    """Endless lists of faults, each in order and timed from its own start."""
    rng = random.Random(f"{targets} {seed}")
    decks = {target: _lasting(target, rng) for target in targets}
    while True:
        counts = {target: int(_LASTING[target][0] + rng.random()) for target in targets}
        spell = [next(decks[target]) for target in targets for _ in range(counts[target])]
        spell += _brief(targets, FAULTS_IN_A_SPELL - len(spell), rng)
        yield sorted(spell, key=lambda strike: strike.start_s)
