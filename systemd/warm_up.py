"""Check a config as the daemon would, and compile its forests and kernels into the cache."""

import sys
from pathlib import Path

from edge.cli.run import engine_for
from edge.common.errors import AffectdError
from edge.config.loading import load_config
from edge.wire.mqtt import ClientFactory

try:
    config = load_config(Path(sys.argv[1]))
    ClientFactory(config.mqtt)
    engine_for(config).extractor.warm_up()
except AffectdError as error:
    sys.exit(str(error))
