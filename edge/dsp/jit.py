"""The decorator for kernels, and the cache of their machine code.

Numba takes a second to load, so it is imported only when a kernel is first called.
"""

import contextlib
import functools
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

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
KERNEL_DIR = cache_dir() / f"kernels-{_sources_digest()}"
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_unannounced: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
"""The kernels that Numba has not been told of, each with its source."""
_may_compile: ContextVar[Callable[[], bool]] = ContextVar("may_compile", default=lambda: True)


class NotCompiled(BaseException):
    """No Exception, which Numba and the guard round a modality would take for a kernel's fault."""


@contextlib.contextmanager
def compiling_only_if(is_allowed: Callable[[], bool]) -> Iterator[None]:
    """In this thread, raises NotCompiled at any step of a compilation that is not allowed."""
    token = _may_compile.set(is_allowed)
    try:
        yield
    finally:
        _may_compile.reset(token)


def kernel(function: Function) -> Function:
    """Compile on first use. Division by zero gives inf or NaN, as in NumPy."""
    compiled: Any = None

    @functools.wraps(function)
    def call(*arguments: object) -> object:
        nonlocal compiled
        if compiled is None:
            with _numba().core.compiler_lock.global_compiler_lock:
                compiled = compiled or _dispatcher(function)
        try:
            return compiled(*arguments)
        except Exception:  # noqa: BLE001 - unpickling damaged bytes can raise anything.
            # A power cut can truncate the cache, and a full disk can refuse it. That should cost
            # a compilation, not the start. A fault of the kernel's own is raised again.
            shutil.rmtree(KERNEL_DIR, ignore_errors=True)
        with contextlib.suppress(OSError):  # Numba keeps the code that it could not store.
            return compiled(*arguments)
        return compiled(*arguments)

    _unannounced.append((call, function))
    return cast(Function, call)


def _dispatcher(function: Callable[..., Any]) -> Any:
    numba = _numba()
    while _unannounced:  # So that a kernel which calls another has it compiled in.
        call, source = _unannounced.pop()
        numba.extending.overload(call, jit_options=_OPTIONS, strict=False)(_giving(source))
    return _cached(function) or numba.njit(function, **_OPTIONS)


def _giving(source: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: source


@functools.cache
def _numba() -> Any:
    import numba.core.event
    import numba.extending

    class Guard(numba.core.event.Listener):  # type: ignore[misc]
        def on_start(self, _event: object) -> None:
            if not _may_compile.get()():
                raise NotCompiled

        def on_end(self, _event: object) -> None:
            pass

    numba.core.event.register("numba:run_pass", Guard())
    return numba


def _cached(function: Callable[..., Any]) -> Any:
    """None if our folder cannot be written to: in one of Numba's choice, code would go stale."""
    numba = _numba()
    others_dir, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(KERNEL_DIR)
    try:
        compiled = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # It can write to none of them either.
        return None
    finally:
        numba.config.CACHE_DIR = others_dir
    return compiled if Path(compiled.stats.cache_path).is_relative_to(KERNEL_DIR) else None
