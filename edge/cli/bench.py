"""Time a hop on this computer, and say whether the configured one fits.

Simulated signals stand in for the configured devices, and come in real time. No device, broker or
recording folder is touched. The exit status is 1 if the hop does not fit.
"""

import argparse
import json
import logging
from dataclasses import asdict

from edge.cli.options import add_config, between
from edge.cli.run import engine_for
from edge.config.loading import load_config
from edge.config.settings import BaselineSettings
from edge.doctor.timing import MOST_SHARE, HopFit, measure

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--seconds",
        type=between(1, 600),
        default=20.0,
        metavar="N",
        help="how long to measure (default 20)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    # A longer baseline would cost no more in a hop, and only keep the user waiting.
    brief = BaselineSettings(seconds=config.window.length_s)
    engine = engine_for(config.model_copy(update={"baseline": brief}))
    log.info("Measuring for %g s. A first start compiles the kernels before that.", args.seconds)
    fit = measure(engine, args.seconds)
    print(json.dumps(asdict(fit)) if args.json else _text(fit))
    return 0 if fit.fits else 1


def _text(fit: HopFit) -> str:
    signals = ", ".join(
        f"{name.upper()} {shape['channels']} × {shape['rate_hz']:g} Hz"
        for name, shape in fit.signals.items()
    )
    rows = {"A whole hop": fit.hop_ms, "At the window's end": fit.window_end_ms}
    hop = f"A hop of {fit.hop_s:g} s"
    return "\n".join(
        [
            fit.machine,
            f"Simulated {signals}; bundle {fit.model}; window {fit.window_s:g} s",
            "",
            f"{f'{fit.hops} hops':20}{''.join(f'{name:>12}' for name in fit.hop_ms)}",
            *(
                f"{label:20}{''.join(f'{ms:9.2f} ms' for ms in times_ms.values())}"
                for label, times_ms in rows.items()
            ),
            "",
            f"{hop} fits: the engine takes {fit.core_percent:.2f}% of one core."
            if fit.fits
            else f"{hop} does not fit: it should take under {MOST_SHARE:.0%} of that. {fit.fix}",
        ]
    )
