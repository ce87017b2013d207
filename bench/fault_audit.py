"""Holds what a daemon published and stored against what it was sent. Each check lists its finds."""

import bisect
import itertools
import math
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from bench.fault_plan import DEADLY, ENDINGS, HARMLESS, SOURCES
from edge.engine.events import Request
from firmware_bridge.stream import Block
from tests.daemon.test_recording import essence

KILL_LOSES_S = 1.0
"""As docs/sessions.md promises, of samples and messages."""
_DEAD_AFTER_S = {"lsl.eeg": 4.0, "lsl.eda": 4.0, "strap": 6.0}
"""Three seconds, as for a board, and as long again as the source may keep a sample back."""
_RECONNECTS_S, _RESYNCS_S = 12.0, 0.3
_OUT_OF_PLACE_S = {"strap": 2.0, "lsl.eeg": 1.0, "lsl.eda": 1.0}
"""Among jittered stamps, small losses pass for jitter, and show only two seconds later."""
_UNSENT_S = {"strap": 1.0}
"""It tells of its beats once a second, so a fault also meets those of the second before."""
_ROUNDING = {("cyton", "eeg"): 0.2, ("shimmer3", "ppg"): 0.4, ("shimmer3", "eda"): 0.05}
_NOT_FED = ["invalid", "too_large", "unknown_verb", "duplicate", "rate_limited", "wrong_session"]
"""A request that is refused so never reaches the engine, and a replay lacks its reply."""
_ALWAYS_STORED = ("affect", "expression", "health", "response")


@dataclass
class Ledger:
    """What was done to one daemon, on the monotonic clock."""

    targets: tuple[str, ...]
    seed: int = 0
    from_s: float = 0.0
    until_s: float = math.inf
    strikes: list = field(default_factory=list)
    sent: dict = field(default_factory=lambda: defaultdict(lambda: (array("d"), array("d"))))
    """By signal, when each row was sent and the sum of its values."""
    logs: dict = field(default_factory=lambda: defaultdict(str))
    problems: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    """How much each check has looked at."""

    def note_sent(self, signal, times_s, sums):
        for column, values in zip(self.sent[signal], (times_s, sums), strict=True):
            column.extend(values)

    @property
    def signals(self):
        return [(source, its) for source in self.targets for its in SOURCES.get(source, ())]

    def when(self, at_s):
        return f"{at_s - self.from_s:.1f} s"


def has_opinion(affect, signal):
    return any(affect["modalities"][signal][axis] is not None for axis in ("arousal", "valence"))


def _is_trusted(topic, body, signal):
    if topic == "affect":
        return body["modalities"][signal]["usable"] or has_opinion(body, signal)
    return any(its["quality"].get(signal, {}).get("usable") for its in body["devices"].values())


def trusted_dead(ledger, published):
    """`published` has each message with the time at which it left the daemon."""
    reports = [its for its in published if its[1] in ("affect", "health")]
    for (source, signal), strike in itertools.product(ledger.signals, ledger.strikes):
        if strike.target == source and strike.kind in DEADLY:
            span_s = strike.start_s + _DEAD_AFTER_S.get(source, 3.0), strike.end_s
            first, end = (bisect.bisect(reports, at_s, key=lambda its: its[0]) for at_s in span_s)
            for at_s, topic, body in reports[first:end]:
                ledger.counts["reports on a dead signal"] += 1
                if _is_trusted(topic, body, signal):
                    yield f"{ledger.when(at_s)}: {topic} trusts {signal} in {source}:{strike.kind}"


def _clean_spans(ledger, source, boots_s):
    excused = [(ledger.until_s, math.inf)]
    for strike in ledger.strikes:
        if strike.target == source and strike.kind not in HARMLESS:
            after_s = _RESYNCS_S if strike.is_brief else _RECONNECTS_S
            excused.append((strike.start_s - _RESYNCS_S, strike.end_s + after_s))
        elif strike.target == "daemon" and strike.kind in ENDINGS:
            back_s = next((at_s for at_s in boots_s if at_s > strike.end_s), math.inf)
            excused.append((strike.start_s - KILL_LOSES_S, back_s + _RECONNECTS_S))
    # What a burst or a stall still holds back is lost with the link.
    delays = [s for s in ledger.strikes if s.kind in HARMLESS and s.target in (source, "daemon")]
    excused += [
        (delay.start_s - KILL_LOSES_S, delay.end_s)
        for delay in delays
        if any(delay.start_s < end_s and start_s < delay.end_s for start_s, end_s in excused)
    ]
    from_s, unsent_s = ledger.from_s, _UNSENT_S.get(source, 0.0)
    for start_s, end_s in sorted(excused):
        if start_s - unsent_s > from_s:
            yield from_s, start_s - unsent_s
        from_s = max(from_s, end_s)


