"""A source and a modality such as another package would add: a thermometer on a finger.

The "device" is a file that holds the temperature.
"""

import time
from pathlib import Path

import numpy as np

from edge.dsp.reading import Reading
from edge.modalities.base import Modality
from firmware_bridge.reader import Connection
from firmware_bridge.source import Source
from firmware_bridge.stream import Equipment, Stream
from firmware_bridge.timeline import Rows

STREAM = Stream("warmth", 10.0, ("warmth",))


class Driver:
    device = "thermometer"
    silence_problem = "The thermometer is silent."

    def __init__(self, port):
        self._port, self._rng = Path(port), np.random.default_rng(0)

    def connect(self, cancel):
        self._read_s = time.monotonic()
        return Connection((STREAM,), wrap_s=None)

    def read(self):
        count = int((time.monotonic() - self._read_s) * STREAM.rate_hz)
        self._read_s += count / STREAM.rate_hz
        values = self._rng.normal(float(self._port.read_text()), 0.02, (count, 1))
        return Rows(np.ones(count, np.int64), values)

    def close(self):
        """The file is not kept open."""


class Thermometer(Source):
    port: str | None = None

    @property
    def equipment(self):
        return Equipment("Toy thermometer", ("warmth",), self.port and "toy", STREAM.channels)

    def driver(self):
        return Driver(self.port)


def read(x, unknown, stream, cleaning):
    mean_c = x[~unknown].mean()
    return Reading(None, np.array([mean_c])) if mean_c > 20 else Reading("no_contact")


WARMTH = Modality(name="warmth", label="Warmth", unit="degC", features=("warmth_mean",), read=read)
