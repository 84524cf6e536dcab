"""Paths, private files, and making them durable."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from heedful import HeedfulError

WINDOWS = os.name == "nt"


def path_of(url: str, scheme: str) -> str:
    """The real path that a bare path or a URL names. A URL's path is taken as typed, with no %-escapes."""
    path = url
    if url.lower().startswith(f"{scheme}://"):
        # After the third slash, `~`, `./`, `../` and a drive letter start a path of their own.
        path = re.sub(r"^/(?=~|\.\.?/|[A-Za-z]:[/\\])", "", url[len(scheme) + 3 :])
        if scheme == "sqlite" and path.count("/") == 1:
            path = path.removeprefix("/")  # As SQLAlchemy reads sqlite:///agent.db; nobody means the root.
    if path.strip("/") in ("", ":memory:") or "\0" in path:
        raise HeedfulError(
            "invalid_argument",
            f"{url!r} names no file: give {scheme}:///some/path, or memory:// to keep nothing on disk",
        )
    return os.path.realpath(os.path.expanduser(path))


def private(path: str, flags: int) -> int:
    """An opener under which a new file is its owner's alone."""
    return os.open(path, flags | getattr(os, "O_BINARY", 0), 0o600)


def make_folder(path: str) -> None:
    """Create the folder and those above it, private and durable."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)
        sync_folder(os.path.dirname(path))


def size_of(path: str) -> int:
    """The size of a file, or 0 if there is none."""
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def sync(descriptor: int) -> None:
    getattr(os, "fdatasync", os.fsync)(descriptor)


def sync_file(path: str) -> None:
    with suppress(FileNotFoundError), open(path, "r+b") as file:
        sync(file.fileno())


def sync_folder(path: str) -> None:
    """Make the folder's new, renamed and removed names durable. Windows has no such call."""
    if not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def draft_of(path: str) -> str:
    return f"{path}.new"


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """Write a file that takes the place of *path*, whole or not at all. The caller holds the lock."""
    draft = draft_of(path)
    try:
        with open(draft, "wb", opener=private) as file:
            yield file
            file.flush()
            sync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise
