"""Tells stores when their process forks, since a child inherits their locks but not the other threads."""

import os
import threading
from typing import Protocol
from weakref import WeakSet


class ForkAware(Protocol):
    def before_fork(self) -> None:
        """Reach a state that a child can go on from, and stay in it."""

    def after_fork(self, *, in_child: bool) -> None:
        """Go on. It is called in both processes."""


_watchers: WeakSet[ForkAware] = WeakSet()
_prepared: list[ForkAware] = []
_mutex = threading.Lock()  # Held across a fork, so that no watcher appears unprepared.


def watch(watcher: ForkAware) -> None:
    """Tell *watcher* of every fork for as long as it lives."""
    with _mutex:
        _watchers.add(watcher)


def _before() -> None:
    _mutex.acquire()
    for watcher in list(_watchers):
        watcher.before_fork()
        _prepared.append(watcher)


def _after(*, in_child: bool) -> None:
    try:
        while _prepared:
            _prepared.pop().after_fork(in_child=in_child)
    finally:
        _mutex.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before,
        after_in_parent=lambda: _after(in_child=False),
        after_in_child=lambda: _after(in_child=True),
    )
