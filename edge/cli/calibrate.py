"""Guide a person through a baseline and rated prompts, and give the daemon their own bundle.

Start the daemon first. Each prompt asks the person to recall or imagine something, and then to
rate how they felt. The ratings are the labels, whatever the prompt aimed at.
"""

import argparse
import random
import shlex
import time
from importlib import resources
from pathlib import Path
from typing import Any, cast

from edge.cli.options import add_config, between
from edge.common.axes import AXES, STATES, Axis, Feeling, State
from edge.common.errors import AffectdError, InputError
from edge.common.terminal import printable
from edge.common.toml_file import read_toml, suggest
from edge.config.loading import load_config
from edge.wire.calibration_text import describe
from edge.wire.client import DaemonClient, NoAnswer

LEAST_A_STATE = 3
_SETTLING_S = 5.0
_QUESTIONS: dict[Axis, str] = {
    "arousal": "How stirred up were you? 1 very calm ... 5 very stirred",
    "valence": "How pleasant was it?     1 very unpleasant ... 5 very pleasant",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--per-state",
        type=between(LEAST_A_STATE, 20, whole=True),
        default=LEAST_A_STATE,
        metavar="N",
        help=f"prompts for each of the four states (default: {LEAST_A_STATE})",
    )
    parser.add_argument("--prompts", type=Path, metavar="F", help="your own prompts, as TOML")
    parser.add_argument(
        "--prompt-s",
        type=between(10, 600),
        metavar="N",
        help="seconds for each prompt (default: a window, a hop and 5 s to settle)",
    )
    parser.add_argument(
        "--force", action="store_true", help="use an axis even if it does not beat chance"
    )
    parser.add_argument(
        "--save", action="store_true", help="keep the bundle even if the session is not recorded"
    )
    parser.add_argument(
        "--assume-ratings",
        action="store_true",
        help="ask nothing, and take each prompt's aim as its rating: for emulate --follow",
    )


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    prompts = _choose(_read_prompts(args.prompts), args.per_state)
    ctl = shlex.join(["affectd", "ctl", *(["--config", str(args.config)] if args.config else [])])
    with DaemonClient(config, "info", "health", "reply/+") as daemon:
        info = daemon.wait("info")
        least_s = info["window_s"] + info["hop_s"]
        prompt_s = args.prompt_s or least_s + _SETTLING_S
        if prompt_s < least_s:
            raise InputError(
                f"A prompt must hold a whole window. Set --prompt-s {least_s:g} or more."
            )
        print(
            f"A baseline, then {len(prompts)} prompts of {prompt_s:g} s. Some recall unpleasant "
            "things;\nthe person may skip any, or stop with Ctrl-C.\n"
        )
        try:
            _take_baseline(daemon)
            _run_prompts(daemon, prompts, prompt_s, args)
        except KeyboardInterrupt:
            daemon.call("topic", topic=None)
            print(f"\nStopped; the bundle is unchanged. To fit the ratings so far: {ctl} calibrate")
            raise
        except NoAnswer as error:
            raise AffectdError(f"{error} To fit the ratings so far: {ctl} calibrate") from None
        print("\nFitting.", flush=True)
        result = daemon.call("calibrate", force=args.force, save=args.save)["calibration"]
    print("\n".join(describe(axis, result[axis]) for axis in AXES))
    if not result["bundle"]:
        print(f"The bundle is unchanged. To use it anyway: {ctl} calibrate force=true")
        return 1
    print(f"The daemon now uses {result['bundle']}, until this session ends.")
    if result["saved"]:
        print(f"To use it in a later one: {ctl} model_load name={result['bundle']}")
    else:
        print(f"It is not saved. To keep it: {ctl} calibrate save=true force={args.force}")
    return 0


