"""Simulated participants who go through a study, written as the daemon would write them."""

import json
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from edge.engine.events import time_of
from edge.readers.playback import play
from edge.sessions.writer import Header, Published, SessionWriter
from edge.wire.messages import Message, enveloped
from firmware_bridge.emulation.participant import REST, Mood, simulate
from tests.support import MOODS, at, engine_with, samples_of, track_of

OPENED_AT = 1_798_200_000.0
BASELINE_S = 22
AFTER_TOPIC = {"empathy": 3, "expression": 3}
AFTER_AGENT = {"interaction": 6, "rapport": 4, "liking": 4, "presence": 5}
PLANTED_SCALE = "rapport"


@dataclass(frozen=True)
class Design:
    """Effects are planted in the first condition: in one scale's items, and in EDA alone."""

    people: int = 23
    conditions: tuple = ("empathetic", "neutral")
    topics: int = 8
    talk_s: int = 40
    signals: tuple = ("eeg", "ppg", "eda")
    answer_effect: float = 0.0
    """In points, before answers are rounded."""
    eda_effect: float = 0.0
    """On the simulated arousal, from -1 to 1, that the skin follows."""


def record(path, events, pseudonym=None, opened_at=OPENED_AT, published=(), closed=True):
    engine = engine_with()
    writer = SessionWriter(Header.of(path, engine, pseudonym, opened_at))
    items = []
    for event in events:
        items.append(event)
        for output in engine.feed(event):
            if isinstance(output, Message):
                payload = enveloped(output, "boot", 0, opened_at + time_of(event))
                items.append(Published(output.topic, json.dumps(payload)))
    writer.append([*items, *(Published(topic, json.dumps(body)) for topic, body in published)])
    writer.close() if closed else writer._disconnect()
    return path


def write_cohort(folder, design, seed=0):
    return [write_person(folder, design, seed, number) for number in range(design.people)]


def write_person(folder, design, seed, number):
    name = f"P{number + 1:02}"
    rng = np.random.default_rng([seed, number])
    asked, moods = _script(design, name, number, rng)
    body_seed = int(rng.integers(2**31))
    tracks = []
    for signal in design.signals:

        def mood_at(time_s, signal=signal):
            _, mood, is_planted = moods[bisect_right(moods, time_s, key=lambda m: m[0]) - 1]
            extra = design.eda_effect * (is_planted and signal == "eda")
            return Mood(mood.arousal + extra, mood.valence)

        track = next(t for t in simulate(mood_at, seed=body_seed) if t.stream.signal == signal)
        tracks.append(track_of(track.stream, samples_of(track, asked[-1].time_s + 1)))
    events = [asked[0], *play(tracks, asked[1:])] if tracks else asked
    return record(folder / f"{name}.sqlite", events, name, OPENED_AT + 7200 * number)


def _script(design, name, number, rng):
    """The requests, and from when each mood holds."""
    order = np.roll(design.conditions, number).tolist()
    asked = [at(0, "session_start", pseudonym=name, condition=order[0]), at(0.5, "baseline")]
    moods, now_s = [(0, REST, False)], BASELINE_S
    leaning = {scale: rng.normal(3, 0.5) for scale in AFTER_TOPIC | AFTER_AGENT}
    for condition in order:
        is_planted = condition == design.conditions[0]
        opinion = {scale: usual + rng.normal(0, 0.4) for scale, usual in leaning.items()}
        opinion[PLANTED_SCALE] += design.answer_effect * is_planted
        asked.append(at(now_s, "condition", condition=condition))
        for n in rng.permutation(design.topics).tolist():
            state, topic, end_s = [*MOODS][n % 4], f"picture {n + 1}", now_s + design.talk_s
            meant = MOODS[state]
            felt = Mood(*(0.7 * x + rng.normal(0, 0.2) for x in (meant.arousal, meant.valence)))
            moods += [(now_s, felt, is_planted), (end_s, REST, False)]
            stars = {a: _answer(3.4 + 2 * getattr(felt, a), rng) for a in ("valence", "arousal")}
            items = [{"id": axis, "value": value} for axis, value in stars.items()]
            items += _items(AFTER_TOPIC, opinion, rng)
            about = {"condition": condition, "topic": topic, "topic_state": state}
            asked += [
                at(now_s, "topic", topic=topic),
                at(now_s + 4, "turn_start"),
                at(end_s - 8, "turn_end", text="private words"),
                at(end_s, "topic", topic=None),
                at(end_s + 3, "rating", since_s=design.talk_s + 3, until_s=3, **stars),
                at(end_s + 3, "questionnaire", form="after_topic", items=items, **about),
            ]
            now_s = end_s + 4
        items = _items(AFTER_AGENT, opinion, rng)
        asked.append(
            at(now_s, "questionnaire", form="after_agent", condition=condition, items=items)
        )
    return asked, moods


def _items(scales, opinion, rng):
    """Every third is reverse-keyed, and one in fifty is passed."""
    items = []
    for scale, count in scales.items():
        for n in range(1, count + 1):
            value, reverse = _answer(opinion[scale], rng), n % 3 == 0
            value = None if rng.random() < 0.02 else 6 - value if reverse else value
            items.append({"id": f"{scale}_{n}", "value": value, "scale": scale, "reverse": reverse})
    return items


def _answer(opinion, rng):
    return int(np.clip(round(opinion + rng.normal(0, 0.7)), 1, 5))
