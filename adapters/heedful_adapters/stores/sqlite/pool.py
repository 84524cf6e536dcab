"""The connections of one handle, which stay sound through a fork or a replaced file."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import attrs

from heedful.ports import Head
from heedful_adapters.stores import forks
from heedful_adapters.stores.local import failures
from heedful_adapters.stores.local.paths import is_at
from heedful_adapters.stores.sqlite.guard import Guard, guards
from heedful_adapters.stores.sqlite.layout import Log


@attrs.define(eq=False)
class Link:
    """A connection, with the guard of its file and where it saw logs end at one *version* of the data."""

    db: sqlite3.Connection
    guard: Guard
    version: tuple[object, int] = (None, 0)
    ends: dict[str, tuple[Log, Head]] = attrs.Factory(dict)

    def close(self) -> None:
        guards.give_back(self.guard)
        self.db.close()
        guards.close_unused()


class Pool:
    """Lends each call a connection of its own, so that no reader waits for a writer.

    SQLite keeps its locks in tables of the process, which a forked child would take for its own. So no
    connection is open while the process forks.
    """

    def __init__(
        self,
        path: str,
        connect: Callable[[], sqlite3.Connection],
        before_closing: Callable[[Link], None],
        timeout: float,
        *,
        reuse: bool,
    ) -> None:
        self._path = path
        self._connect = connect
        self._before_closing = before_closing
        self._timeout = timeout
        self._reuse = reuse
        self._idle: list[Link] = []
        self._links: list[None] = []  # An item for each link that is open or being opened.
        self._gate = threading.Lock()  # Held during a fork.
        self._forking = self._closed = False
        forks.watch(self)

    def borrow(self) -> Link:
        try:
            link = self._idle.pop()
        except IndexError:
            return self._open()
        if is_at(self._path, link.guard.identity):
            return link
        # A write through it would be acknowledged, and go to a file that nobody else can see.
        if link.guard.has_current_shm():
            self.give_back(link)
            raise failures.replaced(self._path)
        self._discard(link)
        return self.borrow()

    def give_back(self, link: Link) -> None:
        if not self._reuse:
            return self._discard(link)
        link.db.rollback()
        self._idle.append(link)
        if self._closed or self._forking:
            self.close_idle()

    def close(self) -> None:
        self._closed = True
        self.close_idle()

    def close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                link = self._idle.pop()
                self._before_closing(link)
                self._discard(link)

    def before_fork(self) -> None:
        self._gate.acquire()
        self._forking = True
        deadline = time.monotonic() + self._timeout
        self.close_idle()
        while self._links and time.monotonic() < deadline:
            time.sleep(0.001)

    def after_fork(self, *, in_child: bool) -> None:
        self._forking = False
        self._gate.release()

    def _open(self) -> Link:
        if self._closed:
            raise failures.closed(self._path)
        with self._gate:
            self._links.append(None)
        try:
            return Link(*guards.connect(self._path, self._connect))
        except BaseException:
            self._links.pop()
            raise

    def _discard(self, link: Link) -> None:
        link.close()
        self._links.pop()
