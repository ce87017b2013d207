"""A child process that fills the cache with the kernels of the extractor on its input."""

import contextlib
import fcntl
import os
import pickle
import sys
import threading

from edge.dsp.jit import cache_dir

_NICENESS = 5


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    with contextlib.suppress(PermissionError):  # The service's filter of system calls refuses it.
        os.nice(_NICENESS)  # On one core, a reply comes first.
    extractor = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_input, daemon=True).start()
    with contextlib.suppress(OSError):  # Another daemon's child may be doing the same work.
        fcntl.flock(os.open(cache_dir(), os.O_RDONLY), fcntl.LOCK_EX)
    extractor.warm_up()
    os._exit(0)  # Python would spend a second tidying up after Numba.


if __name__ == "__main__":
    main()
