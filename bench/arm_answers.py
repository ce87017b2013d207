"""What bench.arm_voice runs on each processor. It imports only the product, and talks in JSON."""

import json
import sys
from pathlib import Path

import numpy as np

from edge.config.settings import Voice
from edge.modalities.words.encoder import shipped_encoder
from edge.modalities.words.reader import NO_CONTEXT, Reader
from edge.voice.files import read_blocks
from edge.voice.synthesis import Synthesiser
from edge.voice.turns import Ended, Listener


def reading(texts):
    reader = Reader()
    for text in texts:
        meaning = reader.read(text)
        yield {
            "p": list(shipped_encoder().turn(text, NO_CONTEXT)[0].p.values()),
            **{axis: getattr(meaning, axis).level for axis in ("valence", "arousal")},
            **{k: getattr(meaning, k) for k in ("risk", "emotion", "situation", "moves", "cause")},
        }


def hearing(paths):
    listener = Listener(Voice())
    for path in paths:
        listener.reset()
        sound = np.concatenate(list(read_blocks(Path(path))))
        heard = listener.feed(sound, hurries=True) + listener.finish()
        yield [
            {"text": t.text, "span_s": (t.start_s, t.end_s), "tone": t.tone and t.tone.model_dump()}
            for t in heard
            if isinstance(t, Ended)
        ]


def speaking(texts):
    synthesiser = Synthesiser(Voice())
    for text in texts:
        stretches = list(synthesiser.say(text))
        sound = np.concatenate([its.sound for its in stretches])
        yield {"sound": sound.tolist(), "shapes": sum(len(its.shapes) for its in stretches)}


if __name__ == "__main__":
    part = {"reading": reading, "hearing": hearing, "speaking": speaking}[sys.argv[1]]
    json.dump(list(part(json.load(sys.stdin))), sys.stdout)
