"""How well the voice hears, at full speed: python -m bench.voice_accuracy [PART…].

The parts are words, long, rooms and pauses; by default, all. Add moonshine-tiny for that network.
The speech is real, and the rooms, noises and pauses are simulated.
"""

import json
import sys
import time
from collections import Counter

from bench.targets import Targets
from edge.config.settings import Voice
from edge.voice import models
from edge.voice.ending import words_of
from edge.voice.recognition import Recogniser
from edge.voice.sound import HZ
from edge.voice.turns import Listener
from tests import live
from tests.voice.kit import clips, hiss, in_a_room, noises, sound_of, turns_in, word_errors


def text_of(turns):
    return " ".join(turn.text or "" for turn in turns)


def error_percent(texts, chosen):
    errors = sum(word_errors(text, clip["text"]) for text, clip in zip(texts, chosen, strict=True))
    return 100 * errors / sum(len(words_of(clip["text"])) for clip in chosen)


def valences(texts):
    """Each is read by itself, so that no mood carries over."""
    lines = live.affectd("text", typed="".join(f"{text.strip() or '.'}\n" for text in texts)).stdout
    return [json.loads(line)["valence"]["level"] for line in lines.splitlines()]


def words(voice, listener, targets):
    every = list(clips().values())
    recogniser = Recogniser(*models.checked_files(voice, voice.recogniser))
    cpu_s = time.process_time()
    whole = error_percent([recogniser.read(sound_of(clip)).text for clip in every], every)
    cpu_s = (time.process_time() - cpu_s) / sum(len(sound_of(clip)) / HZ for clip in every)
    print(f"Whole clips: {whole:.1f}% word errors, {cpu_s:.3f} s of CPU for each second")
    heard = [turns_in(listener, sound_of(clip)) for clip in every]
    texts = [text_of(turns) for turns in heard]
    targets.at_most("As turns", error_percent(texts, every), round(whole + 2, 1), "%")
    print("Clips by their number of turns:", dict(Counter(map(len, heard))))
    pairs = zip(valences(clip["text"] for clip in every), valences(texts), strict=True)
    print("Valence from the true text, and from the transcript:", dict(Counter(pairs)))


def long(_voice, listener, _targets):
    chosen, sounds = [], []
    for clip in clips().values():
        if sum(map(len, sounds)) < 180 * HZ:
            chosen.append(clip)
            sounds.append(sound_of(clip))
    listener.is_held = True
    (turn,) = turns_in(listener, *sounds)
    listener.is_held = False
    said = " ".join(clip["text"] for clip in chosen)
    print(
        f"A turn of {turn.end_s - turn.start_s:.0f} s: {len(words_of(turn.text))} words for "
        f"{len(words_of(said))}, with {error_percent([turn.text], [{'text': said}]):.1f}% errors"
    )


def rooms(_voice, listener, _targets):
    chosen, fan = list(clips().values())[::5], noises(30)["fan"]

    def with_fan(sound):
        return sound + fan[: len(sound)] * sound.std() / fan.std() / 10**0.5

    changes = {"As recorded": lambda sound: sound, "20 dB quieter": lambda sound: sound / 10}
    changes |= {"A fan 10 dB down": with_fan, "A reverberant room": in_a_room}
    for name, change in changes.items():
        texts = [text_of(turns_in(listener, change(sound_of(clip)))) for clip in chosen]
        print(f"{name}: {error_percent(texts, chosen):.1f}% word errors in {len(chosen)} clips")
    print(
        "Turns in 30 s of:",
        {name: len(turns_in(listener, its)) for name, its in noises(30).items()},
    )


def pauses(_voice, listener, _targets):
    """A silence is put in at the quietest moment between 2 and 3 s into each longer clip."""
    sounds = [sound[: 5 * HZ] for sound in map(sound_of, clips().values()) if len(sound) > 6 * HZ]
    for pause_s in (0.8, 1.5):
        kept = 0
        for sound in sounds:
            at = 2 * HZ + 640 * sound[2 * HZ : 3 * HZ].reshape(-1, 640).var(1).argmin() + 320
            kept += len(turns_in(listener, sound[:at], hiss(pause_s), sound[at:])) == 1
        print(f"A pause of {pause_s} s: {kept} of {len(sounds)} stayed one turn")


def main(*names):
    voice = Voice(recogniser="moonshine-tiny") if "moonshine-tiny" in names else Voice()
    names, targets = set(names) - {voice.recogniser}, Targets()
    listener = Listener(voice)
    for part in (words, long, rooms, pauses):
        if not names or part.__name__ in names:
            part(voice, listener, targets)
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
