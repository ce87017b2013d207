"""This process's memory, read three ways so that a leak can be told from a heap with holes."""

import ctypes
import sys
from typing import NamedTuple

import psutil


class _Mallinfo2(ctypes.Structure):
    _fields_ = (
        ("_before", ctypes.c_size_t * 4),
        ("hblkhd", ctypes.c_size_t),
        ("_between", ctypes.c_size_t * 2),
        ("uordblks", ctypes.c_size_t),
        ("_after", ctypes.c_size_t * 2),
    )


class Usage(NamedTuple):
    resident_mb: float
    """Without the pages of libraries, which the kernel drops and reads again as it likes."""
    malloc_mb: float
    """Allocated and not yet freed."""
    python_blocks: int
    """Small objects, which Python keeps outside malloc."""


def usage():
    """Needs Linux and glibc 2.33 or later."""
    mallinfo2 = ctypes.pythonapi.mallinfo2
    mallinfo2.restype = _Mallinfo2
    heap, pages = mallinfo2(), psutil.Process().memory_info()
    return Usage(
        (pages.rss - pages.shared) / 1e6,
        (heap.uordblks + heap.hblkhd) / 1e6,
        sys.getallocatedblocks(),
    )
