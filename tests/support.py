"""Simulated signals, and the engine run over them."""

import functools
import json

import jsonschema
import numpy as np
from affectd_models.simulate_cohort import samples_of

from edge.affect.bundle import load_bundle, locate
from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.dsp.ring import Ring
from edge.engine.core import Engine
from edge.engine.events import Request
from edge.readers.playback import play
from edge.wire import schemas
from edge.wire.messages import Message
from edge.wire.requests import parse_request
from firmware_bridge.emulation.participant import REST, Mood, simulate
from firmware_bridge.stream import Block, Stream, Track

MOODS = {
    "HAHV": Mood(0.7, 0.7),
    "HALV": Mood(0.7, -0.7),
    "LAHV": Mood(-0.7, 0.7),
    "LALV": Mood(-0.7, -0.7),
}


def read_window(
    signal, values, rate_hz, *, rails=None, sites=None, mains_hz=50, recipe=RECIPES["default"]
):
    """The reading of `values` as one whole window."""
    values = np.ascontiguousarray(np.asarray(values, float).reshape(len(values), -1))
    names = sites or tuple(f"ch{n}" for n in range(values.shape[1]))
    ring = Ring(Stream(signal, float(rate_hz), names, rails), 60, 0.0)
    ring.write(Block(ring.stream, 0.0, values))
    return recipe.extractor(len(values) / rate_hz, mains_hz).read(ring, ring.end_s)


def track_of(stream, values):
    return Track(stream, lambda: iter([np.ascontiguousarray(values)]))


def person(seconds, state=None, from_s=20, seed=0, edit=None):
    """Simulated tracks that rest and then take on a state. `edit` may change each one's values."""
    tracks = []
    for track in simulate(lambda s: MOODS[state] if state and s >= from_s else REST, seed=seed):
        values = samples_of(track, seconds)
        values = edit(track.stream, values) if edit else values
        tracks += [] if values is None else [track_of(track.stream, values)]
    return tracks


@functools.cache
def shipped(name):
    return load_bundle(locate(name))


def engine_with(bundle="demo", **settings):
    config = Config(**{"baseline": {"seconds": 20}} | settings)
    return Engine(
        config, shipped(bundle) if isinstance(bundle, str) else bundle, config.repertoire()
    )


def at(time_s, verb, **fields):
    return Request(time_s, parse_request(verb, json.dumps(fields)))


class Said(list):
    """The messages of one run."""

    def on(self, topic):
        return [message.body for message in self if message.topic == topic]

    def affect_at(self, end_s):
        return next(affect for affect in self.on("affect") if affect["end_s"] == end_s)


def feed(engine, events):
    return Said(out for event in events for out in engine.feed(event) if isinstance(out, Message))


def run(tracks, *requests, **settings):
    return feed(engine_with(**settings), play(tracks, requests))


@functools.cache
def _validators():
    return {name: jsonschema.Draft202012Validator(s) for name, s in schemas.schemas().items()}


def validate(topic, payload):
    _validators()[topic.partition("/")[0]].validate(payload)
