import pytest

from bench import evoked


@pytest.mark.slow
def test_responses_in_real_recordings_agree_with_neurokit2(data):
    skins = evoked.skin(list(evoked.both(data / "stress_predict" / "S07.zip", "eda")))
    assert skins["epochs"] >= 10
    assert min(skins["same peak"], skins["amplitude within 10%"]) >= 0.8
    clips = sorted(data.glob("shimmer_ecg/*.gz"))[::45]
    hearts = evoked.heart([pair for clip in clips for pair in evoked.both(clip, "ppg")])
    assert hearts["known"] >= 0.6
    assert hearts["median off, bpm"] < 1
