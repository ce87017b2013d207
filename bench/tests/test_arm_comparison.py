import pytest

from bench.arm_replay import SIGNALS, compare


def window(level="high", p_high=0.7, eeg=0.6):
    modalities = {name: {"arousal": eeg if name == "eeg" else 0.6} for name in SIGNALS}
    return {"end_s": 20.0, "arousal": {"level": level, "p_high": p_high}, "modalities": modalities}


def test_one_tree_may_change_its_vote():
    gaps, faults = compare([window()], [window(eeg=0.61)])
    assert faults == []
    assert gaps["modalities.eeg.arousal"] == pytest.approx([0.01])


@pytest.mark.parametrize(
    ("here", "there", "fault"),
    [
        ([window()], [window(level="low")], "arousal.level is high here and low on Arm"),
        ([window()], [window(p_high=0.73)], "arousal.p_high"),
        ([window()], [window(eeg=None)], "modalities.eeg.arousal"),
        ([window()] * 2, [window()], "2 windows here, 1 on Arm"),
        ([window(eeg=None)], [window(eeg=None)], "no window of eeg was scored"),
    ],
)
def test_anything_more_is_a_fault(here, there, fault):
    assert fault in compare(here, there)[1][0]
