"""Private files that are replaced whole and survive a power cut."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from heedful.errors import HeedfulError
from heedful.ports import FileStore, MemoryStore

_PATIENCE_SECONDS = 10


def private(path: str, flags: int) -> int:
    """An opener under which a new file is readable by its owner alone."""
    return os.open(path, flags | getattr(os, "O_BINARY", 0), 0o600)


def sync(descriptor: int) -> None:
    """Wait until the content of the file, or the names in the folder, are on the disk."""
    if sys.platform == "darwin":  # There `fsync` stops at the drive's cache.
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):  # As on a network drive.
                raise
    getattr(os, "fdatasync", os.fsync)(descriptor)


def remove(path: str) -> None:
    """Remove the file, if there is one."""
    with suppress(FileNotFoundError):
        _once_closed(os.unlink, path)


class Draft:
    """A new file that is to take the place of *path*. Unless it is published, it is removed on exit.

    Its name is *path* and then *suffix*, by default a random one. A caller who gives a suffix holds a lock.
    """

    def __init__(self, path: str, suffix: str | None = None) -> None:
        self._target = path
        self.path = path + (suffix or f"-{os.urandom(8).hex()}")
        self.file = open(self.path, "wb" if suffix else "xb", opener=private)  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # Only a draft that is given up is still open.
            self.file.close()
        remove(self.path)

    def finish(self) -> None:
        """Put what was written on the disk. This is the slow step, and needs no lock."""
        self.file.flush()
        sync(self.file.fileno())
        self.file.close()

    def publish(self) -> None:
        """Give the finished draft the target's name, in one step."""
        _once_closed(os.replace, self.path, self._target)


@contextmanager
def replacing(path: str, suffix: str | None = None) -> Iterator[IO[bytes]]:
    """Write a `Draft` that takes the place of *path*, whole or not at all."""
    with Draft(path, suffix) as draft:
        yield draft.file
        draft.finish()
        draft.publish()


def output(path: str | os.PathLike[str]) -> AbstractContextManager[IO[bytes]]:
    """Write to a path that a user gave. A link is followed, and a pipe or a device is written in place."""
    if os.path.exists(path) and not os.path.isfile(path):
        return open(path, "wb")
    return replacing(os.path.realpath(path))


def require_outside(store: MemoryStore, file: object) -> None:
    """Refuse to write to the path *file* if it is one of the *store*'s own. An open file passes."""
    if not isinstance(file, str | os.PathLike) or "\0" in (name := os.fsdecode(file)):
        return
    path = Path(os.path.realpath(name))
    if isinstance(store, FileStore):
        owned = store.owns(str(path))
    else:
        there = os.path.exists(store.location) and os.path.exists(path)
        owned = there and any(each.samefile(store.location) for each in (path, *path.parents))
    if owned:
        raise HeedfulError("invalid_argument", f"{name} belongs to the store itself; name another file")


def _once_closed(change: Callable[..., None], *paths: str) -> None:
    """Windows refuses to replace or remove a file that is open. Readers keep one open briefly, so wait."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(0.005)
    change(*paths)
