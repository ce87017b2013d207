"""A seeded schedule of faults, and what it alone says about when a signal is dead."""

import bisect
import random
from dataclasses import dataclass

from firmware_bridge.emulation.faults import _KINDS, CYTON, SHIMMER, Fault

DEVICE_OF = {"eeg": CYTON, "ppg": SHIMMER, "eda": SHIMMER}
PAIRS = [
    (device, name)
    for name, kind in _KINDS.items()
    for device in (CYTON, SHIMMER)
    if kind.device in (None, device)
]
DEADLY = ("silence", "unplug", "rename", "board-off", "electrodes-off")
DEAD_AFTER_S = 3.0
RECOVERY_S = 30.0
"""A reconnection, a whole window and a hop."""

_OPENING_S = 45.0
_MOST_AT_ONCE = 8
_STARTS_WITHIN_S = 8.0
_DURATION_S = (0.2, 12.0)


@dataclass(frozen=True, slots=True)
class Spell:
    """Faults that overlap, and the quiet after them."""

    faults: list[Fault]
    quiet_from_s: float
    quiet_until_s: float


def _value(name, rng):
    kind = _KINDS[name]
    if kind.choices:
        return rng.choice(kind.choices)
    if name == "drift":
        return rng.choice((-1, 1)) * 5 * 10 ** rng.uniform(1, 4)
    if kind.span == (0, 1):
        return 10 ** rng.uniform(-2.5, 0)
    return rng.uniform(0.05, 5) if kind.span else None


def _deck(rng):
    """Dealt like cards, so that every kind comes up on each device that has it."""
    while True:
        yield from rng.sample(PAIRS, len(PAIRS))


def spells(n_faults, seed, long_quiet_s=RECOVERY_S):
    """One spell in four is followed by the next before the windows have filled again."""
    rng = random.Random(seed)
    deck, plan, from_s = _deck(rng), [], _OPENING_S
    while n_faults:
        faults = []
        for _ in range(min(n_faults, rng.randint(1, _MOST_AT_ONCE))):
            device, name = next(deck)
            start_s = from_s + rng.uniform(0, _STARTS_WITHIN_S)
            faults.append(
                Fault(device, name, _value(name, rng), start_s, rng.uniform(*_DURATION_S))
            )
        n_faults -= len(faults)
        end_s = max(fault.start_s + fault.duration_s for fault in faults)
        is_brief = n_faults and rng.random() < 0.25
        from_s = end_s + rng.uniform(0, 5) + (0 if is_brief else long_quiet_s)
        plan.append(Spell(sorted(faults, key=lambda fault: fault.start_s), end_s, from_s))
    return plan


def faults_of(plan):
    return [fault for spell in plan for fault in spell.faults]


class Outages:
    """When each device gave nothing of the person, whatever affectd made of it."""

    def __init__(self, faults):
        self._spans = {CYTON: [], SHIMMER: []}
        for fault in (fault for fault in faults if fault.kind in DEADLY):
            spans, end_s = self._spans[fault.device], fault.start_s + fault.duration_s
            if spans and fault.start_s <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], end_s)
            else:
                spans.append([fault.start_s, end_s])

    def is_dead(self, signal, now_s):
        spans = self._spans[DEVICE_OF[signal]]
        n_begun = bisect.bisect(spans, now_s - DEAD_AFTER_S, key=lambda span: span[0])
        return n_begun > 0 and now_s <= spans[n_begun - 1][1]
