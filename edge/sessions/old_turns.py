"""Turns whose replies came from rules that are gone. The recorded responses stand in for those.

In session formats 1 and 2, the intent and the risk came from such rules too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from edge.dialog.types import Recorded
from edge.engine.dialog import HALF_READ
from edge.engine.events import Event, Request, Resumed
from edge.modalities.words.types import Meaning, Move
from edge.wire.requests import GoOn, TurnEnd, TurnStart

_RECORDED = TypeAdapter(Recorded)
_MOVES: tuple[Move, ...] = ("yes", "no", "repeat", "skip", "question", "stop")


def with_responses(
    events: Iterable[Event], responses: Iterable[dict[str, Any]], format_version: int, rules: int
) -> Iterator[Event]:
    by_turn = defaultdict(list)  # After a restart, the number of a turn can come again.
    for response in responses:
        if response["kind"] == "reply":
            by_turn[response["turn_id"]].append(response)
    turn_id, is_in_turn = 0, False
    for event in events:
        if isinstance(event, Resumed):
            turn_id, is_in_turn = event.snapshot.conversation.turn_id, False
        elif isinstance(event, Request) and isinstance(event.body, TurnStart):
            turn_id, is_in_turn = turn_id + 1, True
        elif isinstance(event, Request) and isinstance(event.body, TurnEnd):
            turn_id, is_in_turn = turn_id + (not is_in_turn), False
            if by_turn[turn_id]:
                event = _answered(event, by_turn[turn_id].pop(0), format_version)
        elif isinstance(event, Request) and isinstance(event.body, GoOn):
            event = replace(event, is_quiet=rules == 1)
        yield event


def _answered(turn: Request, response: dict[str, Any], format_version: int) -> Request:
    why, dialog, source = response["why"], response["dialog"], response["source"]
    meaning, tells = turn.meaning, None
    if format_version < 3:
        meaning = replace(
            meaning or Meaning(),
            moves=tuple(move for move in _MOVES if move == dialog["intent"]),
            risk="self_harm" if source == "safety" else None,
        )
        tells = why["basis"] in ("words", "override") or not meaning.valence.level
    has_fallen_back = bool(turn.meaning) and why["fallback"] not in (None, HALF_READ)
    recorded = {
        "parts": [part | {"source": source} for part in response["parts"]],
        "act": response["act"],
        "tone": response["emotion"],
        "face": response["expression"],
        "intent": dialog["intent"],
        "place": {name: dialog[name] for name in ("stage", "topic", "question")},
        "tells": tells,
        "was_reworded": source == "llm" or has_fallen_back,
        "fallback": why["fallback"],
    }
    return replace(turn, meaning=meaning, recorded=_RECORDED.validate_python(recorded))
