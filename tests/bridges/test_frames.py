import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from edge.bridges.livelink import LiveLink
from edge.bridges.motion import RELAX_S, Cue, Frame, Motion
from edge.bridges.vmc import HEAD_POSITION_M, Vmc
from edge.dialog.faces import BLENDSHAPES
from tests.bridges.receivers import livelink_frames, vmc_frames
from tests.support import at, engine_with, feed

PRESETS = {"happy": 0.5, "angry": 0.25, "sad": 0.125, "relaxed": 0.75, "surprised": 1}


def cue(weight=0.5, **fields):
    usual = {"vrm": PRESETS, "head_tilt_deg": 6, "transition_s": 1, "valid_for_s": 10}
    return Cue.model_validate({"blendshapes": [weight] * 52, **usual, **fields})


def settled(**fields):
    motion = Motion()
    motion.show(cue(**fields), 0.0)
    return motion.frame(1.0)


def as_vmc(frame, names="vrm0", tilt_scale=1.0):
    (decoded,) = vmc_frames(Vmc(names, tilt_scale, HEAD_POSITION_M).datagrams(frame, 2.5))
    return decoded


@pytest.mark.parametrize(
    ("face", "vrm0", "vrm1"),
    [
        ("surprised", {"Surprised"}, {"surprised"}),
        ("afraid", {"Surprised", "Sorrow"}, {"surprised", "sad"}),
        ("angry", {"Angry"}, {"angry"}),
    ],
)
def test_surprise_fear_and_anger_reach_vrms_own_expressions(face, vrm0, vrm1):
    (shown,) = feed(engine_with(), [at(0, "override", face=face)]).on("expression")
    frame = settled(vrm=shown["vrm"])
    for names, wanted in (("vrm0", vrm0), ("vrm1", vrm1)):
        weights = as_vmc(frame, names).items()
        assert {name for name, weight in weights if weight and isinstance(weight, float)} == wanted


def test_a_face_eases_in_and_a_repeat_does_not_start_it_over():
    motion, seen = Motion(), []
    for time_s in (0, 0.25, 0.5, 0.75, 1):
        motion.show(cue(1), time_s)
        seen.append(motion.frame(time_s).weights["jawOpen"])
    assert seen == [0, 0.15625, 0.5, 0.84375, 1]


def test_a_new_face_starts_from_where_the_last_had_got_to():
    motion = Motion()
    motion.show(cue(1), 0)
    motion.show(cue(0), 0.5)
    assert [motion.frame(time_s).weights["jawOpen"] for time_s in (0.5, 1, 1.5)] == [0.5, 0.25, 0]


def test_a_face_lasts_while_it_is_repeated_and_then_relaxes():
    motion = Motion()
    motion.show(cue(), 0)
    motion.show(cue(), 9)
    tilts = [motion.frame(19 + share * RELAX_S).tilt_deg for share in (-5, 0, 0.5, 1)]
    assert tilts == [6, 6, 3, 0]
    assert not any(motion.frame(30).weights.values())


def test_the_eyes_shut_fully_every_few_seconds():
    motion = Motion()
    blinks = [motion.frame(number / 30).blink for number in range(30 * 60)]
    assert 9 <= sum(is_shut for is_shut, _ in itertools.groupby(b == 1 for b in blinks)) <= 24
    assert blinks.count(0) > 0.9 * len(blinks)
    assert min(blinks) == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"blendshapes": [0.5] * 51},
        {"weight": 1.5},
        {"weight": math.nan},
        {"weight": "0.5"},
        {"vrm": {"happy": 1}},
        {"head_tilt_deg": 1e300},
        {"transition_s": -1},
        {"valid_for_s": math.inf},
    ],
)
def test_a_malformed_expression_is_refused(fields):
    with pytest.raises(ValidationError):
        cue(**fields)


@given(st.lists(st.floats(0, 1, width=32), min_size=52, max_size=52))
def test_both_decoders_find_each_shape_under_its_own_name(weights):
    frame = settled(blendshapes=weights)
    expected = {n[0].upper() + n[1:]: w for n, w in zip(BLENDSHAPES, weights, strict=True)}
    (in_unreal,) = livelink_frames(LiveLink("Ada", 30, 1).datagrams(frame, 2.0))
    in_vrm = as_vmc(frame, "perfect-sync")
    assert expected.items() <= in_unreal.items()
    assert expected.items() <= in_vrm.items()
    assert in_vrm.keys() - expected.keys() == {"OK", "T", "Bone/Pos"}


def test_live_link_has_its_header_the_blink_and_a_roll_in_radians():
    (datagram,) = LiveLink("Ada", 30, -2).datagrams(settled(weight=0)._replace(blink=0.5), 2.0)
    assert (datagram[:5], len(datagram)) == (b"\x06\0\0\0\x24", 306 + len("Ada"))
    assert {name: value for name, value in livelink_frames([datagram])[0].items() if value} == {
        "subject": "Ada",
        "fps": 30,
        "number": 60,
        "EyeBlinkLeft": 0.5,
        "EyeBlinkRight": 0.5,
        "HeadRoll": pytest.approx(-0.20944, abs=1e-5),
    }


def test_vmc_spells_the_presets_for_either_version():
    frame, alive = settled()._replace(blink=1.0), {"OK": [1], "T": [2.5]}
    old = {"Joy": 0.5, "Angry": 0.25, "Sorrow": 0.125, "Fun": 0.75, "Surprised": 1, "Blink": 0.5}
    assert as_vmc(frame, "vrm0", tilt_scale=0) == alive | old
    assert as_vmc(frame, "vrm1", tilt_scale=0) == alive | PRESETS | {"blink": 1}


def test_the_head_stays_above_the_neck_and_leans_to_its_own_left():
    name, _, height_m, _, *rotation = as_vmc(settled())["Bone/Pos"]
    assert (name, height_m) == ("Head", pytest.approx(0.08))
    crown = Rotation.from_quat(rotation).apply([0, 1, 0])  # A Unity model's left is -x.
    assert crown == pytest.approx([-0.104528, 0.994522, 0], abs=1e-5)


def test_no_datagram_needs_fragmenting():
    datagrams = Vmc("perfect-sync", 1, HEAD_POSITION_M).datagrams(Frame(), 0.0)
    assert max(map(len, datagrams)) <= 1400
