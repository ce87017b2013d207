"""The entry point. A command's module is imported only when that command is run."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from edge.common.errors import AffectdError
from firmware_bridge.errors import BridgeError

COMMANDS = {
    "demo": "watch a simulated participant talk with the agent; needs no hardware",
    "init": "find the attached devices, and write a config for them",
    "start": "run the daemon, the console and the voice together",
    "run": "read the devices and publish estimates, faces and responses",
    "doctor": "check the set-up, and show signal quality while the sensors are fitted",
    "emulate": "serve emulated devices that play recordings or a simulated participant",
    "replay": "put recordings or a session through the engine at full speed",
    "features": "print each window's features as CSV",
    "train": "fit forests to trial tables and write a bundle",
    "export": "write a session as BDF+ and CSV tables",
    "evaluate": "score a recipe or a bundle on trial tables, by person",
    "calibrate": "guide a person through rated prompts and fit their own bundle",
    "ctl": "send a request to a running daemon",
    "text": "read the emotion in each line of text, and choose a reply",
    "chat": "talk with the agent in the terminal, with or without sensors",
    "voice": "hear the participant and speak the replies, with no internet",
    "models": "fetch the models for hearing and speaking, or prepare a folder of them",
    "hear": "print the turns in sound files, with their words and tone",
    "concepts": "build a pack of emotional concepts from a copy of ConceptNet",
    "console": "serve the operator's console and the participant's avatar to browsers",
    "bridge": "drive a VRM avatar or a MetaHuman with the published face",
    "study": "take a participant through a study's protocol",
    "report": "summarise sessions as one HTML page and tidy tables",
    "forget": "delete everything that is stored about a participant",
    "bench": "time a hop on this computer, and say whether the configured one fits",
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # BLAS would start a thread for each core, and our matrices are tiny.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Python would spend a quarter of a short command tidying modules.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    logging.getLogger("paho").setLevel(logging.CRITICAL)
    try:
        # Libraries turn a KeyboardInterrupt during their import into other errors.
        handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
        args = _parser(arguments[:1]).parse_args(arguments)
        signal.signal(signal.SIGINT, handler)
        status: int = args.run(args) or 0
        sys.stdout.flush()
    except (AffectdError, BridgeError) as error:
        print(f"affectd: {error}", file=sys.stderr)
        return error.exit_status if isinstance(error, AffectdError) else 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as head, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"affectd: {place}{error.strerror or error}.", file=sys.stderr)
        return 1
    return status


def _parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="affectd",
        description="EEG, pulse and skin conductance in; an avatar's face and reply out over MQTT.",
    )
    parser.add_argument("--version", action="version", version=f"affectd {version('affectd')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name in chosen:
            module = importlib.import_module(f"edge.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
