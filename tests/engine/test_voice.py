"""What the engine makes of a voice's requests: tone, cues, interruptions and its health."""

import json

import pytest

from edge.engine.events import MicrophoneReport, Tick
from edge.sessions.layout import from_row, to_row
from edge.wire.messages import enveloped
from tests.support import at, engine_with, feed, person, run, validate

USUAL = {
    "voiced_s": 2.0,
    "pitch_hz": 120.0,
    "pitch_range_st": 6.0,
    "loudness_db": -30.0,
    "brightness_db": -15.0,
    "syllables_per_s": 4.0,
}
RAISED = USUAL | {"pitch_hz": 170.0, "loudness_db": -22.0, "brightness_db": -9.0}
SUBDUED = USUAL | {"pitch_hz": 105.0, "loudness_db": -37.0, "syllables_per_s": 3.0}
REPORT = {
    "state": "listening",
    "problem": None,
    "input": "device",
    "level_db": -31.0,
    "behind_s": 0.0,
    "lost_s": 0.0,
    "push_to_talk": False,
    "speaks": True,
}


def turns(*tones):
    return [at(1 + n, "turn_end", tone=tone) for n, tone in enumerate(tones)]


def after(*events, **settings):
    said = feed(engine_with(**settings), [Tick(0.0), *events, Tick(7.0)])
    for message in said:
        validate(message.topic, json.loads(json.dumps(enveloped(message, "b", 0, 0.0))))
    return said.on("affect")[-1], said.on("response")[-1]["why"]


@pytest.mark.parametrize(("tone", "level"), [(RAISED, "high"), (SUBDUED, "low")])
def test_a_tone_unlike_the_speakers_own_gives_arousal(tone, level):
    affect, why = after(*turns(USUAL, USUAL, tone))
    assert (why["arousal"], why["basis"], why["valence"]) == (level, "voice", None)
    assert (affect["arousal"]["level"], affect["body"]["arousal"]["level"]) == (level, None)
    assert affect["modalities"]["voice"]["arousal"] == affect["arousal"]["p_high"]


@pytest.mark.parametrize(
    ("tones", "reason"),
    [
        ([RAISED] * 3, "uncertain"),
        ([USUAL, RAISED], "baseline"),
        ([USUAL, USUAL, RAISED | {"voiced_s": 0.2}], "too_short"),
        ([USUAL, USUAL, RAISED, None], "no_speech"),
    ],
)
def test_without_a_clear_change_the_tone_says_nothing(tones, reason):
    affect, why = after(*turns(*tones))
    assert (affect["modalities"]["voice"]["reason"], why["arousal"]) == (reason, None)
    assert not affect["arousal"]["known"]


def test_the_papers_profile_leaves_the_tone_out():
    affect, why = after(*turns(USUAL, USUAL, RAISED), profile="paper")
    assert (affect["modalities"]["voice"]["reason"], why["arousal"]) == ("unused", None)


def test_a_tone_fades_and_is_forgotten():
    said = feed(engine_with(), [*turns(USUAL, USUAL, RAISED), *map(Tick, range(4, 70))])
    voices = [affect["modalities"]["voice"] for affect in said.on("affect")]
    shares = [voice["arousal"] for voice in voices if voice["usable"]]
    assert shares == sorted(set(shares), reverse=True)
    assert (voices[-1]["reason"], said.on("affect")[-1]["arousal"]["level"]) == ("faded", None)


def test_the_body_decides_the_reply_and_the_tone_only_leans_on_the_estimate():
    spoken = [at(56 + n, "turn_end", tone=tone) for n, tone in enumerate([USUAL, USUAL, RAISED])]
    said = run(person(62, "LAHV"), *spoken)
    affect = said.affect_at(60)
    assert said.on("response")[-1]["why"]["arousal"] == "low"
    assert affect["arousal"]["p_high"] > affect["body"]["arousal"]["p_high"] + 0.1


def test_the_speakers_tone_and_a_closed_microphone_outlast_a_restart_but_not_the_session():
    engine = engine_with()
    feed(engine, [*turns(USUAL, USUAL), at(3, "listen", open=False)])
    resumed = from_row(to_row(engine.checkpoint(4.0), {}), {})
    said = feed(engine_with(), [resumed, at(5, "turn_end", tone=RAISED)])
    assert said.on("response")[0]["why"]["arousal"] == "high"
    assert said.on("session")[0]["listening"] is False
    said = feed(engine, [at(4, "session_start"), at(5, "turn_end", tone=RAISED)])
    assert said.on("response")[0]["why"]["arousal"] is None
    assert said.on("session")[0]["listening"] is True


@pytest.mark.parametrize(
    ("between", "cancelled"),
    [
        ([], [1]),
        ([at(2, "speech_start"), Tick(20.0)], [1]),
        ([at(2, "speech_start"), at(3, "speech_end")], []),
        ([Tick(20.0)], []),
    ],
)
def test_only_a_turn_that_begins_during_a_response_cancels_it_and_only_once(between, cancelled):
    now_s = between[-1].time_s if between else 1.5
    starts = at(now_s + 0.1, "turn_start"), at(now_s + 0.2, "turn_start")
    said = feed(engine_with(), [at(1, "turn_end"), *between, *starts])
    assert [cancel["turn_id"] for cancel in said.on("cancel")] == cancelled


def test_a_turn_that_the_closing_microphone_cuts_short_is_not_answered_aloud():
    cut = at(1, "turn_start"), at(2, "listen", open=False), at(3, "turn_end")
    said = feed(engine_with(), [*cut, at(30, "turn_start"), at(31, "turn_end")])
    assert (said.on("cancel"), len(said.on("response"))) == ([{"turn_id": 1}], 2)


@pytest.mark.parametrize(("condition", "nods"), [("empathetic", 2), ("neutral", 0)])
def test_the_agent_looks_at_a_speaker_and_nods_at_pauses_but_not_at_each(condition, nods):
    pauses = [at(time_s, "turn_partial", text="So", paused=True) for time_s in (3, 4, 7)]
    opening = at(0, "condition", condition=condition), at(1, "turn_start")
    said = feed(engine_with(), [*opening, *pauses, at(12, "turn_partial", text="So then")])
    assert [cue["kind"] for cue in said.on("cue")] == ["gaze", *["nod"] * nods]


def test_a_voice_that_stops_reporting_is_lost_in_this_session_and_the_next():
    report = from_row(to_row(MicrophoneReport(1.5, REPORT), {}), {})
    events = Tick(0.0), Tick(1.0), report, Tick(2.0), at(3, "session_start"), Tick(4.0), Tick(7.0)
    *before, lost = (health["microphone"] for health in feed(engine_with(), events).on("health"))
    assert before == [None, REPORT, REPORT]
    assert (lost["state"], lost["speaks"], lost["level_db"]) == ("lost", False, None)
    assert "affectd voice" in lost["problem"]


def test_a_replay_knows_no_more_of_the_microphone_after_a_restart_than_the_new_daemon_did():
    replaying = engine_with()
    feed(replaying, [Tick(0.0), MicrophoneReport(0.5, REPORT)])
    after = replaying.checkpoint(9.0), Tick(9.0), Tick(10.0)
    live = feed(engine_with(), after).on("health")
    assert feed(replaying, after).on("health") == live != []
