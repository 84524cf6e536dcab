"""A lock between threads and processes, at which they take turns."""

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import get_ident
from weakref import WeakSet

from heedful.files import private, sync
from heedful_adapters.stores import forks
from heedful_adapters.stores.local import failures
from heedful_adapters.stores.local.paths import is_at

if sys.platform == "win32":
    import msvcrt

    def _set_lock(file: io.FileIO, held: bool) -> None:
        file.seek(1 << 30)  # Past the content, which a lock here would hide.
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

    def _write_at_start(file: io.FileIO, content: bytes) -> None:
        file.seek(0)
        file.write(content)

    def _read_start(file: io.FileIO, size: int) -> bytes:
        file.seek(0)
        return file.read(size)

else:
    import fcntl

    def _set_lock(file: io.FileIO, held: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)

    def _write_at_start(file: io.FileIO, content: bytes) -> None:
        os.pwrite(file.fileno(), content, 0)

    def _read_start(file: io.FileIO, size: int) -> bytes:
        return os.pread(file.fileno(), size, 0)


_LONGEST_PAUSE = 0.001


class _OpenFiles:
    """The lock's two files. A lock belongs to one opening of a file, so each thread in line has its own."""

    def __init__(self, lock_path: str, turnstile_path: str) -> None:
        self._lock_path = lock_path
        self.turnstile = io.FileIO(turnstile_path, "r+", opener=_creating)
        self.lock = io.FileIO(lock_path, "r+", opener=_creating)
        self._identity = os.fstat(self.lock.fileno())

    def are_in_place(self) -> bool:
        """False once the store's folder has been replaced, as by a restore. They then exclude nobody."""
        return is_at(self._lock_path, self._identity)

    def close(self) -> None:
        for name in "lock", "turnstile":
            with suppress(AttributeError):  # It could not be opened.
                getattr(self, name).close()

    __del__ = close


class FairLock:
    """A re-entrant lock on the file *stem*`lock`, which dies with its holder.

    The system's locks cannot wait with a time-out, so waiters poll, and a holder that came straight
    back would always beat them. Hence the turnstile, *stem*`turn`: the next in line keeps it while
    waiting, and the last holder must queue for it like everyone else.
    """

    def __init__(self, stem: str, location: str, timeout: float) -> None:
        self.path = f"{stem}lock"
        self.turnstile_path = f"{stem}turn"
        self._location = location
        self._timeout = timeout
        self._owner: int | None = None
        self._depth = 0
        self._held: _OpenFiles
        self._spare: list[_OpenFiles] = []  # Kept open, which halves the system calls of a turn.
        self._opened: WeakSet[_OpenFiles] = WeakSet()
        forks.watch(self)

    def __enter__(self) -> None:
        self._take(self._timeout)

    def __exit__(self, *_: object) -> None:
        if self._owner != get_ident():
            return  # The process forked inside the block, and the lock stayed with the parent.
        self._depth -= 1
        if not self._depth:
            held, self._owner = self._held, None
            _set_lock(held.lock, False)
            if self._spare:
                held.close()
            else:
                self._spare.append(held)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Hold the lock, but wait no longer than this for it."""
        self._take(seconds)
        try:
            yield
        finally:
            self.__exit__()

    @property
    def exists(self) -> bool:
        """Whether it can be taken without making a file."""
        return os.access(self.path, os.W_OK) and os.access(self.turnstile_path, os.W_OK)

    def note(self, size: int) -> bytes:
        """What `leave_note` left, in any process. The caller holds the lock."""
        return _read_start(self._held.lock, size)

    def leave_note(self, note: bytes, *, durable: bool = False) -> None:
        """Write *note* at the start of the lock's file. The caller holds the lock."""
        _write_at_start(self._held.lock, note)
        if durable:
            sync(self._held.lock.fileno())

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._spare.pop().close()

    def before_fork(self) -> None:
        pass

    def after_fork(self, *, in_child: bool) -> None:
        if in_child:  # With the parent's open files, it would share the parent's lock and outlive it.
            self._owner, self._spare = None, []
            for files in list(self._opened):
                files.close()

    def _take(self, timeout: float) -> None:
        if self._owner != get_ident():
            try:
                self._held = self._acquire(time.monotonic() + timeout)
            except OSError as error:
                raise failures.unavailable(self._location, error) from error
            self._owner, self._depth = get_ident(), 0
        self._depth += 1

    def _acquire(self, deadline: float) -> _OpenFiles:
        while True:
            files = self._files()
            try:
                self._wait_for(files.turnstile, deadline, pause=_LONGEST_PAUSE)
                try:
                    self._wait_for(files.lock, deadline, pause=0.00002)
                finally:
                    _set_lock(files.turnstile, False)
                if files.are_in_place():
                    return files
            except BaseException:
                files.close()
                raise
            files.close()

    def _files(self) -> _OpenFiles:
        try:
            return self._spare.pop()
        except IndexError:
            self._opened.add(files := _OpenFiles(self.path, self.turnstile_path))
            return files

    def _wait_for(self, file: io.FileIO, deadline: float, pause: float) -> None:
        while True:
            try:
                return _set_lock(file, True)
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise failures.busy(self._location, self._timeout) from None
            time.sleep(pause)
            pause = min(pause * 1.25, _LONGEST_PAUSE)


def _creating(path: str, flags: int) -> int:
    return private(path, flags | os.O_CREAT)
