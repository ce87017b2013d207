"""What can be tried without a network's weights."""

import contextlib
import itertools
import threading
import time
import wave
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile

from edge.common.errors import AffectdError, InputError
from edge.config.loading import load_config
from edge.config.settings import Config, Voice
from edge.daemon.forgetting import held_by_daemons
from edge.modalities.words.encoder import Encoder
from edge.voice import archive, ears, models, turns
from edge.voice.button import Button
from edge.voice.client import VoiceClient
from edge.voice.detection import Frame
from edge.voice.echo import Echo
from edge.voice.ending import ending_pause_s, for_the_rest_s
from edge.voice.file_ports import FileLoudspeaker, FileMicrophone
from edge.voice.files import read_blocks
from edge.voice.mouth import Mouth, Reply
from edge.voice.piece import Piece
from edge.voice.ports import Loudspeaker, Microphone
from edge.voice.recognition import Transcript
from edge.voice.report import Reporter
from edge.voice.rig import open_ports
from edge.voice.sound import FRAME, HZ
from edge.voice.synthesis import Prosody, Stretch, clauses_of
from edge.voice.timing import Timeline
from edge.wire.page_audio import SPEECH_HZ
from edge.wire.requests import MOST_CHARACTERS
from tests import live
from tests.voice.kit import hiss, tone_of, turns_in


@pytest.fixture(scope="module")
def encoder():
    return Encoder()


@pytest.mark.parametrize(
    ("text", "talked_s", "longest_pause_s", "wanted_s"),
    [
        ("It was a good day.", 2, 0, 0.6),
        ("What is it for?", 2, 0, 0.6),
        ("I went there because.", 2, 0, 2.6),
        ("It was, um,", 2, 0, 2.6),
        ("Let me think.", 2, 0, 2.6),
        ("I was afraid of.", 2, 0, 2.6),
        ("And then the woman behind the counter gave.", 2, 0, 2.6),
        ("It was a good day", 2, 0, 0.6),
        ("It was a good day.", 2, 0.5, 0.8),
        ("It was a good day.", 120, 0, 1.8),
    ],
)
def test_the_pause_that_ends_a_turn(text, talked_s, longest_pause_s, wanted_s, encoder):
    rest_s = for_the_rest_s(text, encoder)
    assert ending_pause_s(0.6, rest_s, talked_s, longest_pause_s) == pytest.approx(wanted_s)


class Numbers:
    """For both networks: a frame's level is a number, which is read as a word."""

    def __init__(self, *_):
        pass

    def reset(self):
        pass

    def judge(self, sound, agent_says):
        return Frame(sound, bool(sound[0]), bool(sound[0]), agent_says)

    def read(self, sound, *_):
        return Transcript(" ".join(f"{n % 10:.0f}" for n in sound[::FRAME] if n), (), 1.0)


@pytest.fixture
def counting(monkeypatch):
    monkeypatch.setattr(models, "checked_files", lambda *_: [])
    monkeypatch.setattr(turns, "Detector", Numbers)
    monkeypatch.setattr(turns, "Recogniser", Numbers)
    monkeypatch.setattr(turns, "for_the_rest_s", lambda *_: 0.5)
    monkeypatch.setattr(turns, "contour_of", lambda _: np.zeros((0, 3)))
    return turns.Listener(Voice())


@pytest.mark.parametrize("pause", [0, 4, 12])
def test_every_frame_of_three_minutes_is_read_once_and_no_turn_is_too_long(counting, pause):
    words = np.arange(1, 5601, dtype=np.float32).reshape(-1, 100)
    sound = np.repeat(np.pad(words, ((0, 0), (0, pause))).ravel(), FRAME)

    texts = [turn.text for turn in turns_in(counting, sound)]

    assert " ".join(texts).split() == [str(n % 10) for n in range(1, 5601)]
    assert max(map(len, texts)) <= MOST_CHARACTERS


def words(*numbers):
    return np.repeat(np.array(numbers, np.float32), FRAME)


def heard_through(listener, *steps):
    told = []
    hearing = ears.Ears(listener, Echo(), lambda session, heard: told.append((session, heard)))
    for step in steps:
        hearing.attend(step) if isinstance(step, ears.Attention) else hearing.deliver(0.0, step)
    hearing.stop()
    hearing.run()
    return [(session, its.text) for session, its in told if isinstance(its, turns.Ended)]


