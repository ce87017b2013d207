import json

import numpy as np
import pytest

from edge.engine.events import Tick
from edge.readers.playback import play
from edge.wire.messages import enveloped
from firmware_bridge.stream import Block, DeviceState
from tests.dialog.kit import tags_of
from tests.support import MOODS, at, engine_with, feed, person, run, validate


@pytest.mark.parametrize("profile", ["default", "paper"])
@pytest.mark.parametrize("state", MOODS)
def test_a_simulated_state_is_recognised_and_answered(state, profile):
    said = run(person(65, state), at(50, "turn_start"), at(64, "turn_end"), profile=profile)
    assert said.affect_at(60)["state"] == state
    (response,) = said.on("response")
    assert (response["state"], tags_of(response["id"]).state) == (state, state)
    assert response["model"] == {"id": "demo", "synthetic": True}


def test_every_message_fits_its_schema():
    verbs = ["baseline", "turn_start", "turn_end", "speech_start", "speech_end", "session_end"]
    said = run(person(40, "HALV"), *(at(26 + n, verb) for n, verb in enumerate(verbs)))
    assert len({message.topic.partition("/")[0] for message in said}) == 8
    for message in said:
        payload = json.dumps(enveloped(message, "b", 0, 0.0), allow_nan=False)
        validate(message.topic, json.loads(payload))


def test_each_hop_has_an_estimate_and_a_face_even_before_anything_is_known():
    said = run(person(65), bundle="starter", baseline={"seconds": 60})
    affects = said.on("affect")
    assert [affect["end_s"] for affect in affects] == list(range(5, 70, 5))
    assert len(said.on("expression")) == len(affects)
    assert {affect["arousal"]["reason"] for affect in affects[:11]} == {"baseline"}
    assert affects[11]["modalities"]["ppg"]["arousal"] is not None
    assert [affect["baseline"] for affect in affects[10:12]] == ["pending", "provisional"]
    assert {affect["valence"]["reason"] for affect in affects} == {"no_model"}
    left_s = [health["baseline"]["remaining_s"] for health in said.on("health")]
    assert left_s[:60] == list(range(59, -1, -1))


def test_with_no_device_hops_go_on_and_say_so():
    said = feed(engine_with(), map(Tick, np.arange(100, 111, 0.25).tolist()))
    assert [(a["end_s"], a["arousal"]["reason"]) for a in said.on("affect")] == [
        (0, "no_signal")
    ] * 2
    assert said.on("health")[0]["devices"]["eeg"]["state"] == "not_configured"


def test_health_names_the_sites_of_a_stream_that_the_config_does_not():
    tracks = person(3)
    devices = run(tracks, lsl={"eeg": "Amp"}).on("health")[-1]["devices"]
    (eeg,) = (track.stream for track in tracks if track.stream.signal == "eeg")
    assert devices["lsl.eeg"]["quality"]["eeg"]["sites"] == list(eeg.channels)
    assert "sites" not in devices["shimmer"]["quality"]["ppg"]


def test_a_requested_baseline_replaces_the_provisional_one():
    said = run(person(75, "HAHV"), at(50, "baseline"))
    assert (said.affect_at(65)["baseline"], said.affect_at(65)["state"]) == ("provisional", "HAHV")
    assert said.affect_at(70)["baseline"] == "measured"
    assert said.affect_at(70)["modalities"]["ppg"]["arousal"] < 0.5


@pytest.mark.parametrize("hop_s", [0.25, 0.7, 5.0])
def test_results_do_not_depend_on_how_samples_are_batched(hop_s):
    def in_small_blocks(events):
        for event in events:
            if not isinstance(event, Block):
                yield event
                continue
            for first in range(0, len(event.values), 7):
                start_s = event.start_s + first / event.stream.rate_hz
                yield Block(event.stream, start_s, event.values[first : first + 7])

    tracks = person(30, "HAHV")
    small = sorted(in_small_blocks(play(tracks)), key=lambda e: getattr(e, "end_s", 0) or e.time_s)
    whole = run(tracks, window={"hop_s": hop_s}).on("affect")
    assert feed(engine_with(window={"hop_s": hop_s}), small).on("affect") == whole
    assert len(whole) == int(30 / hop_s)


def from_second(second, signal, change):
    def edit(stream, values):
        if stream.signal in signal:
            first = round(second * stream.rate_hz)
            values[first:] = change(values[first:])
        return values

    return edit


