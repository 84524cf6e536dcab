"""Keeping the garbage collector out of large batches."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_MANY = 4096


def paused_for(count: int) -> AbstractContextManager[None]:
    """Making many objects sets off walks of the whole heap, which find nothing: a sixth of a load.

    The pause holds for every thread, so wait for no store and no embedder in it.
    """
    return _paused() if count >= _MANY and gc.isenabled() else nullcontext()


@contextmanager
def _paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
