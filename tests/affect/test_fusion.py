import itertools

import numpy as np
import pytest

from edge.affect.baseline import Baseline
from edge.affect.evidence import Evidence, weigh
from edge.affect.fuser import Fuser, body_fusion
from edge.affect.recipe import RECIPES, Pace
from edge.affect.references import REFERENCES
from edge.common.axes import Verdict

# That of the bundles of format 1, which have no band.
PACE = Pace(eeg_half_life_s=4, ppg_half_life_s=8, eda_half_life_s=2, proof_s=0.5)


class Fusion:
    def __init__(self, profile, axis="arousal", pace=PACE):
        self.fusion, self.axis, self.pace = body_fusion(profile, pace, axis), axis, pace

    def fuse(self, now_s, opinions, **trusts):
        evidence = [
            self.pace.evidence(signal, self.axis, p_high, trusts.get(signal, 1.0), now_s)
            for signal, p_high in opinions.items()
        ]
        return self.fusion.fuse(now_s, evidence)


@pytest.mark.parametrize("votes", list(itertools.product((-1, 1), repeat=3)))
def test_voting_follows_the_papers_sums(votes):
    eeg, ppg, eda = votes
    opinions = {"eeg": 0.5 + eeg / 10, "ppg": 0.5 + ppg / 3, "eda": 0.5 + eda / 100}
    for axis, total in (("arousal", eeg + 2 * eda + 2 * ppg), ("valence", eeg + eda + ppg)):
        assert Fusion("paper", axis).fuse(0, opinions).level == ("low" if total < 0 else "high")


def test_a_tied_vote_or_none_is_unknown():
    assert Fusion("paper", "arousal").fuse(0, {"ppg": 0.9, "eda": 0.4}) == Verdict(doubt="tie")
    assert Fusion("paper", "arousal").fuse(0, {}) is None


def test_evidence_counts_by_weight_and_fades_with_age():
    old = Evidence("a", 0.9, 2, 0, half_life_s=4)
    assert weigh([old, Evidence("b", 0.3, 1, 0)], 0) == pytest.approx((0.7, 3))
    assert weigh([old, Evidence("b", 0.3, 1, 4)], 4) == pytest.approx((0.6, 2))
    assert old.alone(4) == pytest.approx(0.7)


def levels(fusion, odds):
    return [fusion.fuse(5.0 * n, {"ppg": p}).level for n, p in enumerate(odds)]


def test_pooling_holds_a_level_through_wavering_and_follows_a_real_change():
    odds = [0.7, 0.46, 0.55, 0.46, 0.55, 0.46, 0.2, 0.2]
    assert levels(Fusion("default", "arousal", Pace()), odds) == ["high"] * 6 + ["low"] * 2
    assert levels(Fusion("paper", "arousal"), odds)[:4] == ["high", "low", "high", "low"]


def test_a_signals_trust_counts_in_pooling_and_not_in_voting():
    opinions = {"ppg": 0.9, "eda": 0.3}
    assert Fusion("default", "arousal", PACE).fuse(0, opinions, ppg=0.2).p_high == pytest.approx(
        0.4
    )
    assert Fusion("paper", "arousal").fuse(0, opinions, ppg=0.2).doubt == "tie"


def newest(*hops):
    """The last probability, at the pace of a bundle that is trained today."""
    fusion = Fusion("default", pace=RECIPES["default"].pace.no_faster_than(12))
    for n, opinions in enumerate(hops):
        fusion.fuse(5.0 * n, opinions)
    return fusion.fusion.p_high


def test_signals_that_agree_add_up_and_one_at_even_odds_takes_little_away():
    both = {"ppg": 0.75, "eda": 0.75}
    assert newest({"ppg": 0.75}) == pytest.approx(0.75)
    assert newest(both) == pytest.approx(1 / (1 + 3 ** -(2**0.5)))
    assert newest(both | {"eeg": 0.5}) == pytest.approx(newest(both), abs=0.025)


def test_a_spoilt_signal_fades_for_half_a_minute_but_never_speaks_alone():
    before, spoilt = {"ppg": 0.9, "eda": 0.5}, {"eda": 0.5}
    after = [newest(*[before] * 20, *[spoilt] * hops) for hops in (1, 6, 7)]
    assert after[0] > 0.7 > after[1] > 0.55
    assert after[2] == pytest.approx(0.5)
    assert np.isnan(newest(before, {}))
    assert newest(before, {}, spoilt) == pytest.approx(0.5)


def test_even_odds_at_the_start_are_unknown():
    assert Fusion("default", "arousal", PACE).fuse(0, {"ppg": 0.51}) == Verdict(doubt="uncertain")