def test_words_stay_with_their_session_and_none_are_heard_while_closed_or_in_a_tap(counting):
    steps = [ears.Attention("a", True), words(1, 2, 3, 4, 5), ears.Attention("a", False)]
    steps += [words(*[6] * 5), ears.Attention("a", True, is_tap=True), words(*[7] * 5)]
    steps += [ears.Attention("a", False), ears.Attention("a", True), words(*[8] * 5)]
    steps += [ears.Attention("b", True), words(*[9] * 5)]

    assert heard_through(counting, *steps) == [("a", "1 2 3 4 5"), ("b", "9 9 9 9 9")]


def test_falling_behind_and_losing_sound_are_reported(counting, monkeypatch):
    monkeypatch.setattr(ears, "MOST_BEHIND_S", 5)
    hearing = ears.Ears(counting, Echo(), print)
    reporter = Reporter(Voice(), Microphone(), Loudspeaker(), hearing)

    hearing.deliver(0.0, hiss(5, 0.01))
    late = reporter.due(0.0, True, ())
    hearing.deliver(0.0, hiss(2))
    lost = reporter.due(0.1, True, ())
    reporter.begin_session()

    assert (late["behind_s"], late["lost_s"], round(late["level_db"])) == (5, 0, -40)
    assert late["problem"].startswith("Recognition is behind")
    assert (lost["lost_s"], lost["problem"][:19]) == (2, "Some sound was lost")
    assert reporter.due(2.0, True, ())["lost_s"] == 0


def test_in_a_hurry_a_sound_with_no_words_is_not_read_over_and_over(counting):
    counting._recogniser = Mock(read=Mock(return_value=Transcript()))

    counting.feed(words(*[1] * 1000), hurries=True)

    read = sum(len(call.args[0]) for call in counting._recogniser.read.call_args_list)
    assert read < 2 * 1000 * FRAME


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_reply_waits_until_what_came_before_it_has_been_heard(counting, goes_on):
    sent, made = [], threading.Event()

    def say(*_):
        made.set()
        yield Stretch("Oh.", hiss(0.05), [])

    hearing = ears.Ears(counting, Echo(), lambda *_: mouth.hush())
    mouth = Mouth(Mock(say=say), Loudspeaker(), Echo(), lambda *its: sent.append(its[1]), hearing)
    hearing.attend(ears.Attention("a", True))
    hearing.deliver(0.0, words(*[0] * 30, *[goes_on] * 30))
    mouth.say(reply := Reply("a", 1, "Oh.", Prosody()))
    threading.Thread(target=mouth.run, daemon=True).start()
    assert made.wait(20)
    assert not reply.is_over.wait(0.2)
    assert sent == []

    hearing.stop()
    hearing.run()
    assert reply.is_over.wait(20)
    mouth.stop()
    assert ("speech_start" in sent) != goes_on


@pytest.mark.parametrize(
    ("has_sounded", "problem", "resumes"),
    [(False, None, True), (True, None, False), (False, "Unplugged.", False)],
)
def test_however_late_a_reply_is_a_turn_before_it_resumes_the_last(has_sounded, problem, resumes):
    voice = VoiceClient(Config())
    voice._mouth, voice._loudspeaker = Mock(problem=None), Mock(problem=problem)
    voice._reporter, voice._daemon = Mock(), Mock()
    voice._obey("session", {"id": "a"})
    for start_s in (0, 5):
        voice._tell("a", turns.Began())
        voice._tell("a", turns.Ended(start_s, start_s + 1, "Hello.", None, hiss(1)))
        if has_sounded:
            voice._send("a", "speech_start", {})

    assert [fields["resumes"] for _, fields in voice._unanswered.values()] == [False, resumes]


def test_a_tap_is_never_held_and_a_release_leaves_time_for_the_last_syllable():
    button = Button()
    button.set(True, 1.0)
    button.set(False, 1.2)
    assert not any(button.is_held(now_s) for now_s in (1.2, 1.35, 1.5))
    button.set(True, 2.0)
    button.set(False, 3.0)
    assert [button.is_held(now_s) for now_s in (3.1, 3.3)] == [True, False]