@pytest.mark.parametrize("profile", ["default", "paper"])
@pytest.mark.parametrize(
    ("signal", "change", "reason"),
    [
        ("eeg", lambda x: np.nan, "gaps"),
        ("eeg", lambda x: x[0], "flat"),
        ("ppg", lambda x: x[0], "flat"),
        ("eda", lambda x: 0, "no_contact"),
    ],
)
def test_a_dead_signal_is_reported_within_3_s_and_the_others_carry_on(
    signal, change, reason, profile
):
    said = run(person(55, "HAHV", edit=from_second(52, [signal], change)), profile=profile)
    devices = said.on("health")[54]["devices"]
    assert not (devices["eeg"]["quality"] | devices["shimmer"]["quality"])[signal]["usable"]
    affect = said.affect_at(55)
    dead = {"usable": False, "reason": reason, "arousal": None, "valence": None}
    dead["out_of_range"] = False
    assert (affect["modalities"][signal], affect["state"]) == (dead, "HAHV")


def test_the_face_relaxes_when_all_signals_stop():
    engine = engine_with()
    assert feed(engine, play(person(51, "HAHV"))).on("expression")[-1]["id"] == "happy_strong"
    said = feed(engine, map(Tick, [52.0, 53.0, 54.0, 55.0]))
    assert said.on("health")[1]["devices"]["shimmer"]["state"] == "silent"
    assert said.affect_at(55)["arousal"] == {
        "known": False,
        "level": None,
        "p_high": None,
        "reason": "no_signal",
    }
    assert not any(said.on("expression")[-1]["blendshapes"])


def test_a_device_that_reports_its_end_is_left_out_at_once():
    engine = engine_with()
    events = list(play(person(25)))
    events.insert(-4, DeviceState("eeg", 24.5, "disconnected", "Plug it in."))
    said = feed(engine, events)
    assert said.affect_at(25)["modalities"]["eeg"]["reason"] == "absent"
    assert said.on("health")[-1]["devices"]["eeg"]["problem"] == "Plug it in."


def test_only_the_paper_profile_lets_a_noisy_signal_vote():
    noise = from_second(20, ["ppg"], lambda x: np.random.default_rng(0).normal(1500, 200, x.shape))
    for profile, votes in (("default", False), ("paper", True)):
        pulse = run(person(45, edit=noise), profile=profile).affect_at(45)["modalities"]["ppg"]
        assert (pulse["usable"], pulse["arousal"] is not None) == (False, votes)


def test_features_far_from_the_training_data_are_flagged():
    tracks = person(45, edit=from_second(20, ["eeg"], lambda x: x * 0.06))
    modalities = run(tracks, bundle="starter").affect_at(45)["modalities"]
    assert (modalities["eeg"]["usable"], modalities["eeg"]["out_of_range"]) == (True, True)
    assert not modalities["ppg"]["out_of_range"]


def faces(said):
    return [(face["id"], face["answering"]) for face in said.on("expression")]


def test_the_answering_face_ends_with_the_speech_or_by_time_out():
    engine = engine_with(profile="paper", window={"hop_s": 20})
    feed(engine, play(person(60, "LALV")))
    assert faces(feed(engine, [at(60.1, "turn_end")])) == [("compassionate", True)]
    assert faces(feed(engine, [at(60.5, "speech_start"), Tick(75.0)])) == []
    assert faces(feed(engine, [at(75.5, "speech_end")])) == [("sad", False)]
    feed(engine, [at(60.1, "turn_end")])
    assert faces(feed(engine, [Tick(61.0), Tick(79.0)])) == [("sad", False)]


def test_condition_and_override_steer_the_face_but_not_the_estimate():
    said = run(
        person(60, "HAHV"),
        at(46, "override", state="LALV"),
        at(47, "turn_end"),
        at(51, "override", state=None),
        at(52, "condition", condition="neutral"),
        at(53, "turn_end"),
    )
    forced, neutral = said.on("response")
    assert (forced["state"], forced["why"]["basis"]) == ("LALV", "override")
    assert said.affect_at(50)["state"] == said.affect_at(60)["state"] == "HAHV"
    assert (tags_of(neutral["id"]).state, faces(said)[-1][0]) == ("neutral", "neutral")
    assert [session["policy"] for session in said.on("session")][-2:] == [
        "compassionate",
        "neutral",
    ]


def test_nothing_passes_from_one_session_to_the_next():
    def second_session(engine):
        start = at(100, "session_start", pseudonym="B")
        tracks = person(45, "LALV", seed=2)
        return feed(engine, [start, *play(tracks, [at(144, "turn_end")], offset_s=100)])

    used = engine_with()
    requests = [at(1, "baseline"), at(40, "turn_end"), at(41, "override", state="HAHV")]
    feed(
        used,
        play(person(60, "LALV"), [*requests, at(42, "topic", topic="x"), at(50, "turn_start")]),
    )
    assert second_session(used) == second_session(engine_with())
