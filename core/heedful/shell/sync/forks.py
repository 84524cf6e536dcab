"""Lets objects that hold locks or threads repair themselves in a forked child.

Only the thread that forked lives on in the child. A lock that another thread held stays locked.
"""

import os
from typing import Protocol
from weakref import WeakSet


class Forkable(Protocol):
    def after_fork(self) -> None:
        """Called in the child, before anything else runs there."""


_watched: WeakSet[Forkable] = WeakSet()
watch = _watched.add


def _repair_all() -> None:
    for each in list(_watched):
        each.after_fork()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_repair_all)
