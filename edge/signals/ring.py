"""A fixed-size history of one signal."""

import math

import numpy as np

from firmware_bridge.samples import Block, Floats, Stream

# A block that starts this much later than expected follows a gap, announced or not. Corrections
# of a device's clock are far smaller.
_SILENT_GAP_S = 0.5
_MOST_WAITING = 64


class Ring:
    """The newest samples of a stream, evenly spaced; a lost sample is a row of NaN.

    Blocks are copied in together, when the ring is read. After a sleep the caches are cold and
    each NumPy call costs tens of microseconds, so copying each on arrival would cost more than all
    of a hop's kernels.
    """

    def __init__(self, stream: Stream, length_s: float, start_s: float) -> None:
        self.stream = stream
        self.end_s = start_s
        """When the next sample is due."""
        self.received = 0
        self.lost = 0
        self._size = math.ceil(length_s * stream.rate_hz)
        self._rows = np.full((self._size, len(stream.channels)), np.nan)
        self.newest: Floats = self._rows[:0]
        """The last block's values."""
        self._waiting: list[Floats] = []
        self._written = 0

    def write(self, block: Block) -> None:
        rate_hz = self.stream.rate_hz
        if block.start_s - self.end_s > _SILENT_GAP_S:
            self.skip(round((block.start_s - self.end_s) * rate_hz))
        values = self.newest = block.values
        self._waiting.append(values)
        self.received += len(values)
        self.end_s = block.start_s + len(values) / rate_hz
        if len(self._waiting) > _MOST_WAITING:
            self._copy_in()

    def skip(self, count: int) -> None:
        """Leave room for lost samples."""
        self._copy_in()
        self._put(np.broadcast_to(np.nan, (count, self._rows.shape[1])))
        self.lost += count
        self.end_s += count / self.stream.rate_hz

    def read(self, end_s: float, length_s: float) -> Floats:
        """The rows before `end_s`, as far back as asked or held. Valid until the next call.

        If the stream has not reached `end_s`, the rows end where it does.
        """
        self._copy_in()
        rate_hz = self.stream.rate_hz
        stop = self._written - max(0, round((self.end_s - end_s) * rate_hz))
        start = max(stop - round(length_s * rate_hz), self._written - self._size, 0)
        at = start % self._size
        until = at + max(0, stop - start)
        if until <= self._size:
            return self._rows[at:until]
        return np.concatenate((self._rows[at:], self._rows[: until - self._size]))

    def _copy_in(self) -> None:
        if self._waiting:
            self._put(np.concatenate(self._waiting))
            self._waiting.clear()

    def _put(self, values: Floats) -> None:
        self._written += len(values)
        kept = values[-self._size :]
        at = (self._written - len(kept)) % self._size
        fits = min(len(kept), self._size - at)
        self._rows[at : at + fits] = kept[:fits]
        if fits < len(kept):
            self._rows[: len(kept) - fits] = kept[fits:]
