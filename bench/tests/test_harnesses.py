"""Short, seeded runs of the endurance benchmarks, and proof that their checks can fail."""

import numpy as np
import pytest

from bench import fault_audit as audit
from bench import fleet, soak, virtual_soak
from bench.fault_plan import Strike
from edge.sessions.layout import SUFFIX
from firmware_bridge.sources.cyton.protocol import CytonDecoder
from firmware_bridge.stream import Block, Stream
from tests.daemon.test_recording import essence
from tests.support import at


def test_each_check_of_the_fault_run_passes_what_is_right_and_finds_what_is_wrong():
    ledger = audit.Ledger(("cyton",), until_s=60, strikes=[Strike("cyton", "silence", 10, 10)])
    values = np.random.default_rng(0).normal(0, 20, (600, 1))
    ledger.note_sent("eeg", np.arange(600) / 10, values[:, 0])

    def lost(row, late_s=0.0):
        block = Block(Stream("eeg", 10.0, ("Cz",)), late_s, np.delete(values, row, axis=0))
        return len([*audit.lost_samples(ledger, [block], [])])

    assert (lost(150), lost(50), lost(400), lost(150, late_s=1)) == (0, 1, 1, 2)

    def trusted(at_s, usable, arousal):
        body = {"modalities": {"eeg": {"usable": usable, "arousal": arousal, "valence": None}}}
        health = {"devices": {"eeg": {"quality": {"eeg": {"usable": usable}}}}}
        published = [(at_s, "affect", body), (at_s, "health", health)]
        return len([*audit.trusted_dead(ledger, published)])

    assert (trusted(12, True, 0.9), trusted(14, False, None), trusted(21, True, 0.9)) == (0, 0, 0)
    assert (trusted(14, False, 0.9), trusted(14, True, None)) == (1, 2)

    def unstored(name, times):
        events = [at(1, "mark", id=name, label="x")] * times
        reply = 1, "reply/mark", {"id": name, "ok": True}
        return len([*audit.lost_requests(ledger, events, [reply])])

    assert [*(unstored("good", times) for times in range(3)), unstored("bad", 1)] == [1, 0, 1, 1]

    said = [(t, {"boot_id": b, "seq": n}) for b in "ab" for n, t in enumerate(("info", "health"))]
    published = [(1, *message) for message in said]
    assert [len([*audit.lost_messages(ledger, said[:n], published)]) for n in (4, 3)] == [0, 1]
    again, cue = essence(said), ("cue", {})
    replays = again, [*again[:2], cue, *again[2:]], again[:3], [again[0], cue, *again[1:]]
    assert [len([*audit.wrong_replay(ledger, said, its)]) for its in replays] == [0, 0, 1, 1]

    ledger.logs |= {"daemon": "eeg: streaming.", "voice": "Traceback (most recent call last):"}
    assert len([*audit.bad_logs(ledger)]) == 1
    assert [*soak.growth([(100 + n, 9 + n % 2) for n in range(8)])] == [4, 0]


def test_a_bug_that_the_reader_swallows_still_ends_a_virtual_soak(monkeypatch, tmp_path):
    monkeypatch.setattr(CytonDecoder, "feed", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        virtual_soak.run(10, tmp_path)


def test_a_short_virtual_soak_answers_every_turn_and_records_every_session(tmp_path):
    counts = virtual_soak.run(300, tmp_path)

    assert min(counts["faults"], counts["known"], counts["session_start"]) > 0
    assert counts["response"] == counts["turn_end"] > 0
    assert counts["refused"] == 0
    assert len([*tmp_path.glob(f"*{SUFFIX}")]) == counts["session_start"]


def test_the_fleet_counts_lost_doubled_and_unasked_answers():
    heard = [
        (1.5, "response", {"turn_id": 1}),
        (1.6, "response", {"turn_id": 1}),
        (1.7, "reply/turn_end", {"id": 1, "ok": True}),
        (2.1, "reply/turn_end", {"id": 2, "ok": False}),
        (2.2, "response", {"turn_id": 3}),
    ]

    wrong, latencies_ms = fleet.match({1: 1.0, 2: 2.0}, heard)

    assert +wrong == {"doubled response": 1, "lost response": 1, "lost reply": 1, "unasked": 1}
    assert latencies_ms == [500]
