"""The drivers that a config asks for."""

from edge.config.settings import Config
from firmware_bridge.reader import Driver


def drivers_for(config: Config) -> list[Driver]:
    return [config.sources[name].driver() for name in config.configured]
