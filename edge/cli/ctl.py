"""Send a request to a running daemon and print its reply, with any response that it brought.

examples:
  affectd ctl turn_start
  affectd ctl turn_end text="I passed my exam"
  affectd ctl say text="Well done!" face=happy_strong
  affectd ctl session_start pseudonym=P07
  affectd ctl override state=null
"""

import argparse
import json
import logging
import sys
from typing import Any

from edge.cli.options import add_config
from edge.cli.view import describe_response
from edge.common.axes import AXES
from edge.common.errors import AffectdError, InputError
from edge.common.terminal import printable
from edge.common.toml_file import suggest
from edge.config.loading import load_config
from edge.wire.calibration_text import describe
from edge.wire.client import DaemonClient
from edge.wire.requests import VERBS, BadRequest, Body, encode_request, parse_request

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verb", choices=list(VERBS), metavar="VERB")
    parser.add_argument("fields", nargs="*", metavar="KEY=VALUE", help="or one JSON object")
    add_config(parser)
    common = Body.model_fields
    parser.epilog = "verbs:\n" + "\n".join(
        f"  {verb} {' '.join(f'{name}=' for name in body.model_fields if name not in common)}\n"
        f"      {body.__doc__}"
        for verb, body in VERBS.items()
    )


def run(args: argparse.Namespace) -> None:
    fields = _checked(args.verb, args.fields)
    with DaemonClient(load_config(args.config), f"reply/{args.verb}", "response") as daemon:
        reply = daemon.ask(args.verb, fields)
    print(json.dumps(reply))
    if not reply.get("ok"):
        raise AffectdError(str(reply.get("error")))
    if (response := reply.get("response")) and sys.stdout.isatty():
        print(describe_response(response).lstrip())  # A person would have to search the JSON.
    if warning := reply.get("warning"):
        log.warning("%s", printable(str(warning)))
    if (result := reply.get("calibration")) and not result["bundle"]:
        raise AffectdError("\n".join(describe(axis, result[axis]) for axis in AXES))


def _checked(verb: str, words: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if word != word.encode(errors="replace").decode():
            raise InputError("An argument is not UTF-8 text. Set the terminal to UTF-8.")
        if word.lstrip().startswith("{"):
            try:
                fields |= json.loads(word)
            except (ValueError, RecursionError) as error:
                raise InputError(f"That is not JSON ({error}). Or write KEY=VALUE.") from None
        elif equals:
            fields[key] = None if value == "null" else value
        else:
            raise InputError(f"{word} has no key. Write KEY=VALUE; affectd ctl --help lists them.")
    known = VERBS[verb].model_fields
    if unknown := [key for key in fields if key not in known]:
        raise InputError(f"{verb} has no field {unknown[0]}. {suggest(unknown[0], known)}")
    try:
        return parse_request(verb, encode_request(fields)).model_dump(exclude_unset=True)
    except BadRequest as error:
        raise InputError(str(error)) from None