def _stored(events, signal):
    blocks = [its for its in events if isinstance(its, Block) and its.stream.signal == signal]
    times_s = [its.start_s + np.arange(len(its.values)) / its.stream.rate_hz for its in blocks]
    sums = [its.values.sum(axis=1) if signal == "eeg" else its.values[:, 0] for its in blocks]
    times_s, sums = np.concatenate(times_s), np.concatenate(sums)
    is_kept = sums > 0 if blocks[0].stream.has_beats else slice(None)
    return times_s[is_kept], sums[is_kept]


def lost_samples(ledger, events, boots_s):
    """Each stretch that was sent cleanly must be stored whole, in order and at about its time."""
    for source, signal in ledger.signals:
        sent_s, sent = map(np.asarray, ledger.sent[signal])
        stored_s, stored = _stored(events, signal)
        rounding, slack_s = _ROUNDING.get((source, signal), 1e-6), _OUT_OF_PLACE_S.get(source, 0.5)
        for span_s in _clean_spans(ledger, source, boots_s):
            first, end = np.searchsorted(sent_s, span_s)
            if not len(wanted := sent[first:end]):
                continue
            ledger.counts["clean samples"] += len(wanted)
            near = np.flatnonzero(np.abs(stored_s - sent_s[first]) < slack_s)
            runs = (stored[at : at + len(wanted)] for at in near if at + len(wanted) <= len(stored))
            if not any(np.abs(run - wanted).max() <= rounding for run in runs):
                yield f"{' to '.join(map(ledger.when, span_s))}: {source}'s {signal} is not as sent"


def lost_requests(ledger, events, published):
    stored = Counter(its.body.id for its in events if isinstance(its, Request))
    acknowledged = {
        body["id"]: (at_s, topic.removeprefix("reply/"))
        for at_s, topic, body in reversed(published)
        if topic in ("reply/mark", "reply/turn_end") and (body["ok"] or body["code"] == "duplicate")
    }
    for name, (at_s, verb) in acknowledged.items():
        ledger.counts[f"acknowledged {verb} requests"] += 1
        if str(name).startswith("bad"):
            yield f"{ledger.when(at_s)}: a bad {verb} was accepted"
        elif stored[name] != 1:
            yield f"{ledger.when(at_s)}: an acknowledged {verb} is stored {stored[name]} times"


def lost_messages(ledger, stored, published):
    kept = {(body["boot_id"], body["seq"]): body for _, body in stored}
    kills_s = [its.start_s for its in ledger.strikes if its[:2] == ("daemon", "kill")]
    stalls = [its for its in ledger.strikes if its[:2] == ("daemon", "stall")]
    # A daemon that is killed in a stall has written nothing since that began.
    kills_s += [its.start_s for its in stalls if any(0 < s - its.start_s < its[3] for s in kills_s)]
    for at_s, topic, body in published:
        is_cut_off = any(abs(kill_s - at_s) < KILL_LOSES_S for kill_s in kills_s)
        if topic in _ALWAYS_STORED and ledger.from_s < at_s and not is_cut_off:
            ledger.counts["published messages"] += 1
            if kept.get((body["boot_id"], body["seq"])) != body:
                yield f"{ledger.when(at_s)}: a published {topic} is not in the session"


def wrong_replay(ledger, stored, replayed):
    """A kill can part an event from its messages, which the replay then has before the break."""
    stored = [its for its in stored if its[1].get("code") not in _NOT_FED]
    rest = iter(replayed)
    for _, of_a_boot in itertools.groupby(stored, lambda its: its[1]["boot_id"]):
        rest = itertools.dropwhile(lambda its: its[0] != "info", rest)
        for message in essence(of_a_boot):
            ledger.counts["replayed messages"] += 1
            if message != (again := next(rest, None)):
                yield f"the replay has {again}, and the session {message}"
                return


def bad_logs(ledger):
    """A thread that logs an exception and goes on must not pass for one that met no bug."""
    for name, log in ledger.logs.items():
        for mark in ("Traceback", "Warning:"):
            if mark in log and name != "broker":
                yield f"the {name} logged: {log[max(0, log.index(mark) - 200) :][:2000]}"


def recoveries_s(ledger, published):
    """(Target, how long after a lone outage `health` showed it to be back.)"""
    reports = [(at_s, body) for at_s, topic, body in published if topic == "health"]
    outages = [its for its in ledger.strikes if its.kind in (*DEADLY, *ENDINGS)]
    for strike in outages:
        target = strike.target
        back = (at_s for at_s, body in reports if at_s > strike.end_s and is_back(target, body))
        back_s = next(back, math.inf)
        others = (o for o in outages if o != strike and o.target in (target, "daemon", "broker"))
        is_alone = not any(o.start_s < back_s and strike.start_s < o.end_s + 5 for o in others)
        if is_alone and strike.kind != "electrodes-off":
            yield target, back_s - strike.end_s


def is_back(target, health):
    if target in ("page", "voice"):
        return (health["microphone"] or {}).get("state") == "listening"
    devices = [its for its in health["devices"].values() if its["state"] == "streaming"]
    return {*SOURCES.get(target, ())} <= {signal for its in devices for signal in its["quality"]}
