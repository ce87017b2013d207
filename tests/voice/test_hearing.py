"""The real networks on real speech. Each test does several things, as loading them is dear."""

import json

import numpy as np
import onnxruntime
import pytest
import soundfile
import soxr

from edge.config.settings import Voice
from edge.voice import models, networks
from edge.voice.echo import Echo
from edge.voice.ending import words_of
from edge.voice.sound import HZ, level_db
from edge.voice.synthesis import Prosody, Synthesiser
from edge.voice.turns import Began, Ended, SoFar
from edge.wire.page_audio import SPEECH_HZ
from tests import live
from tests.voice.kit import clips, hiss, in_a_room, noises, sound_of, tone_of, turns_in, word_errors

KIDS = "Kids are talking by the door."


def kids():
    sound = sound_of(clips("ravdess")["03-01-05-01-01-01-01"])[HZ : 3 * HZ]
    return sound * np.float32(0.05 / sound.std())


def test_noise_makes_no_turn(listener):
    for name, noise in noises(3).items():
        assert turns_in(listener, noise) == [], name


def test_a_turn_is_told_as_it_goes_and_keeps_its_words_across_pieces(listener):
    clip = clips()["367-130732-0002"]
    listener.reset()
    heard = listener.feed(np.concatenate([sound_of(clip), hiss(2)]))

    began, *so_far, ended = heard
    assert began == Began()
    assert {type(each) for each in so_far} == {SoFar}
    assert len(so_far) >= (ended.end_s - ended.start_s) / 2
    assert any(each.paused for each in so_far[:-1])
    assert word_errors(ended.text, clip["text"]) <= 4
    assert 9.5 < len(ended.sound) / HZ < 12


def test_a_pause_ends_a_finished_sentence_but_not_an_unfinished_one_or_a_held_one(listener):
    question = sound_of(clips()["367-130732-0001"])
    cut = np.concatenate([question[: round(2.98 * HZ)], hiss(1.6), question[round(3.0 * HZ) :]])
    twice = (kids(), hiss(1.2), kids())

    heard = turns_in(listener, *twice, hiss(3), kids())
    assert [turn.text for turn in heard] == [KIDS] * 3
    assert [turn.resumes for turn in heard] == [False, True, False]
    assert [words_of(turn.text)[-1] for turn in turns_in(listener, cut)] == ["crayfish"]
    listener.is_held = True
    try:
        assert len(turns_in(listener, *twice)) == 1
    finally:
        listener.is_held = False


def test_speech_follows_its_prosody_moves_the_lips_and_is_never_taken_for_the_person(listener):
    onnxruntime.set_seed(0)  # The voice draws noise, which moves each sound a little.
    synthesiser, text = Synthesiser(Voice()), "Maybe we should move on."
    (low,) = synthesiser.say(text, Prosody.of('<prosody rate="75%" pitch="-20%" volume="-6dB">'))
    (high,) = synthesiser.say(text, Prosody.of('<prosody rate="130%" pitch="+25%" volume="+0dB">'))
    slow, fast = (soxr.resample(its.sound, SPEECH_HZ, HZ) for its in (low, high))

    assert len(slow) > 1.3 * len(fast)
    assert tone_of(fast).pitch_hz > 1.2 * tone_of(slow).pitch_hz
    assert level_db(fast) - level_db(slow) == pytest.approx(6, abs=1)
    shapes = " ".join(shape["viseme"] for shape in low.shapes)
    assert shapes.startswith("PP E ih PP ih ou ih CH ou DD PP ou FF oh nn")
    assert shapes.endswith("sil")
    hiss_s = next(shape["at_s"] for shape in low.shapes if shape["viseme"] == "CH")
    frames = slow[: len(slow) // 160 * 160].reshape(-1, 160)
    assert -0.05 < np.diff(frames, 2).var(axis=1).argmax() / 100 - hiss_s < 0.25  # The "sh" itself.
    assert list(synthesiser.say(" ... ")) == []

    listener.reset()  # With no canceller at all, its own words give the echo away.
    assert listener.feed(np.concatenate([hiss(0.3), in_a_room(slow), hiss(1)]), text) == []


def test_speech_made_in_parts_is_that_of_the_published_network(voice_models):
    synthesiser = Synthesiser(Voice())
    published = networks.load(models.checked_files(Voice(), "ljspeech")[0])
    ids = [1, *[0, 26, 0, 14, 0, 31, 0, 21] * 5, 0, 2]
    feed = {"input": [ids], "input_lengths": [len(ids)], "scales": np.float32([0, 1.5, 0])}

    parts = list(synthesiser._sounds_of(synthesiser._planner.run(None, feed)[0]))

    assert len(parts) > 1
    assert np.abs(np.concatenate(parts) - published.run(None, feed)[0].ravel()).max() < 1e-4


@pytest.mark.parametrize("echo_gain", [0.0, 0.3])
def test_the_person_is_heard_over_the_agent_with_or_without_an_echo(listener, echo_gain):
    agent = clips()["367-130732-0002"]
    played = 3 * sound_of(agent)[: 7 * HZ]
    heard = echo_gain * np.roll(in_a_room(played), HZ // 12) + hiss(7)
    heard[4 * HZ : 6 * HZ] += kids()
    echo, found = Echo(), []
    echo.expect(100.0, soxr.resample(played, HZ, SPEECH_HZ), "")
    echo.cut(100.0)  # What was cut off is not expected.
    echo.expect(100.0, soxr.resample(played, HZ, SPEECH_HZ), agent["text"])
    listener.reset()
    for start in range(0, len(heard), 500):
        found += listener.feed(*echo.clean(100 + start / HZ, heard[start : start + 500]), True)

    (turn,) = (each for each in found + listener.finish() if isinstance(each, Ended))
    assert echo.is_present == bool(echo_gain)
    assert turn.start_s > 3.9
    assert word_errors(turn.text, KIDS) <= (2 if echo_gain else 0)


def test_hear_reads_the_usual_files_and_goes_on_after_a_bad_one(voice_models, data, tmp_path):
    for name, hz, channels in (
        ("a.wav", 8000, [1]),
        ("b.flac", 44100, [0, 1]),
        ("c.ogg", 48000, [1, -1]),
    ):
        sound = soxr.resample(np.concatenate([hiss(1), kids()]), HZ, hz)
        soundfile.write(tmp_path / name, np.outer(sound, channels), hz)
    (tmp_path / "0.wav").write_text("not sound")
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), HZ)

    done = live.affectd("hear", *sorted(tmp_path.iterdir()))

    turns = [json.loads(line) for line in done.stdout.splitlines()]
    assert [turn["file"][-5:] for turn in turns] == ["a.wav", ".flac", "c.ogg"]
    for turn in turns:
        assert word_errors(turn["text"], KIDS) == 0
        assert (turn["start_s"], turn["end_s"]) == pytest.approx((1.05, 2.9), abs=0.2)
        assert turn["tone"]["pitch_hz"] == pytest.approx(152, rel=0.05)
    assert done.returncode == 2
    assert done.stderr.endswith("(Format not recognised). Give a WAV, FLAC or Ogg file.\n")
