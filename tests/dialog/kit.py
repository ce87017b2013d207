from dataclasses import replace
from functools import cache

from edge.affect.fuser import Fuser
from edge.common.axes import Feeling, Verdict
from edge.config.settings import Config, Words
from edge.dialog.repertoire import load_repertoire
from edge.engine.dialog import Dialog
from edge.engine.events import Request
from edge.engine.reading_words import reader_for
from edge.modalities.words.types import Meaning
from edge.wire.requests import SessionStart, Topic, TurnEnd, TurnStart

STAND_INS = """
[[replies]]
state = "unknown"
act = "acknowledge"
lines = {a = "One.", b = "Two."}
"""
_P_HIGH = {"high": 0.8, "low": 0.2}


@cache
def shipped_reader():
    return reader_for(Words(), load_repertoire().bank)


@cache
def _read(text):
    return shipped_reader().read(text or "")


def verdict(level):
    return Verdict(level, _P_HIGH[level]) if level else Verdict(doubt="uncertain")


def meaning(emotion=None, valence=None, arousal=None, **rest):
    return Meaning(emotion, verdict(arousal), verdict(valence), **rest)


SAD = meaning("sadness", "low", "low")
GLAD = Meaning("joy", verdict("high"), Verdict("high", 0.98), facts=("named",))
FINE = meaning("contentment", "high", "low")


class Person:
    """Talks with the agent. The feeling in their words is given. Moves and risks are read."""

    def __init__(self, **settings):
        config = Config(**settings)
        repertoire = config.repertoire()
        self.fuser = Fuser(config.profile, config.window.hop_s)
        model = {"id": "none", "synthetic": False}
        self.dialog = Dialog(config, repertoire, self.fuser, model, SessionStart())
        self.now_s = 0.0

    def feels(self, *feelings):
        for feeling in feelings:
            self.now_s += 5
            feeling = Feeling.of(feeling) if isinstance(feeling, str) else feeling or Feeling()
            body = {"arousal": verdict(feeling.arousal), "valence": verdict(feeling.valence)}
            self.fuser.observe(self.now_s, body)
            self.dialog.follow(self.now_s)

    def says(self, text="Well, that is how it was.", means=None, *, feeling=()):
        self.asks(TurnStart())
        self.feels(*feeling)
        self.outputs = self.ends(text, means)
        return getattr(self.outputs[0], "body", None)

    def ends(self, text, means=None):
        means = means or meaning()
        if not means.steps:
            means = replace(means, moves=_read(text).moves, risk=_read(text).risk)
        return self.asks(TurnEnd(text=text), means)

    def opens(self, topic):
        return self.asks(Topic(topic=topic))[0].body

    def asks(self, body, means=None):
        return self.dialog.serve(Request(self.now_s, body, means))


def tags_of(line_id):
    return next(its for its in load_repertoire().bank.replies if line_id in its.lines)


def part_ids(response):
    return [part["id"] for part in response["parts"]]
