"""Speech from text, by a Piper voice. eSpeak NG, a separate program, gives the phonemes."""

import json
import re
import shutil
import subprocess
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from edge.common.errors import AffectdError, InputError
from edge.config.settings import Voice
from edge.voice import networks
from edge.voice.models import checked_files
from edge.voice.sound import Sound
from edge.voice.visemes import shapes_of
from edge.wire.messages import MouthShape
from edge.wire.page_audio import SPEECH_HZ

_CLAUSE_END = re.compile(r"(?<=[,;:.!?])(?<!\bDr\.)(?<!\bM[rs]\.)(?<!\bMrs\.)[\"')]*\s+")
# A stretch is made whole before it sounds, so the first is short and each is made during the last.
_FIRST_CHARACTERS, _MOST_CHARACTERS = 36, 100
_JOINT = re.compile(
    r" (?=(?:and|but|or|so|because|when|while|if|that|which|who|how|what|to|about|with|for) )"
)
_MOST_PHONEMES = 190
_SAMPLES_PER_STEP = 256
# The vocoder takes 30 MB for each second, so it is given a part at a time, with all that it sees
# on either side. The sound is the same.
_STEPS_AT_ONCE, _STEPS_SEEN = 128, 12
_USUAL_RMS = 0.07
_AFTER_S = {".": 0.25, "!": 0.25, "?": 0.25, ",": 0.08, ";": 0.15, ":": 0.15}


@dataclass(frozen=True, slots=True)
class Prosody:
    """Each is a factor."""

    rate: float = 1.0
    pitch: float = 1.0
    volume: float = 1.0

    @classmethod
    def of(cls, ssml: str) -> "Prosody":
        tag = "".join(re.findall(r"<prosody[^>]*>", ssml)[:1])

        def number(name: str, usual: float, least: float, most: float) -> float:
            found = re.search(rf'{name}="([-+]?\d+(?:\.\d+)?)', tag)
            return min(max(float(found[1]), least), most) if found else usual

        return cls(
            number("rate", 100, 50, 200) / 100,
            1 + number("pitch", 0, -50, 50) / 100,
            10 ** (number("volume", 0, -60, 12) / 20),
        )


@dataclass(frozen=True, slots=True)
class Stretch:
    text: str
    sound: Sound
    """At SPEECH_HZ."""
    shapes: list[MouthShape]


class Synthesiser:
    """`np.concatenate([stretch.sound for stretch in Synthesiser(voice).say(text)])` is speech."""

    def __init__(self, voice: Voice) -> None:
        if not shutil.which("espeak-ng"):
            raise InputError(
                "Speaking needs the program espeak-ng. Run: sudo apt install espeak-ng"
            )
        network, settings = checked_files(voice, voice.speaker)
        self._settings = json.loads(settings.read_text("utf-8"))
        self._planner = networks.load(network, networks.piper_plan, threads=2)
        self._vocoder = networks.load(network, networks.piper_vocoder, threads=2)

    def say(self, text: str, prosody: Prosody | None = None) -> Iterator[Stretch]:
        for clause in clauses_of(text):
            mark = clause.rstrip("\"')")[-1:]
            parts = textwrap.wrap(self._phonemes(clause), _MOST_PHONEMES)
            for number, phonemes in enumerate(parts, 1):
                ending = mark if mark in _AFTER_S and number == len(parts) else ""
                yield self._stretch(clause, phonemes + ending, prosody or Prosody())

    def _phonemes(self, text: str) -> str:
        """The text goes through a pipe, as any user of the computer could read an argument."""
        command = ["espeak-ng", "-q", "--ipa", "-v", self._settings["espeak"]["voice"], "--stdin"]
        done = subprocess.run(command, input=text.encode(errors="ignore"), capture_output=True)
        if done.returncode:
            raise AffectdError(f"espeak-ng ended with status {done.returncode}. Reinstall it.")
        spoken = re.sub(r"\([a-z-]+\)", "", " ".join(done.stdout.decode(errors="ignore").split()))
        known = self._settings["phoneme_id_map"]
        return "".join(p for p in unicodedata.normalize("NFD", spoken) if p in known)

    def _stretch(self, text: str, phonemes: str, prosody: Prosody) -> Stretch:
        """For a higher pitch, it is spoken more slowly and then played faster."""
        ids_of, usual = self._settings["phoneme_id_map"], self._settings["inference"]
        ids = [ids_of[symbol][0] for symbol in "_".join(f"^{phonemes}$")]
        slowness = usual["length_scale"] * prosody.pitch / prosody.rate
        scales = np.array([usual["noise_scale"], slowness, usual["noise_w"]], np.float32)
        feed = {"input": [ids], "input_lengths": [len(ids)], "scales": scales}
        frames, steps = self._planner.run(None, feed)
        made_hz = self._settings["audio"]["sample_rate"] * prosody.pitch
        sound = soxr.resample(np.concatenate([*self._sounds_of(frames)]), made_hz, SPEECH_HZ)
        # The network's own silences vary, and the one at the start would delay the reply.
        loud = np.flatnonzero(np.abs(sound) >= 0.02 * np.abs(sound).max())
        first, last = max(0, loud[0] - SPEECH_HZ // 50), loud[-1] + SPEECH_HZ // 25
        sound = sound[first:last]
        sound = np.tanh(sound * (_USUAL_RMS * prosody.volume / (sound.std() + 1e-9)))
        starts_s = np.cumsum(steps.ravel())[1::2] * _SAMPLES_PER_STEP / made_hz - first / SPEECH_HZ
        shapes = shapes_of(phonemes, starts_s[:-1].tolist(), len(sound) / SPEECH_HZ)
        rest = round(_AFTER_S.get(phonemes[-1], 0.0) / prosody.rate * SPEECH_HZ)
        return Stretch(text, np.pad(sound, (0, rest)).astype(np.float32), shapes)

    def _sounds_of(self, frames: Sound) -> Iterator[Sound]:
        for start in range(0, frames.shape[-1], _STEPS_AT_ONCE):
            before = min(start, _STEPS_SEEN)
            part = frames[:, :, None, start - before : start + _STEPS_AT_ONCE + _STEPS_SEEN]
            (made,) = self._vocoder.run(None, {"frames": part})
            yield made.reshape(-1, _SAMPLES_PER_STEP)[before : before + _STEPS_AT_ONCE].ravel()


def clauses_of(text: str) -> Iterator[str]:
    """Cut at punctuation, and where a clause is too long, before a word that joins two phrases."""
    most = _FIRST_CHARACTERS
    for clause in _CLAUSE_END.split(" ".join(text.split())):
        while len(clause) > most:
            joints = [
                j.start() for j in _JOINT.finditer(clause) if 12 <= j.start() < len(clause) - 12
            ]
            if not joints:
                break
            at = max((joint for joint in joints if joint <= most), default=joints[0])
            yield clause[:at]
            clause, most = clause[at + 1 :], _MOST_CHARACTERS
        yield clause
        most = _MOST_CHARACTERS
