"""Read, hear and speak here and on an emulated Raspberry Pi 4 processor, and compare the answers.

    python -m bench.arm_voice [PART…]

The parts are reading, hearing and speaking; by default, all. It needs what bench.arm_replay needs,
the voice's models and the speech clips. The networks count in integers, and the two processors
round differently on the way there, so their probabilities are close and not equal.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import soxr

from bench.arm_replay import arm_packages, arm_python, snapshot
from bench.arm_wheels import PROJECT
from bench.targets import Targets
from edge.config.settings import Voice
from edge.voice.sound import HZ
from edge.voice.turns import Listener
from edge.wire.page_audio import SPEECH_HZ
from models.fit_words.turns import read_turns
from tests.voice.kit import clips, hiss, turns_in, word_errors

TURNS, CLIPS = 60, 6
REPLIES = ("I am sorry to hear that.", "What happened after you came home?")
LABELS = ("risk", "valence", "arousal", "emotion", "situation", "moves", "cause")


def ask(python, source, part, given, **extra):
    command = [python, "-P", PROJECT / "bench/arm_answers.py", part]
    env = os.environ | extra
    return json.loads(
        subprocess.check_output(command, input=json.dumps(given), cwd=source, env=env, text=True)
    )


def reading(on_both, targets):
    every = [turn.text for turn in read_turns(PROJECT / "bench/words_blind.txt")]
    texts = [every[n * len(every) // TURNS] for n in range(TURNS)]
    here, there = on_both("reading", texts)
    gaps = np.abs(np.subtract([its["p"] for its in here], [its["p"] for its in there])).max(axis=1)
    print(f"{TURNS} model-written turns; {sum(bool(its['risk']) for its in here)} raise an alert")
    print(f"  A turn's largest difference: median {np.median(gaps):.4f}, most {gaps.max():.4f}")
    differing = {
        label: [
            (a[label], b[label]) for a, b in zip(here, there, strict=True) if a[label] != b[label]
        ]
        for label in LABELS
    }
    for label, pairs in differing.items():
        print(f"  {label}: the same in {TURNS - len(pairs)}", *pairs)
    targets.at_most("  Alerts that differ", len(differing["risk"]), 0)
    opposed = sum(None not in pair for pair in differing["valence"] + differing["arousal"])
    targets.at_most("  Opposite levels", opposed, 0)


def hearing(on_both, targets):
    short = [clip for clip in clips().values() if 8 <= len(clip["text"].split()) <= 14]
    chosen = [short[n * len(short) // CLIPS] for n in range(CLIPS)]
    here, there = on_both("hearing", [str(clip["path"]) for clip in chosen])
    said = [clip["text"] for clip in chosen]
    ours, theirs = ([" ".join(t["text"] or "" for t in its) for its in on] for on in (here, there))
    errors = [sum(map(word_errors, texts, said)) for texts in (ours, theirs)]
    print(f"{CLIPS} clips, {len(' '.join(said).split())} words: {errors[0]} errors here")
    for a, b in zip(ours, theirs, strict=True):
        if a != b:
            print(f"  Here: {a}\n  Arm:  {b}")
    for key in ("span_s", "tone"):
        same = sum(
            [t[key] for t in a] == [t[key] for t in b] for a, b in zip(here, there, strict=True)
        )
        print(f"  {key}: the same in {same}")
    targets.at_most("  Word errors on Arm", errors[1], errors[0] + 2)


def speaking(on_both, targets):
    """The voice draws noise, so the sounds differ. Both are judged by being heard here."""
    listener, errors = Listener(Voice()), []
    for name, made in zip(("Here", "On Arm"), on_both("speaking", REPLIES), strict=True):
        sounds = [soxr.resample(np.float32(its["sound"]), SPEECH_HZ, HZ) for its in made]
        heard = [turns_in(listener, hiss(0.5), sound) for sound in sounds]
        texts = [" ".join(turn.text or "" for turn in turns) for turns in heard]
        errors.append(sum(map(word_errors, texts, REPLIES)))
        shapes = sum(its["shapes"] for its in made)
        print(f"{name}, {sum(map(len, sounds)) / HZ:.1f} s with {shapes} mouth shapes:", *texts)
    targets.at_most("  Word errors in what Arm said", errors[1], errors[0] + 1)


def main(*names):
    folder, targets = PROJECT / "build/arm", Targets()
    python, site, source = arm_python(folder), arm_packages(folder), snapshot(folder)

    def on_both(part, given):
        here = ask(Path(sys.executable), source, part, given, PYTHONPATH=str(source))
        return here, ask(python, source, part, given, PYTHONPATH=f"{source}:{site}")

    for part in (reading, hearing, speaking):
        if not names or part.__name__ in names:
            part(on_both, targets)
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
