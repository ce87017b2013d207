"""A simulated participant talks with the agent, through emulated devices and the real daemon.

What is shown here comes over MQTT, as it would to an avatar.
"""

import argparse
import bisect
import concurrent.futures
import contextlib
import logging
import math
import socket
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from edge.cli.options import add_seconds, on_termination
from edge.cli.run import engine_for
from edge.cli.view import Transcript
from edge.config import Config
from edge.config_file import load_config
from edge.daemon.link import broker_if_needed
from edge.daemon.loop import Daemon
from edge.mqtt_client import Subscriber, host_of
from firmware_bridge.emulation.participant import REST, Mood, simulate
from firmware_bridge.emulation.rig import Rig

log = logging.getLogger(__name__)


class Scene(NamedTuple):
    mood_from_s: float
    mood: Mood
    speaks_at_s: float
    words: str


# The words are model-written. A window of 20 s must mostly have filled with a mood before the
# turn in which it is answered.
SCENES = (
    Scene(0, REST, 20, "I spent Sunday by the lake with a book. It was so quiet."),
    Scene(26, Mood(0.7, 0.7), 47, "Then I heard that I got the job I wanted!"),
    Scene(54, Mood(0.7, -0.7), 75, "But they want me there in a week, and nothing is ready."),
    Scene(82, Mood(-0.7, -0.7), 105, "And I'll be leaving all my friends behind."),
)
_TURN_S = 5.0
_END_S = 112.0
_DEFAULTS = {"device_id": "demo", "window": {"hop_s": 2.5}, "baseline": {"seconds": 20}}
_WARM_UP = (
    "from edge.affect.recipe import RECIPES; RECIPES['default'].extractor(20.0, 50).warm_up()"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_seconds(parser, "default: when the conversation ends, in two minutes")


def run(args: argparse.Namespace) -> None:
    logging.getLogger("edge.daemon").setLevel(logging.WARNING)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_compiling_meanwhile())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="affectd-")))
        config = _config(folder)
        daemon = Daemon(engine_for(config))
        on_termination(daemon.stop)
        tracks = simulate(_mood_at, channels=config.eeg.sites)
        daisy = config.eeg.board == "cyton-daisy"
        stack.enter_context(Rig(tracks, folder, channels=config.eeg.sites, daisy=daisy))
        stack.enter_context(broker_if_needed(config))
        client = stack.enter_context(
            Subscriber(config, "health", "affect", "expression", "response")
        )
        print("A simulated participant on emulated devices, read by a bundle of simulated people.")
        print(
            f"To listen in: mosquitto_sub -h {host_of(config.mqtt)} -p {config.mqtt.port} "
            f"-t '{config.topic_prefix}#' -v\n",
            flush=True,
        )
        running = stack.enter_context(concurrent.futures.ThreadPoolExecutor()).submit(daemon.run)
        stack.callback(daemon.stop)
        _converse(client, running, args.seconds)
    running.result()


def _mood_at(at_s: float) -> Mood:
    return SCENES[bisect.bisect(SCENES, max(at_s, 0), key=lambda s: s.mood_from_s) - 1].mood


@contextlib.contextmanager
def _compiling_meanwhile() -> Iterator[None]:
    """On a first start, another core fills the kernels' cache while the first window fills."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-P", "-c", _WARM_UP], stderr=quiet) as child:
        try:
            yield
        finally:
            child.kill()


def _config(folder: Path) -> Config:
    fixed: dict[str, Any] = {
        "eeg": {"port": str(folder / "cyton"), "board": "cyton-daisy", "channels": None},
        "shimmer": {"port": str(folder / "shimmer3")},
        "model": {"path": "demo"},
    }
    config = load_config(defaults=_DEFAULTS, **fixed)
    if config.mqtt.host or "port" in config.mqtt.model_fields_set:
        return config
    try:
        probe = socket.create_server(("127.0.0.1", config.mqtt.port))
    except OSError:  # Someone's Mosquitto is there, and is not ours to publish to.
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return load_config(defaults=_DEFAULTS, mqtt={"port": probe.getsockname()[1]}, **fixed)


def _converse(
    client: Subscriber, running: "concurrent.futures.Future[None]", seconds: float | None
) -> None:
    cues = deque(
        cue
        for scene in SCENES
        for cue in (
            (scene.speaks_at_s, "turn_start", scene.words),
            (scene.speaks_at_s + _TURN_S, "turn_end", scene.words),
        )
    )
    stop_s = time.monotonic() + (math.inf if seconds is None else seconds)
    transcript, countdown, end_s = Transcript(), _Countdown(), 0.0
    states: dict[str, None] = {}
    while not running.done() and time.monotonic() < stop_s and (seconds or end_s < _END_S):
        topic, payload = client.receive(0.2) or ("", {})
        if topic == "health":
            countdown.show(payload["baseline"])
        if topic == "affect":
            end_s = payload["end_s"]
            if payload["baseline"] == "pending":
                continue
            countdown.finish()
            states[payload["state"]] = None
        if line := transcript.line(topic, payload):
            print(line, flush=True)
        if topic == "expression" and cues and end_s >= cues[0][0]:
            _, verb, words = cues.popleft()
            client.request(verb, {"text": words})
            if verb == "turn_start":
                print(f'{"":11}person: "{words}"', flush=True)
    countdown.finish()
    print(f"\nStates seen (simulated): {', '.join(filter(None, states)) or 'none yet'}.")


class _Countdown:
    """One line that is rewritten on a terminal; elsewhere, a line every five seconds."""

    def __init__(self) -> None:
        self._shown_s = math.inf
        self._is_over = False
        self._in_place = sys.stdout.isatty()

    def show(self, baseline: dict[str, Any]) -> None:
        if self._is_over or not baseline["remaining_s"]:
            return
        left_s = math.ceil(baseline["remaining_s"])
        if self._in_place or left_s <= self._shown_s - 5:
            self._shown_s = left_s
            text = f"Taking a baseline: first estimate in {left_s:2d} s"
            print(text, end="\r" if self._in_place else "\n", flush=True)

    def finish(self) -> None:
        if self._in_place and not self._is_over:
            print("\033[K", end="")
        self._is_over = True
