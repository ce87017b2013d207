"""Words are read before the engine is fed, so a session records what was made of them."""

from dataclasses import replace

from edge.config.settings import Words
from edge.engine.events import Request
from edge.modalities.words.reader import Reader
from edge.wire.requests import TurnEnd


def reader_for(words: Words) -> Reader:
    return Reader(words.encoder, words.concepts, words.needs, words.causes)


def with_meaning(request: Request, reader: Reader) -> Request:
    if isinstance(request.body, TurnEnd) and request.body.text is not None:
        return replace(request, meaning=reader.read(request.body.text))
    return request
