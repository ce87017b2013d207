"""Requests to make during a replay: JSON Lines of {"at_s": 70, "verb": "turn_start", ...}."""

import json
import math
from pathlib import Path

from edge.common.errors import InputError
from edge.common.text_file import read_text
from edge.engine.events import Request
from edge.wire.requests import BadRequest, Calibrate, ModelLoad, parse_request

_FORM = 'Write one object a line, like {"at_s": 70, "verb": "turn_start"}.'


def read_script(path: Path) -> list[Request]:
    lines = enumerate(read_text(path, "list of events", most_mib=16).split("\n"), start=1)
    return [request_from(line, f"{path} line {number}") for number, line in lines if line.strip()]


def request_from(line: str, place: str) -> Request:
    try:
        fields = json.loads(line, parse_int=float)
        at_s, verb = fields["at_s"], fields["verb"]
    except KeyError as error:
        raise InputError(f"{place} has no {error.args[0]}. {_FORM}") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.lower()} at column {error.colno}"
        raise InputError(f"{place} is not a JSON object: {cause}. {_FORM}") from None
    except (TypeError, RecursionError):
        raise InputError(f"{place} is not a JSON object. {_FORM}") from None
    if not isinstance(at_s, float) or not 0 <= at_s < math.inf:
        raise InputError(f"{place}: at_s must be a number of seconds, 0 or more, without quotes.")
    try:
        body = parse_request(str(verb), line)
    except BadRequest as error:
        raise InputError(f"{place}: {error}") from None
    if isinstance(body, Calibrate | ModelLoad):
        raise InputError(f"{place}: {verb} needs a running daemon. Use --model for a replay.")
    return Request(at_s, body)
