"""Read the configured devices, and publish estimates, faces and responses until stopped."""

import argparse
import logging
import os

from edge.affect.bundle import load_bundle, locate
from edge.cli.options import add_config, on_termination
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.daemon.link import broker_if_needed
from edge.daemon.loop import Daemon
from edge.engine.core import Engine
from edge.wire.starting import loading

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--model", metavar="DIR", help="a bundle, in place of model.path")


def run(args: argparse.Namespace) -> None:
    on_termination(_leave)
    config = load_config(args.config, model={"path": args.model} if args.model else {})
    engine = engine_for(config)
    if not config.signals:
        log.warning(
            "No device is set, so nothing will be known of the body. Set %s.", config.device_keys
        )
    if engine.bundle.synthetic:
        log.warning("The bundle %s knows only simulated people.", engine.bundle.id)
    daemon = Daemon.configured(engine)
    with broker_if_needed(config):
        log.info("Loading the kernels; only a first start, which compiles them, is slow.")
        with loading(config):
            engine.extractor.warm_up()
        on_termination(daemon.stop)
        daemon.run()


def engine_for(config: Config) -> Engine:
    bundle = load_bundle(locate(config.model.path))
    bundle.check_fit(config.window.length_s, config.signals)
    return Engine(config, bundle, config.repertoire())


def _leave() -> None:
    """Before the daemon runs nothing is open, and an exception could be lost inside LLVM."""
    os._exit(0)
