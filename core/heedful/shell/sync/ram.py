"""Hands freed memory back to the operating system."""

import gc
import sys


def give_back() -> None:
    """A dropped state has reference cycles, and glibc keeps freed pages for the process until it is asked."""
    gc.collect()
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none, and needs none.
            trim(0)
