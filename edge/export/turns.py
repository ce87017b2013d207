"""A session's turns: what the person said, and how the agent answered."""

import itertools
from collections import deque
from dataclasses import dataclass
from typing import Any

from edge.readers.survey import Survey
from edge.wire import requests


@dataclass(slots=True)
class Turn:
    id: int
    start_s: float | None
    """None if no turn_start came before the turn_end; likewise end_s."""
    condition: str
    topic: str | None
    end_s: float | None = None
    text: str | None = None
    tone: requests.TurnTone | None = None
    response: dict[str, Any] | None = None
    """As it was published. Of a turn that no say answered, only what was read."""


def turns_of(found: Survey) -> list[Turn]:
    """Numbered as the engine numbers them."""
    turns: list[Turn] = []
    resumptions, numbers, is_open = deque(found.resumptions), itertools.count(1), False
    for at, (request, _, (condition, topic, _)) in enumerate(found.changes()):
        while resumptions and resumptions[0].time_s - found.origin_s <= request.time_s:
            numbers = itertools.count(resumptions.popleft().snapshot.conversation.turn_id + 1)
            is_open = False
        match body := request.body:
            case requests.TurnStart():
                turns.append(Turn(next(numbers), request.time_s, condition, topic))
                is_open = True
            case requests.TurnEnd():
                if not is_open:
                    turns.append(Turn(next(numbers), None, condition, topic))
                turn, is_open = turns[-1], False
                # The condition that counts is the one under which the agent answers.
                turn.end_s, turn.text, turn.condition = request.time_s, body.text, condition
                turn.tone = body.tone
        if is_open:  # All that is kept of a turn that never ends.
            turns[-1].text = found.words_so_far.get(at, turns[-1].text)
    published = {
        (name, str(payload.get("turn_id"))): payload
        for name, payload in found.session.messages()
        if name in ("response", "turn") and isinstance(payload, dict)
    }
    for turn in turns:
        turn.response = published.get(("response", str(turn.id)))
        if not turn.response and (unanswered := published.get(("turn", str(turn.id)))):
            turn.response = {key: unanswered.get(key) for key in ("state", "why")}
    return turns
