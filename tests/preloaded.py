"""What a forked command finds loaded: every command's module, the kernels and the reader."""

import gc
import importlib

from edge.affect.recipe import RECIPES
from edge.cli.main import COMMANDS
from edge.dialog.repertoire import load_repertoire
from edge.modalities.words.encoder import shipped_encoder

gc.disable()
for name in COMMANDS:
    importlib.import_module(f"edge.cli.{name}")
for name in ("amqtt.broker", "edge.daemon.broker", "matplotlib.backends.backend_svg"):
    importlib.import_module(name)
load_repertoire()
shipped_encoder()
RECIPES["default"].extractor(20.0, 50).warm_up()
gc.freeze()  # A collection in a fork would otherwise copy every page.
gc.enable()
