"""A fixed-size history of one signal."""

import math

import numpy as np

from firmware_bridge.samples import Block, Floats, Stream

# A block that starts this much later than expected follows a gap, announced or not. Corrections
# of a device's clock are far smaller.
_SILENT_GAP_S = 0.5


class Ring:
    """The newest samples of a stream, evenly spaced; a lost sample is a row of NaN."""

    def __init__(self, stream: Stream, length_s: float, start_s: float) -> None:
        self.stream = stream
        self.end_s = start_s
        """When the next sample is due."""
        self.received = 0
        self.lost = 0
        self._size = math.ceil(length_s * stream.rate_hz)
        self._rows = np.full((self._size, len(stream.channels)), np.nan)
        self._written = 0

    def write(self, block: Block) -> None:
        if (late_s := block.start_s - self.end_s) > _SILENT_GAP_S:
            self.skip(round(late_s * self.stream.rate_hz))
        count = len(block.values)
        self._put(block.values, count)
        self.received += count
        self.end_s = block.start_s + count / self.stream.rate_hz

    def skip(self, count: int) -> None:
        """Leave room for lost samples."""
        self._put(np.broadcast_to(np.nan, (count, self._rows.shape[1])), count)
        self.lost += count
        self.end_s += count / self.stream.rate_hz

    def read(self, end_s: float, length_s: float) -> Floats:
        """The rows before `end_s`, as far back as asked or held. Valid until the next write.

        If the stream has not reached `end_s`, the rows end where it does.
        """
        rate_hz = self.stream.rate_hz
        stop = self._written - max(0, round((self.end_s - end_s) * rate_hz))
        start = max(stop - round(length_s * rate_hz), self._written - self._size, 0)
        at = start % self._size
        until = at + max(0, stop - start)
        if until <= self._size:
            return self._rows[at:until]
        return np.concatenate((self._rows[at:], self._rows[: until - self._size]))

    def _put(self, values: Floats, count: int) -> None:
        at = self._written % self._size
        self._written += count
        if at + count <= self._size:
            self._rows[at : at + count] = values
        else:
            kept = min(count, self._size)
            places = np.arange(self._written - kept, self._written) % self._size
            self._rows[places] = values[-kept:]