def _read_prompts(path: Path | None) -> dict[State, list[str]]:
    path = path or Path(str(resources.files("edge.cli") / "prompts.toml"))
    found, states = read_toml(path, "prompts"), list(STATES.values())
    if unknown := [key for key in found if key not in states]:
        raise InputError(f"{path}: {unknown[0]} is not a state. {suggest(unknown[0], states)}")
    for state in states:
        texts = found.get(state)
        if not (texts and isinstance(texts, list) and all(isinstance(t, str) for t in texts)):
            raise InputError(f'{path} has no prompts for {state}. Write {state} = ["...", "..."].')
    return cast(dict[State, list[str]], found)


def _choose(prompts: dict[State, list[str]], per_state: int) -> list[tuple[State, str]]:
    """In random order: only then is a shuffle of the ratings a fair test against drift."""
    chosen = [
        (state, text)
        for state, texts in prompts.items()
        for text in (random.sample(texts, len(texts)) * per_state)[:per_state]
    ]
    return random.sample(chosen, len(chosen))


def _faults(health: dict[str, Any]) -> str:
    """The signals that are configured and unusable."""
    return ", ".join(
        f"{signal} {quality['reason']}"
        for device in health["devices"].values()
        if device["state"] != "not_configured"
        for signal, quality in device["quality"].items()
        if quality["reason"] not in (None, "warming_up")
    )


def _take_baseline(daemon: DaemonClient) -> None:
    devices = daemon.wait("health")["devices"]
    if all(device["state"] == "not_configured" for device in devices.values()):
        raise AffectdError(
            "The daemon has no device. Set one, as affectd init does, and restart it."
        )
    print("Baseline: sit still and breathe normally, with your eyes open.", flush=True)
    daemon.call("baseline")
    shown = None
    while (health := daemon.wait("health"))["baseline"]["collecting"]:
        left_s, faults = health["baseline"]["remaining_s"], _faults(health)
        if health["kernels"] == "compiling":
            line, faults = "  waiting while the daemon compiles, as only a first start does", ""
        elif left_s is None:
            line = "  waiting for a usable signal"
        else:
            line = f"  {-(-left_s // 10) * 10:.0f} s to go"
        line += f" (unusable: {faults})" if faults else ""
        if line != shown and left_s != 0:
            print(shown := line, flush=True)


def _run_prompts(
    daemon: DaemonClient,
    prompts: list[tuple[State, str]],
    prompt_s: float,
    args: argparse.Namespace,
) -> None:
    for number, (state, text) in enumerate(prompts, start=1):
        print(f"\nPrompt {number} of {len(prompts)}: {printable(text)}", flush=True)
        if args.assume_ratings or _ask("  Enter to begin, or s to skip: ") != "s":
            _run_prompt(daemon, f"calibration {number} {state}", state, prompt_s, args)


def _run_prompt(
    daemon: DaemonClient, topic: str, state: State, prompt_s: float, args: argparse.Namespace
) -> None:
    daemon.call("topic", topic=topic)
    began_s = time.monotonic()
    print(f"  Stay with it for {prompt_s:g} s, and keep still.", flush=True)
    faults = ""
    while time.monotonic() < began_s + prompt_s:
        faults = _faults(daemon.wait("health"))
    ended_s = time.monotonic()
    daemon.call("topic", topic=None)
    if faults:
        print(f"  Unusable during this prompt: {faults}. Check the sensors.")
    if args.assume_ratings:
        aim = Feeling.of(state)
        ratings = {axis: 5 if getattr(aim, axis) == "high" else 1 for axis in AXES}
    else:
        print("\a", end="")  # Their eyes may be closed.
        ratings = {axis: _ask_rating(question) for axis, question in _QUESTIONS.items()}
    now_s = time.monotonic()
    daemon.call("rating", since_s=now_s - began_s, until_s=now_s - ended_s, **ratings)


def _ask_rating(question: str) -> int:
    while (answer := _ask(f"  {question}: ")) not in ("1", "2", "3", "4", "5"):
        print("  Type a number from 1 to 5.")
    return int(answer)


def _ask(question: str) -> str:
    try:
        return input(question).strip().lower()
    except EOFError:
        raise InputError(
            "There is nobody to answer. Run calibrate in a terminal, or add --assume-ratings."
        ) from None
