"""Typed lines, and an agent that answers them with no sensors and no broker."""

import io
import sys
from collections.abc import Iterator
from typing import cast

from edge.affect.fuser import Fuser
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.daemon.llm import LanguageModel
from edge.dialog.repertoire import language_warning
from edge.dialog.story import Story
from edge.engine.dialog import Dialog
from edge.engine.events import Request
from edge.engine.jobs import Reword
from edge.engine.reading_words import reader_for, with_meaning
from edge.modalities.words.types import Risk
from edge.wire import messages
from edge.wire.requests import MOST_CHARACTERS, SessionStart, Topic, TurnEnd


def lines_typed() -> Iterator[str]:
    stdin = cast(io.TextIOWrapper, sys.stdin)
    # Strict decoding would fail on a whole buffer, and lose the good lines before the bad one.
    stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    for n, line in enumerate(iter(lambda: stdin.readline(MOST_CHARACTERS + 1), ""), start=1):
        text = line.removesuffix("\n")
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"Line {n} is over {MOST_CHARACTERS} characters. Split it.")
        if "\ufffd" in text or "\0" in text:
            raise InputError(f"Line {n} is not UTF-8 text. Save the input as UTF-8.")
        yield text


class Agent:
    risk: Risk | None = None
    """Of the last turn."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._repertoire = config.repertoire()
        self.topics = [topic.id for topic in self._repertoire.script.topics]
        self.warning = language_warning(self._repertoire, config.empathy.safe_responses)
        self._reader = reader_for(config.words, self._repertoire.bank, self._repertoire.script)
        self._llm = LanguageModel(config.llm, self._reader)
        self._llm.keep_warm()
        self.meet()

    def meet(self) -> None:
        """A new person, of whom nothing is known."""
        fuser = Fuser(self._config.profile, self._config.window.hop_s)
        model = messages.BundleInfo(id="none", synthetic=False)
        self._dialog = Dialog(self._config, self._repertoire, fuser, model, SessionStart())

    def forget_story(self) -> None:
        self._dialog.conversation.story = Story()

    def open(self, now_s: float, topic: str) -> messages.Response:
        return self._response(Request(now_s, Topic(topic=topic)))

    def answer(self, now_s: float, text: str) -> messages.Response:
        turn = with_meaning(Request(now_s, TurnEnd(text=text)), self._reader, self._dialog.context)
        self.risk = turn.meaning.risk if turn.meaning else None
        return self._response(turn)

    def _response(self, request: Request) -> messages.Response:
        first = self._dialog.serve(request)[0]
        if isinstance(first, Reword):
            first = self._dialog.finish(self._llm.reword(first))[0]
        return cast(messages.Response, first.body)
