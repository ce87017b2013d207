"""A fixed-size history of one signal."""

import math

import numpy as np

from firmware_bridge.stream import Block, Floats, Stream

# A block that starts this much later than expected follows a gap, announced or not. Corrections
# of a device's clock are far smaller.
_SILENT_GAP_S = 0.5
_MOST_WAITING = 64


class Ring:
    """The newest samples of a stream, evenly spaced; a lost sample is a row of NaN.

    Blocks are copied in together, when the ring is read: after a sleep the caches are cold, and
    copying each on arrival would cost more than all of a hop's kernels. The rows lie in one piece,
    so that a window needs no copy: there is room for twice as many, and when that is used up the
    newest are moved to the front.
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
        self._waiting: list[Floats] = []
        self._waiting_rows = self._filled = 0

    def write(self, block: Block) -> None:
        if block.start_s - self.end_s > _SILENT_GAP_S:
            self.skip(round((block.start_s - self.end_s) * self.stream.rate_hz))
        self.newest = block.values
        count = len(block.values)
        self._waiting.append(block.values)
        self._waiting_rows += count
        self.received += count
        self.end_s = block.start_s + count / self.stream.rate_hz
        if len(self._waiting) > _MOST_WAITING:
            self._copy_in()

    def skip(self, count: int) -> None:
        """Leave room for lost samples."""
        self._copy_in()
        self._room(min(count, self._size))[:] = np.nan
        self.lost += count
        self.end_s += count / self.stream.rate_hz

    def read(self, end_s: float, length_s: float) -> Floats:
        """The rows before `end_s`, as far back as asked or held. Valid until the next call.

        If the stream has not reached `end_s`, the rows end where it does.
        """
        self._copy_in()
        rate_hz = self.stream.rate_hz
        stop = self._filled - max(0, round((self.end_s - end_s) * rate_hz))
        start = max(stop - round(length_s * rate_hz), self._filled - self._size, 0)
        return self._rows[start : max(start, stop)]

    def _copy_in(self) -> None:
        count, parts = self._waiting_rows, self._waiting
        if count > self._size:
            self._room(self._size)[:] = np.concatenate(parts)[-self._size :]
        elif count:
            np.concatenate(parts, out=self._room(count))
        self._waiting, self._waiting_rows = [], 0

    def _room(self, count: int) -> Floats:
        """The next rows to fill."""
        if self._filled + count > len(self._rows):
            kept = self._size - count
            self._rows[:kept] = self._rows[self._filled - kept : self._filled]
            self._filled = kept
        self._filled += count
        return self._rows[self._filled - count : self._filled]
