"""Words are read before the engine is fed, so a session records what was made of them."""

from dataclasses import replace
from pathlib import Path

from edge.config.settings import Words
from edge.dialog.bank import Bank
from edge.dialog.script import Script
from edge.engine.events import Request
from edge.modalities.words.encoder import SHIPPED
from edge.modalities.words.reader import Reader
from edge.modalities.words.types import Context
from edge.wire.requests import TurnEnd, TurnPartial


def reader_for(words: Words, bank: Bank, script: Script | None = None) -> Reader:
    script = script or Script()
    folder = Path(words.encoder).expanduser() if words.encoder else SHIPPED
    steps = (words.concepts, words.needs, words.causes)
    return Reader(bank.texts, folder, *steps, script.meanings, script.is_english)


def with_meaning(
    request: Request, reader: Reader, context: Context, *, only_end: bool = False
) -> Request:
    match request.body:
        case TurnEnd(text=str(text)):
            meaning = reader.read(text, context, only_end=only_end)
            return replace(request, meaning=meaning, recorded=None)
        case TurnPartial(text=text):
            return replace(request, meaning=reader.read_so_far(text, context))
    return request
