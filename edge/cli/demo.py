"""A simulated participant talks with the agent, through emulated devices and the real daemon.

What is shown here comes over MQTT, as it would to an avatar. Once affectd models has been run, both
speak aloud, and the agent goes by what it hears. No microphone is opened.
"""

import argparse
import concurrent.futures
import contextlib
import logging
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.cli.console import announce
from edge.cli.demo_script import Script
from edge.cli.options import add_seconds, on_termination
from edge.cli.run import engine_for
from edge.cli.view import Transcript
from edge.common.ports import is_free, listen
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.console.server import ConsoleServer
from edge.daemon.link import broker_if_needed
from edge.daemon.loop import Daemon
from edge.voice.models import lack_of
from edge.wire.client import DaemonClient
from edge.wire.mqtt import host_of
from firmware_bridge.emulation.participant import simulate
from firmware_bridge.emulation.rig import Rig

if TYPE_CHECKING:
    from edge.cli.demo_voice import Speaker

_TOPICS = (
    "session",
    "health",
    "affect",
    "expression",
    "response",
    "request/microphone",
    "request/turn_end",
    "request/speech_end",
)
_DEFAULTS = {"device_id": "demo", "window": {"hop_s": 2.5}, "baseline": {"seconds": 20}}
_COMPILING = "Compiling the kernels, which only the first start does."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_seconds(parser, "default: when the conversation ends, in two minutes")


def run(args: argparse.Namespace) -> None:
    logging.getLogger("edge.daemon").setLevel(logging.WARNING)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="affectd-")))
        config = _config(folder)
        daemon = Daemon.configured(engine_for(config))
        on_termination(daemon.stop)
        script, speaker = Script(), _speaker(config, folder)  # Before the devices need our time.
        stack.enter_context(Rig(simulate(script.mood_at), folder))
        stack.enter_context(broker_if_needed(config))
        client = stack.enter_context(DaemonClient(config, *_TOPICS))
        any_port = "port" not in config.console.model_fields_set
        console = stack.enter_context(ConsoleServer(config, any_port=any_port))
        print("A simulated participant on emulated devices, read by a bundle of simulated people.")
        announce(console)
        print(
            f"To listen in: mosquitto_sub -h {host_of(config.mqtt)} -p {config.mqtt.port} "
            f"-t '{config.topic_prefix}#' -v\n",
            flush=True,
        )
        running = stack.enter_context(concurrent.futures.ThreadPoolExecutor()).submit(daemon.run)
        stack.callback(daemon.stop)
        if speaker:
            stack.callback(speaker.close)
        _converse(client, script, speaker, args.seconds, running.done)
    running.result()
    console.finished.result()


def _speaker(config: Config, folder: Path) -> "Speaker | None":
    if lack := lack_of(config.voice):
        print(f"There is no voice, so this conversation is typed. {lack}\n", flush=True)
        return None
    from edge.cli.demo_voice import Speaker

    speaker = Speaker(config, folder)
    if speaker.is_on_the_page:
        print("No sound card is in use. To hear the agent, open its page and touch it once.\n")
    return speaker


def _config(folder: Path) -> Config:
    fixed: dict[str, Any] = {
        "eeg": {"port": str(folder / "cyton"), "board": "cyton-daisy", "channels": None},
        "shimmer": {"port": str(folder / "shimmer3")},
        "model": {"path": "demo"},
    }
    config = load_config(defaults=_DEFAULTS, **fixed)
    if config.mqtt.host or "port" in config.mqtt.model_fields_set:
        return config
    if is_free("127.0.0.1", config.mqtt.port, "mqtt.port"):
        return config
    # Someone's Mosquitto is there, and is not ours to publish to.
    with listen("127.0.0.1", 0, "mqtt.port") as probe:
        return load_config(defaults=_DEFAULTS, mqtt={"port": probe.getsockname()[1]}, **fixed)


def _converse(
    client: DaemonClient,
    script: Script,
    speaker: "Speaker | None",
    seconds: float | None,
    has_stopped: Callable[[], bool],
) -> None:
    began_s = time.monotonic()
    transcript, countdown = Transcript(), _Countdown()
    states: dict[str, None] = {}
    end_s = None
    while not has_stopped():
        elapsed_s = time.monotonic() - began_s
        is_over = script.is_over and (not speaker or speaker.has_finished)
        if is_over if seconds is None else elapsed_s >= seconds:
            break
        topic, payload = client.receive(0.2) or ("", {})
        if topic == "health":
            countdown.show(payload)
        if topic == "affect":
            if payload["baseline"] == "pending":
                continue
            countdown.finish()
            end_s, states[payload["state"]] = payload["end_s"], None
        if line := transcript.line(topic, payload):
            print(line, flush=True)
        if speaker and speaker.voice.status:  # It has said why, and the rest is typed.
            speaker = None
        if speaker:
            speaker.follow(client, topic, payload, may_begin=bool(end_s))
        is_under_way = not speaker or speaker.has_begun
        if (
            topic == "expression"
            and end_s
            and is_under_way
            and (cue := script.cue(end_s))
            and not speaker
        ):
            verb, words = cue
            client.request(verb, {"text": words})
            if verb == "turn_start":
                print(f'{"":11}person: "{words}"', flush=True)
    countdown.finish()
    print(f"\nStates seen (simulated): {', '.join(filter(None, states)) or 'none yet'}.")


class _Countdown:
    """One line that is rewritten on a terminal; elsewhere, a line every five seconds."""

    def __init__(self) -> None:
        self._shown_s = math.inf
        self._is_over = self._was_compiling = False
        self._in_place = sys.stdout.isatty()

    def show(self, health: dict[str, Any]) -> None:
        baseline, is_compiling = health["baseline"], health["kernels"] == "compiling"
        if is_compiling and not self._was_compiling:
            print("\033[K" * self._in_place + _COMPILING, flush=True)
        self._was_compiling = is_compiling
        if self._is_over or not baseline["remaining_s"]:
            return
        left_s = math.ceil(baseline["remaining_s"])
        if self._in_place or left_s <= self._shown_s - 5:
            self._shown_s = left_s
            text = f"Taking a baseline: first estimate in {left_s:2d} s"
            print(text, end="\r" if self._in_place else "\n", flush=True)

    def finish(self) -> None:
        if not self._is_over:
            print("\033[K" * self._in_place, end="", flush=True)
        self._is_over = True
