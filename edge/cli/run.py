"""Read the configured devices, and publish estimates, faces and responses until stopped."""

import argparse
import logging
import os

from edge.affect.bundle import load_bundle, locate
from edge.cli.options import add_config, on_termination
from edge.config.loading import load_config
from edge.config.settings import Config
from edge.daemon.kernels import Kernels
from edge.daemon.link import broker_if_needed
from edge.daemon.llm import LanguageModel
from edge.daemon.loop import Daemon
from edge.engine.core import Engine
from edge.engine.reading_words import reader_for
from edge.wire.mqtt import ClientFactory

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--model", metavar="DIR", help="a bundle, in place of model.path")
    parser.add_argument(
        "--prepare", action="store_true", help="only check the config, and compile into the cache"
    )


def run(args: argparse.Namespace) -> None:
    on_termination(lambda: os._exit(1 if args.prepare else 0))  # Nothing is open yet.
    config = load_config(args.config, model={"path": args.model} if args.model else {})
    engine = engine_for(config)
    if args.prepare:
        ClientFactory(config.mqtt)
        LanguageModel(config.llm, reader_for(config.words, engine.repertoire.bank))
        Kernels().prepare(engine.extractor)
        return
    if not config.signals:
        log.warning(
            "No device is set, so nothing will be known of the body. Set %s.", config.device_keys
        )
    if engine.bundle.synthetic:
        log.warning("The bundle %s knows only simulated people.", engine.bundle.id)
    daemon = Daemon.configured(engine)
    with broker_if_needed(config):
        on_termination(daemon.stop)
        daemon.run()


def engine_for(config: Config) -> Engine:
    bundle = load_bundle(locate(config.model.path))
    bundle.check_fit(config.window.length_s, config.signals)
    return Engine(config, bundle, config.repertoire())
