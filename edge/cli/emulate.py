"""Serve emulated devices on ports in DIR, speaking their real protocols, and print each port.

They play the recordings in real time from when the first client starts a stream. With no
recording they play a simulated participant, who rests and then takes on the chosen mood.
"""

import argparse
import contextlib
import logging
import signal
import threading
import time
from pathlib import Path

from edge.cli.options import add_config, add_seconds, between, on_termination
from edge.cli.recording_options import add_recordings, read_tracks
from edge.common.axes import STATES
from edge.common.errors import InputError
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.wire.client import DaemonClient
from firmware_bridge.emulation.faults import KINDS, parse_fault
from firmware_bridge.emulation.participant import REST, Mood, simulate
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.sites import OPENBCI_ORDER, UNUSED

log = logging.getLogger(__name__)

_LEVELS = {"high": 0.7, "low": -0.7}
_FOR_EVER_S = 1e9


def _level(text: str) -> float:
    return _LEVELS.get(text.lower()) or between(-1, 1)(text)


class _Follower:
    """The mood that the daemon's current topic names, if any."""

    def __init__(self, config: Config) -> None:
        self.mood: Mood | None = None
        # The broker may start after us, or again. The connection ends with the process.
        daemon = DaemonClient(config, "session", lasting=True).__enter__()
        threading.Thread(target=self._listen, args=[daemon], daemon=True).start()

    def _listen(self, daemon: DaemonClient) -> None:
        for _, session in daemon.messages(_FOR_EVER_S):
            words = str(session.get("topic")).split()
            named = (levels for levels, state in STATES.items() if state in words)
            moods = (Mood(*(_LEVELS[str(level)] for level in pair)) for pair in named)
            self.mood = next(moods, None)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recordings(parser, optional=True)
    parser.add_argument("--link-dir", type=Path, required=True, metavar="DIR")
    add_config(parser)
    add_seconds(parser, "default: when interrupted")
    parser.add_argument("--once", action="store_true", help="go silent at the end; do not loop")
    parser.add_argument(
        "--fault",
        action="append",
        default=[],
        metavar="SPEC",
        help="DEVICE:KIND[=VALUE][@START_S[+DURATION_S]], such as cyton:silence@30+5; repeatable",
    )
    person = parser.add_argument_group("the simulated participant")
    for axis in ("--arousal", "--valence"):
        person.add_argument(axis, type=_level, metavar="LEVEL", help="high, low, or -1 to 1")
    person.add_argument(
        "--rest-s",
        type=between(0, 1e6),
        metavar="N",
        help="seconds of rest before that mood (default: baseline.seconds)",
    )
    person.add_argument(
        "--follow",
        action="store_true",
        help="take on any state that the daemon's topic names, as calibrate's prompts do",
    )
    person.add_argument("--seed", type=between(0, 2**32, whole=True), default=0, metavar="N")
    parser.epilog = "faults:\n" + "\n".join(f"  {kind:16}{text}" for kind, text in KINDS.items())


def run(args: argparse.Namespace) -> None:
    config = load_config(args.config)
    faults = [parse_fault(text) for text in args.fault]
    if not args.recordings:
        mood = Mood(
            REST.arousal if args.arousal is None else args.arousal,
            REST.valence if args.valence is None else args.valence,
        )
        rest_s = config.baseline.seconds if args.rest_s is None else args.rest_s
        follower = _Follower(config) if args.follow else None
        caps = [its.channels for its in config.devices.values() if "eeg" in its.signals]
        sites = dict.fromkeys(site for cap in caps for site in cap if site != UNUSED)
        tracks = simulate(
            lambda at_s: (follower and follower.mood) or (REST if at_s < rest_s else mood),
            seed=args.seed,
            channels=tuple(sites) or OPENBCI_ORDER,
        )
        later = f", and after {rest_s:g} s at arousal {mood.arousal:g}, valence {mood.valence:g}"
        log.info("Playing a simulated participant at rest%s.", later if mood != REST else "")
    elif (args.arousal, args.valence, args.rest_s) != (None, None, None) or args.follow:
        raise InputError("A recording has no mood to set. Leave out the recording, or the mood.")
    else:
        tracks = read_tracks(args)

    sources = config.sources.values()
    rig = Rig(tracks, args.link_dir, sources, loop=not args.once, faults=faults, seed=args.seed)
    for note in rig.notes:
        log.info("%s", note)
    on_termination(lambda: signal.default_int_handler(signal.SIGINT, None))
    with contextlib.suppress(KeyboardInterrupt), rig:
        for name, link in rig.links.items():
            print(f"{name} {link}", flush=True)
        time.sleep(_FOR_EVER_S if args.seconds is None else args.seconds)
