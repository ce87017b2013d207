"""Short, seeded runs of the endurance benchmarks, and proof that their checks can fail."""

import pytest

from bench import fault_plan, faults, fleet, soak
from bench.fault_plan import Outages, Spell
from edge.sessions.layout import SUFFIX
from firmware_bridge.emulation.faults import KINDS, parse_fault
from firmware_bridge.sources.cyton.protocol import CytonDecoder


def spell_of(text, quiet_s):
    fault = parse_fault(text)
    end_s = fault.start_s + fault.duration_s
    return [Spell([fault], end_s, end_s + quiet_s)]


@pytest.mark.slow
def test_every_kind_of_fault_is_survived_and_no_dead_signal_is_trusted():
    plan = fault_plan.spells(len(fault_plan.PAIRS), seed=3)

    audits = faults.run(plan, seed=3)

    assert {fault.kind for fault in fault_plan.faults_of(plan)} == set(KINDS)
    for audit in audits.values():
        assert audit.violations == []
        assert audit.counts["dead in health"] > 0
        assert audit.counts["dead in affect"] > 0
        assert audit.recovered == audit.long_spells != []


def test_a_gate_that_ignores_loose_electrodes_is_caught(monkeypatch):
    for module in ("features", "modality"):
        monkeypatch.setattr(f"edge.modalities.eda.{module}.contact_fault", lambda *_: None)

    audits = faults.run(spell_of("shimmer3:electrodes-off@25+5", quiet_s=1), seed=0)

    for audit in audits.values():
        found = {violation.partition(": ")[2] for violation in audit.violations}
        assert found == {"health trusts dead eda", "affect trusts dead eda"}


def test_a_bug_that_the_reader_swallows_still_ends_the_run(monkeypatch):
    monkeypatch.setattr(CytonDecoder, "feed", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        faults.run(spell_of("cyton:silence@5+1", quiet_s=1), seed=0)


def test_overlapping_outages_count_as_one_and_damage_as_none():
    texts = ["cyton:unplug@10+2", "cyton:silence@11+4", "shimmer3:lost-bytes@10+9"]
    outages = Outages([parse_fault(text) for text in texts])

    assert [s for s in range(20) if outages.is_dead("eeg", s)] == [13, 14, 15]
    assert not any(outages.is_dead("ppg", s) for s in range(20))


def test_a_short_soak_answers_every_turn_and_records_every_session(tmp_path):
    counts = soak.run(300, tmp_path)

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
