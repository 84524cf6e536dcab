"""A lock between threads and processes, at which they take turns."""

import os
import sys
import time
from threading import get_ident

from heedful.files import private
from heedful_adapters.stores.local import failures

if sys.platform == "win32":
    import msvcrt

    def _set_lock(descriptor: int, held: bool) -> None:
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)  # Past the content, which a lock here would hide.
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_lock(descriptor: int, held: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)


class FairLock:
    """A re-entrant lock on the file *stem*`lock`, which dies with its holder.

    The system's locks cannot wait with a time-out, so waiters poll, and a holder that came straight
    back would always beat them. Hence the turnstile, *stem*`turn`: the next in line keeps it while
    waiting, and the last holder must queue for it like everyone else.
    """

    def __init__(self, stem: str, location: str, timeout: float) -> None:
        self.path = f"{stem}lock"
        self._turnstile = f"{stem}turn"
        self._location = location
        self._timeout = timeout
        self._owner: int | None = None
        self._depth = 0
        self._descriptor = -1

    def __enter__(self) -> None:
        if self._owner != get_ident():
            deadline = time.monotonic() + self._timeout
            try:
                turn = self._take(self._turnstile, deadline, pause=0.001, longest_pause=0.001)
                try:
                    self._descriptor = self._take(self.path, deadline, pause=0.00002, longest_pause=0.001)
                finally:
                    _release(turn)
            except OSError as error:
                raise failures.unavailable(self._location, error) from error
            self._owner = get_ident()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._owner = None
            _release(self._descriptor)

    @property
    def exists(self) -> bool:
        """Whether it can be taken without making a file."""
        return os.access(self.path, os.W_OK) and os.access(self._turnstile, os.W_OK)

    def leave_note(self, note: bytes) -> None:
        """Write *note* at the start of the lock's file. The caller holds the lock."""
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        os.write(self._descriptor, note)

    def _take(self, path: str, deadline: float, pause: float, longest_pause: float) -> int:
        # A descriptor of its own each time keeps threads and forked children apart too.
        descriptor = private(path, os.O_RDWR | os.O_CREAT)
        try:
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise failures.busy(self._location, self._timeout)
                time.sleep(pause)
                pause = min(pause * 1.25, longest_pause)
        except BaseException:
            os.close(descriptor)
            raise
        return descriptor


def _try_lock(descriptor: int) -> bool:
    try:
        _set_lock(descriptor, True)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _release(descriptor: int) -> None:
    try:
        _set_lock(descriptor, False)  # Closing is not enough if a forked child shares the descriptor.
    finally:
        os.close(descriptor)
