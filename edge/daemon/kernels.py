"""Loading the kernels beside a running daemon, and compiling those that the cache lacks."""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable

from edge.common.axes import KernelState
from edge.common.errors import AffectdError
from edge.dsp.jit import KERNEL_DIR, NotCompiled, compiling_only_if
from edge.modalities.extract import Extractor

log = logging.getLogger(__name__)

_POLL_S = 0.1
_FAILED = (
    "The kernels could not be made ready, so the body stays unknown. Recording and turns go on."
)


class Kernels:
    def __init__(self) -> None:
        self.state: KernelState = "ready"
        """For a daemon that never starts this, each kernel is loaded by its first call."""
        self._stopping = threading.Event()

    def start(self, extractors: Iterable[Extractor]) -> None:
        # Python waits for this thread at exit, as LLVM must not be torn down while it works.
        threading.Thread(target=self._run, args=[extractors], name="kernels").start()

    def stop(self) -> None:
        self._stopping.set()

    def prepare(self, extractor: Extractor) -> None:
        """Returns once no window would wait for a kernel. Raises AffectdError if that fails."""
        if not _is_loaded(extractor):
            self._compile(extractor)

    def _run(self, extractors: Iterable[Extractor]) -> None:
        began_s = time.monotonic()
        try:
            for extractor in extractors:
                if not _is_loaded(extractor):
                    self.state = "compiling"
                    log.info("Compiling the kernels. Until that is done, the body is unknown.")
                    self._compile(extractor)
        except Exception as error:
            if not self._stopping.is_set():
                log.error("%s %s", _FAILED, error, exc_info=not isinstance(error, AffectdError))
                self.state = "failed"
            return
        if self.state == "compiling":
            log.info("The kernels are ready, after %.0f s.", time.monotonic() - began_s)
        self.state = "ready"

    def _compile(self, extractor: Extractor) -> None:
        if _has_cache():
            self._fill_cache(extractor)
        else:
            log.warning(
                "Cannot keep compiled code in %s, so every start compiles. Set CACHE_DIRECTORY to "
                "a folder that this user may write to.",
                KERNEL_DIR.parent,
            )
        try:  # What no cache could take is compiled here.
            with compiling_only_if(lambda: not self._stopping.is_set()):
                extractor.warm_up()
        except NotCompiled:
            raise AffectdError("The daemon is stopping.") from None

    def _fill_cache(self, extractor: Extractor) -> None:
        """In a child, since compiling holds the GIL and takes memory that is never given back."""
        command = [sys.executable, "-P", "-m", "edge.modalities.compiler"]
        # Ctrl-C does not reach its group. It ends when its input closes, however we end.
        with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, process_group=0) as child:
            assert child.stdin
            child.stdin.write(pickle.dumps(extractor))
            status = None
            while not self._stopping.wait(_POLL_S) and status is None:
                status = child.poll()
            child.kill()
        if status != 0:
            raise AffectdError(
                f"The compiler ended with status {child.returncode}. If memory is short, free "
                "some. Then restart the daemon."
            )


def _is_loaded(extractor: Extractor) -> bool:
    """Only Numba can tell whether the cache holds code for this computer and these versions."""
    try:
        with compiling_only_if(lambda: False):
            extractor.warm_up()
    except NotCompiled:
        return False
    return True


def _has_cache() -> bool:
    with contextlib.suppress(OSError):
        KERNEL_DIR.mkdir(parents=True, exist_ok=True)
    return os.access(KERNEL_DIR, os.W_OK)
