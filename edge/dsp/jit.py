"""The decorator for kernels, and the cache of their machine code."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


def cache_dir() -> Path:
    """Where compiled code is kept: systemd's CacheDirectory, or else the user's cache."""
    return Path(os.environ.get("CACHE_DIRECTORY") or platformdirs.user_cache_dir("affectd"))


def _sources_digest() -> str:
    edge = Path(__file__).parents[1]
    sources = sorted([*edge.glob("dsp/*.py"), *edge.glob("modalities/*/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


# Numba notices a change only in a kernel's own file, not in those of the kernels it calls.
_KERNEL_DIR = cache_dir() / f"kernels-{_sources_digest()}"


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A power cut can truncate a cache file; that should cost a compilation, not every start."""

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # noqa: BLE001 - unpickling damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function, *, fuses: bool = False) -> Function:
    """Compile on first use. Division by zero gives inf or NaN, as in NumPy."""
    fastmath = {"contract"} if fuses else False
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    others_dir, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_KERNEL_DIR)
    with contextlib.suppress(RuntimeError):  # Numba found no folder that it can write to.
        dispatcher._cache = _ForgivingCache(function)
    numba.config.CACHE_DIR = others_dir
    return cast(Function, dispatcher)


def fusing_kernel(function: Function) -> Function:
    """May multiply and add in one instruction, so its last bit depends on the processor."""
    return kernel(function, fuses=True)
