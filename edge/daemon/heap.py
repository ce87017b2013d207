"""Handing freed memory back, which neither Python nor glibc does in a steady loop."""

import ctypes
import gc

_PERIOD_S = 60.0
_malloc_trim = getattr(ctypes.pythonapi, "malloc_trim", None)  # Only glibc has it.


class HeapKeeper:
    """Left alone, free lists and holes in the heap add megabytes in a day."""

    def __init__(self) -> None:
        self._due_s: float | None = None

    def tick(self, now_s: float) -> None:
        if self._due_s is not None and now_s < self._due_s:
            return
        gc.collect()  # A full collection also empties Python's free lists.
        if self._due_s is None:
            gc.freeze()  # Later ones pass over all that was loaded at the start, and so are quick.
        if _malloc_trim:
            _malloc_trim(0)
        self._due_s = now_s + _PERIOD_S
