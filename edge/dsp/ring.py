"""A fixed-size history of one signal."""

import math

import numpy as np

from firmware_bridge.stream import SILENT_GAP_S, Block, Floats, Stream


class Ring:
    """The newest samples of a stream, evenly spaced; a lost sample is a row of NaN.

    The rows lie in one piece, so that a window needs no copy: there is room for twice as many, and
    when that is used up the newest are moved to the front.
    """

    def __init__(self, stream: Stream, length_s: float, start_s: float) -> None:
        self.stream = stream
        self.end_s = start_s
        """When the next sample is due."""
        self.received = 0
        self.lost = 0
        self._size = math.ceil(length_s * stream.rate_hz)
        self._rows = np.full((2 * self._size, len(stream.channels)), np.nan)
        self.newest: Floats = self._rows[:0]
        """The last block's values."""
        self._filled = 0

    def write(self, block: Block) -> None:
        if block.start_s - self.end_s > SILENT_GAP_S:
            self.skip(round((block.start_s - self.end_s) * self.stream.rate_hz))
        self.newest = block.values
        count = len(block.values)
        self._room(min(count, self._size))[:] = block.values[-self._size :]
        self.received += count
        self.end_s = block.start_s + count / self.stream.rate_hz

    def skip(self, count: int) -> None:
        """Leave room for lost samples."""
        self._room(min(count, self._size))[:] = np.nan
        self.lost += count
        self.end_s += count / self.stream.rate_hz

    def read(self, end_s: float, length_s: float) -> Floats:
        """The rows before `end_s`, as far back as asked or held. Valid until the next call.

        If the stream has not reached `end_s`, the rows end where it does.
        """
        rate_hz = self.stream.rate_hz
        stop = self._filled - max(0, round((self.end_s - end_s) * rate_hz))
        start = max(stop - round(length_s * rate_hz), self._filled - self._size, 0)
        return self._rows[start : max(start, stop)]

    def _room(self, count: int) -> Floats:
        """The next rows to fill."""
        if self._filled + count > len(self._rows):
            kept = self._size - count
            self._rows[:kept] = self._rows[self._filled - kept : self._filled]
            self._filled = kept
        self._filled += count
        return self._rows[self._filled - count : self._filled]
