"""The decorator for kernels, and the cache of their machine code."""

import contextlib
import functools
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import platformdirs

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
_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use. Division by zero gives inf or NaN, as in NumPy."""
    compiled = _cached(function) or numba.njit(function, **_OPTIONS)

    @functools.wraps(function)
    def call(*arguments: object) -> object:
        try:
            return compiled(*arguments)
        except Exception:  # noqa: BLE001 - unpickling damaged bytes can raise anything.
            # A power cut can truncate the cache, and a full disk can refuse it. That should cost
            # a compilation, not the start. A fault of the kernel's own is raised again.
            shutil.rmtree(_KERNEL_DIR, ignore_errors=True)
        with contextlib.suppress(OSError):  # Numba keeps the code that it could not store.
            return compiled(*arguments)
        return compiled(*arguments)

    # Another kernel that calls this one has it compiled in.
    numba.extending.overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)
    return cast(Function, call)


def _cached(function: Callable[..., Any]) -> Any:
    """None if our folder cannot be written to: in one of Numba's choice, code would go stale."""
    others_dir, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_KERNEL_DIR)
    try:
        compiled = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # It can write to none of them either.
        return None
    finally:
        numba.config.CACHE_DIR = others_dir
    return compiled if Path(compiled.stats.cache_path).is_relative_to(_KERNEL_DIR) else None