@pytest.mark.parametrize("pitch_hz", [75, 140, 420])
def test_the_tone_of_a_known_sound(pitch_hz):
    time_s = np.arange(2 * HZ) / HZ
    buzz = sum(np.sin(2 * np.pi * pitch_hz * k * time_s) / k for k in range(1, 18))
    sound = (0.1 * buzz * (1.2 - np.cos(2 * np.pi * 4 * time_s))).astype(np.float32)

    tone, quiet = tone_of(sound), tone_of(sound / 10)

    assert tone.pitch_hz == pytest.approx(pitch_hz, rel=0.02)
    assert tone.syllables_per_s == pytest.approx(4, abs=0.3)
    assert tone.loudness_db - quiet.loudness_db == pytest.approx(20, abs=0.1)
    assert tone.brightness_db == pytest.approx(quiet.brightness_db, abs=0.1)
    assert tone_of(hiss(1, 0.1)) is tone_of(np.zeros(HZ, np.float32)) is tone_of(sound[:9]) is None


def test_a_reply_is_cut_so_that_its_first_sound_comes_soon():
    text = "It must have been very hard to hear that from Dr. Lee at 3.30. How are you, now?"
    assert list(clauses_of(text)) == [
        *("It must have been very hard to hear", "that from Dr. Lee at 3.30."),
        *("How are you,", "now?"),
    ]


def test_a_timeline_is_softened_and_cut_where_it_is_told():
    timeline = Timeline(1000)
    timeline.add(1.0, np.ones(1000, np.float32))
    timeline.scale(1.2, 0.1)
    timeline.cut(1.7)
    assert timeline.take(0.9, 1000)[[50, 200, 600, 900]] == pytest.approx([0, 1, 0.1, 0])


