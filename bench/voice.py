"""A spoken talk with the whole set-up on one core: python -m bench.voice [--limit pi-like].

It takes about three minutes, and needs root.
Mosquitto and `affectd start` run inside the limit, with both pages' sockets open. The virtual sound
card and the emulated devices run outside it. Real speech is played into the card, and the replies
sound in the same room. The wait is measured in a recording of that room, from the speech's last
sound to the reply's first.
"""

import argparse
import contextlib
import difflib
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.signal import correlate

from bench.one_core import OneCore, Unavailable, cpu_s, peak_mb
from bench.targets import Targets
from edge.config.settings import Voice
from edge.voice.ending import words_of
from edge.voice.models import lack_of
from edge.voice.sound import HZ, from_pcm
from edge.voice.turns import Listener
from tests import live
from tests.console.kit import Socket, operator_address
from tests.lab import Lab
from tests.voice.kit import Requests, VirtualCard, clips, sound_of, turns_in, word_errors

LIMITS = {"one-core": {}, "pi-like": {"speed": 1 / 3, "memory_mb": 1000}}
STEP = HZ // 100
HOP_S = 5
AUDIBLE = 0.01
WHOLE_EVERY = 4
"""The other replies are cancelled once they sound, to fit more turns into the time."""
MOST_BEHIND_S = 3
"""Beyond this, the voice itself warns that it is behind."""


class Figures(NamedTuple):
    listening_s: float
    """From `affectd start`, with the kernels compiled before."""
    wait_p50_s: float
    wait_p95_s: float
    gap_s: float
    """The longest silence within a reply, of which about 0.3 s are meant."""
    untold_p50_s: float
    """A turn's longest wait for its text so far."""
    behind_s: float
    """The most sound that waited to be heard, in the voice's reports."""
    core_percent: float
    """Of what the limit allows, for all the processes and over the whole talk."""
    voice_percent: float
    """Of a whole core, while the person talks."""
    peak_mb: float
    voice_peak_mb: float
    hops: int
    hops_lost: int
    samples_lost: int
    sound_lost_s: float
    words: int
    words_lost: int
    """Rightly heard when the clip is a file, with nothing in their place in the daemon's turns."""
    word_errors_percent: float
    file_errors_percent: float
    load: float
    """The computer's load average at the end."""

    @property
    def kept_up(self):
        """Not by `words_lost`, as the recogniser can drop a short word at any speed."""
        lost = (self.hops_lost, self.samples_lost, self.sound_lost_s)
        return not any(lost) and self.behind_s <= MOST_BEHIND_S


