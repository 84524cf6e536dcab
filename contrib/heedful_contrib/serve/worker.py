"""The service's background thread. It settles queued activity, and erases what was forgotten."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import heedful
from heedful_contrib.serve.failures import frames, log

_PAUSE = 1.0
_LONGEST_PAUSE = 30.0
_PATIENCE = 10.0


@contextmanager
def working(workspace: heedful.Workspace, maintain_every: float) -> Iterator[None]:
    stopping = threading.Event()
    thread = threading.Thread(
        target=_work, args=(workspace, maintain_every, stopping.wait), name="heedful-worker", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        # A long round may be cut short: each write is whole, and the rest stays queued.
        thread.join(_PATIENCE)


def _work(
    workspace: heedful.Workspace, maintain_every: float, stopped_within: Callable[[float], bool]
) -> None:
    pause, maintained_at = _PAUSE, time.monotonic()
    while not stopped_within(pause):
        try:
            workspace.scan()
            if time.monotonic() - maintained_at >= maintain_every:
                workspace.maintain()
                maintained_at = time.monotonic()
            workspace.close_idle()
            pause = _PAUSE
        except Exception as error:
            pause = min(2 * pause, _LONGEST_PAUSE)
            cause = error.code if isinstance(error, heedful.HeedfulError) else f"\n{frames(error)}"
            log.warning(
                "the worker failed, and tries again in %.0f s: %s %s", pause, type(error).__name__, cause
            )
