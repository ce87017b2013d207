import time

import numpy as np

from firmware_bridge.reader import RESTART_S, Connection, DeviceReader
from firmware_bridge.stream import Block, DeviceState, Stream
from firmware_bridge.timeline import Rows
from tests import live


class Buffered:
    """As with LSL, its backlog comes a moment after the computer wakes, and closing drops it."""

    device, silence_problem = "shimmer", "Silent."

    def __init__(self):
        self._reads = iter([(0, 1), (RESTART_S + 0.5, 0), (0, 400)])

    def connect(self, _cancel):
        return Connection((Stream("eda", 100.0, ("eda",)),), 600.0)

    def read(self):
        stalled_s, count = next(self._reads, (0, 0))
        time.sleep(stalled_s)
        return Rows(np.ones(count, np.int64), np.ones((count, 1)))

    def close(self):
        self._reads = iter(())


def test_a_stall_of_this_computer_is_not_taken_for_the_devices_silence():
    events = []
    (reader := DeviceReader(Buffered(), events.extend)).start()
    try:
        live.wait_until(lambda: sum(len(e.values) for e in events if isinstance(e, Block)) == 401)
        links = [event.link for event in events if isinstance(event, DeviceState)]
    finally:
        reader.stop()
        reader.join()
    assert links == ["connecting", "streaming"]