def end_of_speech(sound):
    """Its last 10 ms within 30 dB of its loudest, and 10 dB above its noise."""
    level_db = 10 * np.log10(sound[: len(sound) // STEP * STEP].reshape(-1, STEP).var(1) + 1e-12)
    least_db = max(level_db.max() - 30, np.percentile(level_db, 5) + 10)
    return (np.flatnonzero(level_db > least_db)[-1] + 1) * STEP


def wait_and_gap_s(room, sound):
    """The card may have dropped a block, so it is the clip's end that is looked for."""
    tail = sound[-2 * HZ :]
    end = correlate(room, tail, "valid").argmax() + len(tail)
    reply = np.flatnonzero(np.abs(room[end + STEP :]) > AUDIBLE) + STEP
    return (reply[0] + len(sound) - end_of_speech(sound)) / HZ, np.diff(reply).max() / HZ


def take_turn(clip, is_whole, card, ear, asked, voice, recording):
    with card.record("room", recording):
        began_s, before_s = time.monotonic(), cpu_s(voice)
        card.play(clip["path"])
        played_s, used_s = time.monotonic(), cpu_s(voice) - before_s
        try:
            asked.wait("speech_start", since_s=played_s - 0.3)
        except AssertionError:
            raise RuntimeError(f"No reply to {clip['path']}: {asked.summary()[-9:]}") from None
        if is_whole:
            asked.wait("speech_end", since_s=played_s)
        time.sleep(0.5)
    cancel = json.dumps({"turn_id": ear.all("response")[-1]["turn_id"]})
    ear.client.publish(f"{ear.prefix}cancel", cancel)
    time.sleep(0.5)
    sent = {turn["id"]: turn["text"] or "" for turn in asked.all("turn_end", began_s)}
    taken = [reply["id"] for reply in ear.all("reply/turn_end", began_s) if reply["ok"]]
    told_s = [at_s for at_s, verb, _ in asked.heard if verb == "turn_partial" and at_s > began_s]
    wait_s, gap_s = wait_and_gap_s(from_pcm(recording.read_bytes()), sound_of(clip))
    return {
        "wait_s": wait_s,
        "gap_s": gap_s,
        "cpu_s": used_s,
        "talk_s": played_s - began_s,
        "text": " ".join(sent.get(its, "") for its in taken),
        "untold_s": np.diff([began_s, *told_s]).max(initial=0),
    }


def chosen_clips(count):
    try:
        every = list(clips().values())
    except FileNotFoundError as error:
        raise Unavailable(f"The speech clips are missing: there is no {error.filename}.") from None
    return [every[n * len(every) // count] for n in range(count)]


def words_lost(text, as_file, said):
    """Two words are often misheard as one, which then has about as many letters."""
    true, live_words = words_of(said), words_of(text)

    def edits(heard):
        return difflib.SequenceMatcher(None, true, heard, False).get_opcodes()

    same = (range(at, end) for how, at, end, *_ in edits(words_of(as_file)) if how == "equal")
    right = set().union(*same)
    return sum(
        min(len(right.intersection(range(at, end))), max(0, (end - at) - (its_end - its_at)))
        for _, at, end, its_at, its_end in edits(live_words)
        if 2 * len("".join(live_words[its_at:its_end])) < len("".join(true[at:end]))
    )


def words_kept(texts, chosen, voice):
    listener = Listener(voice)
    heard = (turns_in(listener, sound_of(clip)) for clip in chosen)
    as_files = [" ".join(turn.text or "" for turn in turns) for turns in heard]
    said = [clip["text"] for clip in chosen]
    count = len(words_of(" ".join(said)))
    return {
        "words": count,
        "words_lost": sum(map(words_lost, texts, as_files, said)),
        "word_errors_percent": 100 * sum(map(word_errors, texts, said)) / count,
        "file_errors_percent": 100 * sum(map(word_errors, as_files, said)) / count,
    }


def signals_kept(ear, lasted_s):
    """A hop that is not yet a second old may still be on its way."""
    due = set(range(1, int((lasted_s - 1) // HOP_S) + 1))
    came = {round(affect["end_s"] / HOP_S) for affect in ear.all("affect")}
    health = ear.all("health")[-1]
    return {
        "hops": len(due),
        "hops_lost": len(due - came),
        "samples_lost": sum(device["lost_samples"] for device in health["devices"].values()),
        "sound_lost_s": health["microphone"]["lost_s"],
    }


def prepare(lab):
    """The card and the devices, and the kernels compiled, as after an install."""
    own = {"STATE_DIRECTORY": str(lab.folder), "RUNTIME_DIRECTORY": str(lab.folder)}
    lab.enter(mock.patch.dict(os.environ, own, PULSE_SINK="room"))
    card = lab.enter(VirtualCard(lab.folder))
    os.environ.update(card.environment)
    lab.devices()
    lab.settings |= {"model__path": "starter", "window__hop_s": HOP_S}
    if (done := live.affectd("run", "--prepare", **lab.settings)).returncode:
        raise RuntimeError(done.stderr)
    lab.record()
    lab.settings |= {"voice__input": "pulse", "voice__output": "pulse"}
    lab.settings["console__port"] = live.free_port()
    return card


def measure(limit="one-core", count=12, **voice_settings):
    """The figures under one of LIMITS. It prints nothing, and raises Unavailable."""
    chosen = chosen_clips(count)
    if lack := lack_of(settings := Voice(**voice_settings)):
        raise Unavailable(f"The voice cannot run. {lack}")
    if not (live.MOSQUITTO and shutil.which("pulseaudio")):
        raise Unavailable("This needs two programs. Run: sudo apt install mosquitto pulseaudio")
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        lab = Lab(Path(name), stack)
        lab.settings |= {f"voice__{key}": value for key, value in voice_settings.items()}
        core = lab.enter(OneCore(**LIMITS[limit]))
        core.add(lab.mosquitto())
        card, ear = prepare(lab), lab.listener()
        asked, began_s = Requests(ear), time.monotonic()
        core.add(started := lab.enter(live.start("start", **lab.settings)))
        ear.wait_online()
        online_s = time.monotonic()
        address = operator_address(started)
        lab.enter(Socket(address, "operator"))
        lab.enter(Socket(address.partition("#")[0], "participant"))
        asked.wait("microphone", lambda its: its["state"] in ("listening", "muted"))
        listening_s, before_s = time.monotonic(), core.cpu_s
        (voice,) = (process for process in core.processes if "voice" in process.cmdline())
        turns = [
            take_turn(clip, n % WHOLE_EVERY == 0, card, ear, asked, voice, lab.folder / "room.raw")
            for n, clip in enumerate(chosen, 1)
        ]
        share = (core.cpu_s - before_s) / (time.monotonic() - listening_s)
        of = {key: [turn[key] for turn in turns] for key in turns[0]}
        figures = {
            "listening_s": listening_s - began_s,
            "wait_p50_s": float(np.median(of["wait_s"])),
            "wait_p95_s": float(np.percentile(of["wait_s"], 95)),
            "gap_s": float(max(of["gap_s"])),
            "untold_p50_s": float(np.median(of["untold_s"])),
            "behind_s": max(report["behind_s"] for report in asked.all("microphone")),
            "load": os.getloadavg()[0],
            "core_percent": 100 * share / LIMITS[limit].get("speed", 1),
            "voice_percent": 100 * sum(of["cpu_s"]) / sum(of["talk_s"]),
            "peak_mb": core.peak_mb,
            "voice_peak_mb": peak_mb(voice),
            **signals_kept(ear, time.monotonic() - online_s),
        }
    return Figures(**figures, **words_kept(of["text"], chosen, settings))


def main():
    parser, targets = argparse.ArgumentParser(description=__doc__.splitlines()[0]), Targets()
    parser.add_argument("--limit", choices=LIMITS, default="one-core")
    parser.add_argument("--clips", type=int, default=12)
    parser.add_argument("--recogniser", default=Voice().recogniser)
    args = parser.parse_args()
    try:
        got = measure(args.limit, args.clips, recogniser=args.recogniser)
    except Unavailable as error:
        return str(error)
    print(", ".join(f"{key} {round(figure, 2)}" for key, figure in got._asdict().items()))
    targets.at_most("All at their peaks", got.peak_mb, 1000, " MB")
    targets.at_most("The voice at its peak", got.voice_peak_mb, 600, " MB")
    targets.at_most("Hops lost", got.hops_lost, 0)
    targets.at_most("Words lost", got.words_lost, 0)
    if args.limit == "one-core":
        targets.at_least("Kept up", got.kept_up, True)
        targets.at_most("To the reply's first sound, median", got.wait_p50_s, 1.0, " s")
        targets.at_most("To the reply's first sound, p95", got.wait_p95_s, 1.5, " s")
        targets.at_most("The voice, of one core", got.voice_percent, 25, "%")
        targets.at_most("A turn's longest wait for its text, median", got.untold_p50_s, 2, " s")
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main())
