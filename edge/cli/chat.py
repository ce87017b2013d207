"""Talk with the agent in the terminal. An empty line is silence; Ctrl-D leaves.

With no device in the config, the agent goes by your words alone, and nothing is published or
recorded. With one, the turns go to the daemon, which is started unless it is already running.

examples:
  affectd chat --why
  affectd chat --topic lakeside
  affectd chat --config lab.toml
"""

import argparse
import concurrent.futures
import contextlib
import logging
import sys
import time
from collections.abc import Mapping
from typing import Any

from edge.cli.options import add_config
from edge.cli.utterances import Agent, lines_typed
from edge.cli.view import describe_why
from edge.common.errors import AffectdError, InputError
from edge.common.terminal import printable
from edge.common.toml_file import suggest
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.wire.client import TIMEOUTS_S, DaemonClient, NoAnswer

log = logging.getLogger(__name__)

Response = Mapping[str, Any]
_MANAGER_S = 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--topic", metavar="NAME", help="begin with this topic of the script")
    parser.add_argument("--why", action="store_true", help="show the reason for each reply")
    parser.add_argument(
        "--attach", action="store_true", help="talk to the running daemon, whatever its devices"
    )


def run(args: argparse.Namespace) -> None:
    config = load_config(args.config)
    with contextlib.ExitStack() as stack:
        if args.attach or config.signals or config.dialog.mode == "external":
            partner: _Alone | _Remote = _Remote(config, stack, may_start=not args.attach)
        else:
            partner = _Alone(config)
        if args.topic and args.topic not in partner.topics:
            nearest = suggest(args.topic, partner.topics)
            raise InputError(f"The script has no topic {args.topic}. {nearest}")
        if args.topic:
            _show(partner.open(args.topic), args.why)
        is_typed = sys.stdin.isatty()
        _prompt(is_typed)
        partner.listen()
        for line in lines_typed():
            if not is_typed:
                print(f"you:   {printable(line)}")
            _show(partner.answer(line), args.why)
            _prompt(is_typed)
            partner.listen()
        print(end="\n" * is_typed)


def _prompt(is_typed: bool) -> None:
    print(end="you:   " * is_typed, flush=True)


def _show(response: Response | None, with_why: bool) -> None:
    if response is None:
        return
    print(f"agent: {printable(response['text'])}")
    if with_why:
        print(f"       [{printable(describe_why(response))}]")
    if response["source"] == "safety":
        log.warning(
            "ALERT: that may have told of a danger. The agent is held until affectd ctl go_on, or "
            "with no daemon, until you start chat again."
        )


class _Alone:
    def __init__(self, config: Config) -> None:
        log.info("No device is set, so the agent goes by your words alone. Ctrl-D leaves.")
        self._agent = Agent(config)
        self.topics = self._agent.topics
        if self._agent.warning:
            log.warning("%s", self._agent.warning)

    def open(self, topic: str) -> Response:
        return self._agent.open(time.monotonic(), topic)

    def listen(self) -> None:
        """With no body to follow, a turn needs no start."""

    def answer(self, text: str) -> Response:
        return self._agent.answer(time.monotonic(), text)


class _Remote:
    def __init__(self, config: Config, stack: contextlib.ExitStack, *, may_start: bool) -> None:
        if may_start and not _is_running(config):
            _start_daemon(config, stack)
        wanted = ("status", "info", "response", "turn", "reply/turn_end", "reply/topic")
        daemon = self._daemon = stack.enter_context(DaemonClient(config, *wanted))
        daemon.wait("status", TIMEOUTS_S["message" if may_start else "retained"], state="online")
        info = daemon.latest.get("info") or daemon.wait("info")
        self._is_external = info.get("dialog", {}).get("mode") == "external"
        self.topics = [] if self._is_external else list(info.get("topics", ()))
        log.info("Talking through the daemon under %s. Ctrl-D leaves.", config.topic_prefix)
        if warning := info.get("dialog", {}).get("warning"):
            log.warning("%s", warning)

    def open(self, topic: str) -> Response:
        return self._response("topic", topic=topic)

    def listen(self) -> None:
        """The turn is all the time spent reading the reply and typing the next."""
        self._daemon.request("turn_start", {})

    def answer(self, text: str) -> Response | None:
        if not self._is_external:
            return self._response("turn_end", text=text)
        response: Response | None = self._daemon.call("turn_end", text=text).get("response")
        if response or self._daemon.latest.get("turn", {}).get("held"):
            return response
        with contextlib.suppress(NoAnswer):
            return self._daemon.wait("response", _MANAGER_S)
        log.warning("Nobody has answered. In external mode, that takes a say request.")
        return None

    def _response(self, verb: str, **fields: str) -> Response:
        response: Response | None = self._daemon.call(verb, **fields).get("response")
        if response is None:
            raise AffectdError("No response came. Check that this account may read responses.")
        return response


def _is_running(config: Config) -> bool:
    try:
        with DaemonClient(config, "status") as daemon:
            return daemon.is_online()
    except AffectdError:
        if config.mqtt.host:
            raise
        return False  # The daemon will bring its broker.


def _start_daemon(config: Config, stack: contextlib.ExitStack) -> None:
    from edge.cli.run import engine_for  # Late: a chat without sensors needs no kernels.
    from edge.daemon.link import broker_if_needed
    from edge.daemon.loop import Daemon

    log.info("Starting the daemon. The body counts once its baseline has been taken.")
    engine = engine_for(config)
    daemon = Daemon.configured(engine)
    stack.enter_context(broker_if_needed(config))
    pool = stack.enter_context(concurrent.futures.ThreadPoolExecutor())
    stack.callback(pool.submit(daemon.run).result)
    stack.callback(daemon.stop)
