"""Locks that tell other processes that this one uses a database, whatever it does to the files.

SQLite says so with POSIX locks, and a process loses all of those on a file when it closes any
descriptor of that file, as `shutil.copy` does. The next process to close the database then takes itself
for the last, and deletes the write-ahead log under this one. So the same bytes are locked again here,
with open file description locks, which only their own descriptor releases. Windows needs none of this.
"""

import io
import os
import sqlite3
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from heedful_adapters.stores import forks
from heedful_adapters.stores.local.paths import is_at

# From https://www.sqlite.org/walformat.html, as (start, length).
_SHARED_BYTES = (2**30 + 2, 510)  # In the database: nobody may delete the WAL.
_IN_USE_BYTE = (128, 1)  # In the `-shm` file: nobody may reset it.

if sys.platform == "linux" or sys.platform == "darwin":
    import fcntl

    def _set_lock(file: io.FileIO, span: tuple[int, int], held: bool) -> None:
        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        if sys.platform == "linux":
            command, request = 37, struct.pack("hhqqi0q", kind, os.SEEK_SET, *span, 0)
        else:
            command, request = 90, struct.pack("qqihh", *span, 0, kind, os.SEEK_SET)
        with suppress(OSError):  # Some file systems lack these locks. SQLite's own still hold there.
            fcntl.fcntl(file, command, request)  # F_OFD_SETLK, which not every build of Python names.

else:

    def _set_lock(file: io.FileIO, span: tuple[int, int], held: bool) -> None:
        pass


class Guard:
    """The process's own descriptors of one database, which all its handles share."""

    def __init__(self, path: str) -> None:
        self.file = io.FileIO(path, "r+" if os.access(path, os.W_OK) else "r")
        self.identity = os.fstat(self.file.fileno())
        self.users = 0
        self._shm_path = f"{path}-shm"
        self._shm: io.FileIO | None = None

    def lock(self) -> None:
        """The caller has a connection open, so nobody holds these bytes exclusively."""
        _set_lock(self.file, _SHARED_BYTES, True)
        # SQLite does not trust a `-shm` that it may only read, so such a reader must not vouch for it.
        if os.name == "posix" and not self.has_current_shm() and os.access(self._shm_path, os.W_OK):
            self._close_shm()
            self._shm = io.FileIO(self._shm_path)
        if self._shm:
            _set_lock(self._shm, _IN_USE_BYTE, True)

    def unlock(self) -> None:
        _set_lock(self.file, _SHARED_BYTES, False)
        if self._shm:
            _set_lock(self._shm, _IN_USE_BYTE, False)

    def has_current_shm(self) -> bool:
        """Whether the `-shm` file that was locked is still there."""
        return self._shm is not None and is_at(self._shm_path, os.fstat(self._shm.fileno()))

    def close(self) -> None:
        self.file.close()
        self._close_shm()

    def _close_shm(self) -> None:
        if self._shm:
            self._shm.close()


class Guards:
    """One guard for each database in use."""

    def __init__(self) -> None:
        self._mutex = threading.RLock()  # Re-entrant, since the garbage collector may close a handle.
        self._guards: list[Guard] = []
        self._connecting = 0
        forks.watch(self)

    def connect(
        self, path: str, connect: Callable[[], sqlite3.Connection]
    ) -> tuple[sqlite3.Connection, Guard]:
        """A connection to *path*, and the guard to give back before it is closed."""
        with self._mutex:
            self._connecting += 1
        try:
            with ExitStack() as undo:
                db = undo.enter_context(closing(connect()))
                guard = self._take(path)
                undo.pop_all()
            return db, guard
        finally:
            with self._mutex:
                self._connecting -= 1

    def give_back(self, guard: Guard) -> None:
        """The last user unlocks it, so that its connection can then close as the database's last."""
        with self._mutex:
            guard.users -= 1
            if not guard.users:
                guard.unlock()

    def close_unused(self) -> None:
        """Close no descriptor while a connection without a guard, ours or the host's, may have locks."""
        with self._mutex:
            if self._connecting:
                return
            unused = [guard for guard in self._guards if not guard.users and not guard.has_current_shm()]
            self._guards = [guard for guard in self._guards if guard not in unused]
            for guard in unused:
                guard.close()

    def _take(self, path: str) -> Guard:
        with self._mutex:
            guard = next((guard for guard in self._guards if is_at(path, guard.identity)), None)
            if guard is None:
                self._guards.append(guard := Guard(path))
            guard.lock()
            guard.users += 1
            return guard

    def before_fork(self) -> None:
        pass

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:  # The inherited descriptors carry the parent's locks. The child takes its own.
            inherited, self._guards, self._mutex = self._guards, [], threading.RLock()
            for guard in inherited:
                guard.close()


guards = Guards()