def test_files_play_and_record_in_real_time(tmp_path):
    soundfile.write(tmp_path / "in.wav", np.full(HZ // 5, 0.25), HZ)
    blocks = []
    microphone = FileMicrophone(tmp_path / "in.wav", lambda *block: blocks.append(block))
    with contextlib.closing(FileLoudspeaker(tmp_path / "out.wav")) as loudspeaker:
        microphone.tend(False, True)
        assert blocks == []
        start_s = loudspeaker.play(np.full(60 * SPEECH_HZ, 0.5, np.float32))
        time.sleep(0.3)
        microphone.tend(True, True)
        loudspeaker.hush()
        said_s = time.monotonic() - start_s
        time.sleep(0.1)

    assert np.count_nonzero(np.concatenate([sound for _, sound in blocks])) == HZ // 5
    for (first_s, sound), (next_s, _) in itertools.pairwise(blocks):
        assert next_s - first_s == pytest.approx(len(sound) / HZ, abs=1e-6)
    with wave.open(str(tmp_path / "out.wav")) as file:
        written_s = np.count_nonzero(np.frombuffer(file.readframes(10**7), "<i2")) / SPEECH_HZ
    assert 0.3 <= written_s <= said_s + 0.001
    assert (tmp_path / "out.wav").stat().st_mode & 0o077 == 0


def test_a_voice_that_starts_again_keeps_the_earlier_replies(tmp_path):
    for seconds in (1, 2):
        soundfile.write(tmp_path / "out.wav", hiss(seconds), HZ)
        FileLoudspeaker(tmp_path / "out.wav").close()
        FileLoudspeaker(tmp_path / "out.wav").close()

    durations = {path.name: soundfile.info(path).duration for path in tmp_path.glob("*.wav")}
    assert durations == {"out.wav": 0, "out-1.wav": 1, "out-2.wav": 2}


def test_a_cut_off_file_and_a_folder_are_called_what_they_are(tmp_path):
    soundfile.write(path := tmp_path / "cut.flac", hiss(4, 0.1), HZ)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 5 // 8])

    with pytest.raises(InputError, match=r"cut off at 2\.\d s"):
        list(read_blocks(path))
    with pytest.raises(InputError, match="is not a plain file"):
        list(read_blocks(tmp_path))


def test_forget_does_not_take_a_voice_for_a_broken_daemon(caplog):
    config = Config(voice=Voice(input="browser"))
    with contextlib.ExitStack() as stack:
        open_ports(config, lambda *_: None, stack)
        assert held_by_daemons("P1") == {}
    assert "cannot be read" not in caplog.text


@pytest.mark.parametrize("recording", ["off", "on"])
def test_no_sound_is_stored_before_or_between_named_sessions(tmp_path, recording):
    voice = VoiceClient(Config(voice=Voice(audio_dir=tmp_path / "audio")))
    voice._mouth, voice._reporter, voice._daemon = Mock(), Mock(), Mock()
    for session_id, pseudonym in (("a", None), ("b", "P1"), ("c", None)):
        voice._obey("session", {"id": session_id, "pseudonym": pseudonym, "recording": recording})
        voice._tell(session_id, turns.Ended(0, 1, "Hello.", None, hiss(1)))

    assert [(path.parent.name, path.name[0]) for path in tmp_path.rglob("*.flac")] == [("P1", "b")]


def test_stored_sound_stays_in_its_folder_and_is_private(tmp_path):
    archive.keep(tmp_path / "audio", "../P1", "/x", hiss(1))
    (path,) = tmp_path.rglob("*.flac")
    assert path.parent == tmp_path / "audio" / "___P1"
    assert soundfile.info(path).duration == 1
    assert [its.stat().st_mode & 0o077 for its in (path, *path.parents[:2])] == [0, 0, 0]


def test_only_a_file_is_relative_to_the_config(tmp_path):
    (tmp_path / "lab.toml").write_text('[voice]\ninput = "talk.FLAC"\noutput = "USB Audio"\n')
    voice = load_config(tmp_path / "lab.toml").voice
    assert (voice.input, voice.output) == (str(tmp_path / "talk.FLAC"), "USB Audio")
    with pytest.raises(InputError, match="only be written as WAV"):
        load_config(voice={"output": "replies.ogg"})


def test_a_missing_or_changed_model_is_refused_with_the_fix(tmp_path):
    voice = Voice(models_dir=tmp_path)
    assert models.lack_of(voice)
    with pytest.raises(InputError, match=r"is missing\. Run affectd models"):
        models.checked_files(voice, "silero-vad")
    (tmp_path / "silero-vad").mkdir()
    (tmp_path / "silero-vad" / "silero_vad_16k_op15.onnx").write_text("other")
    with pytest.raises(InputError, match="is damaged"):
        models.checked_files(voice, "silero-vad")


def test_a_download_with_another_hash_is_not_kept(voice_models, tmp_path):
    real = models.MODELS["ljspeech"]
    wrong = models.Model("x", real.source, real.revision, {list(real.files)[-1]: "0" * 64})
    with pytest.raises(AffectdError, match="not the file that affectd was tested with"):
        models.fetch(wrong, tmp_path)
    assert list((tmp_path / "x").iterdir()) == []


def test_models_mends_a_folder_for_another_computer(voice_models, tmp_path):
    for model in models.needed(Voice()):
        (tmp_path / model.name).mkdir()
        for path in models.checked_files(Voice(), model.name):
            if path.suffix == ".onnx":
                (tmp_path / model.name / path.name).symlink_to(path)

    done = live.affectd("models", "--dir", tmp_path)

    assert (done.returncode, done.stderr.count("Fetching")) == (0, 2)
    assert not models.lack_of(Voice(models_dir=tmp_path))


@pytest.mark.parametrize(
    ("text", "clear_s", "is_heard"),
    [
        ("Yes.", 0.3, False),
        ("For that.", 0.3, False),
        ("That sound like a heart day.", 1.5, False),
        ("Stop!", 0.3, True),
        ("No, it was not.", 0.7, True),
    ],
)
def test_which_words_cut_in_on_the_agent(text, clear_s, is_heard):
    frame = Frame(hiss(FRAME / HZ), True, True, "That sounds like a hard day.")
    piece = Piece([frame] * round(clear_s * HZ / FRAME))
    piece.read(SimpleNamespace(read=lambda *_: Transcript(text, (), 0.9)), is_whole=True)
    assert piece.text == (text if is_heard else "")


def test_an_answer_soon_after_the_agent_is_not_suspected_of_being_its_echo():
    echo = Echo()
    echo.expect(10.0, np.pad(hiss(SPEECH_HZ / HZ, 0.1), (0, SPEECH_HZ // 4)), "Tea or coffee?")
    texts = [echo.clean(at_s, hiss(0.02))[1] for at_s in (9.9, 10.5, 11.3, 11.4)]
    assert texts == ["", "Tea or coffee?", "Tea or coffee?", ""]