def test_a_source_that_drops_out_takes_its_past_with_it():
    fusion = Fusion("default", "arousal", PACE)
    fusion.fuse(0, {"ppg": 1.0, "eeg": 0.2})
    assert fusion.fuse(5, {"eeg": 0.2}).p_high == pytest.approx(0.2)
    assert fusion.fuse(10, {}) is None
    assert fusion.fuse(15, {"eeg": 0.5}).level is None


def seconds_to_low(hop_s, source, p_high, pace=PACE):
    fusion = Fusion("default", "arousal", pace)
    assert fusion.fuse(0, {source: 0.7}).level == "high"
    ends_s = np.arange(hop_s, 300, hop_s)
    return next((s for s in ends_s if fusion.fuse(s, {source: p_high}).level == "low"), None)


@pytest.mark.parametrize("hop_s", [0.25, 1, 5])
@pytest.mark.parametrize(
    ("source", "p_high", "expected_s"),
    # Where the integral of 0.47 less the running mean, from when it is positive, reaches 0.5.
    [("eda", 0.1, 4.7), ("ppg", 0.1, 11.7), ("eda", 0.45, 35.2)],
)
def test_skin_leads_and_a_weak_case_must_last_at_any_hop(hop_s, source, p_high, expected_s):
    assert seconds_to_low(hop_s, source, p_high) == pytest.approx(expected_s, abs=hop_s + 0.1)


def test_odds_inside_the_margin_never_change_a_level():
    assert seconds_to_low(5, "eda", 0.48) is None


def test_blips_are_forgotten_but_not_by_a_bundle_that_states_no_pace():
    odds = [0.6, *[0.25, 0.6, 0.6, 0.6] * 10]
    assert set(levels(Fusion("default", "arousal", PACE), odds)) == {"high"}
    assert levels(Fusion("default", "arousal", Pace()), odds)[1::4] == ["low"] * 10


def test_a_level_is_not_defended_once_a_source_has_dropped_out():
    for pulse, level in (({"ppg": 0.45}, "high"), ({}, "low")):
        fusion = Fusion("default", "arousal", PACE)
        fusion.fuse(0, {"ppg": 0.9, "eda": 0.45})
        assert fusion.fuse(1, {"eda": 0.45} | pulse).level == level


def test_a_pulse_that_comes_back_earns_its_weight_over_time():
    fusion = Fusion("default", "arousal", PACE)
    fusion.fuse(0, {"eda": 0.3})
    both = [fusion.fuse(s, {"eda": 0.3, "ppg": 0.9}).p_high for s in (8, 800)]
    assert both == pytest.approx([0.5, 0.6])


def test_odds_against_a_held_level_give_the_face_no_intensity():
    def certainty(verdict):
        fuser = Fuser("default", hop_s=5)
        fuser.observe(0, {"arousal": verdict, "valence": Verdict(doubt="no_model")})
        return fuser.certainty

    assert certainty(Verdict("low", 0.4)) == pytest.approx(0.2)
    assert certainty(Verdict("high", 0.4)) == 0


def offer(baseline, ends_s, value):
    for end_s in ends_s:
        baseline.offer(end_s, np.array([float(value)]))


def test_a_baseline_needs_its_seconds_of_usable_signal():
    baseline = Baseline(seconds=60, window_s=20, kind=REFERENCES[2])
    offer(baseline, [20, 25, 100, 105, 110], 1)  # 25 s and 30 s.
    assert (baseline.state, baseline.level) == ("pending", None)
    offer(baseline, [115], 1)
    assert (baseline.state, baseline.level) == ("provisional", [1])


def test_a_requested_baseline_takes_only_later_signal_and_the_old_one_serves_meanwhile():
    baseline = Baseline(seconds=30, window_s=20, kind=REFERENCES[2])
    offer(baseline, [20, 25, 30], 1)
    baseline.request(41)
    offer(baseline, [45, 50, 55, 60], 5)
    offer(baseline, [65, 70], 2)
    assert (baseline.state, baseline.level) == ("provisional", [1])
    offer(baseline, [75, 80], 2)
    assert (baseline.state, baseline.level) == ("measured", [2])


@pytest.mark.parametrize("hop_s", [0.25, 5])
def test_the_recent_reference_follows_a_drift_at_the_same_pace_for_any_hop(hop_s):
    baseline = Baseline(seconds=20, window_s=20, kind=REFERENCES[1])
    baseline.offer(20, np.array([1.0, np.nan]))
    for end_s in np.arange(20 + hop_s, 20 + 180 + 1.5 * hop_s, hop_s):
        inputs = baseline.relative(end_s, np.array([2.0, 5.0]))
    assert inputs == pytest.approx([1, 0, np.exp(-1), 0, np.exp(-3), 0])
