"""The paths that URLs name, and making files and folders durable."""

import os
import re
from contextlib import suppress

from heedful import HeedfulError, files

WINDOWS = os.name == "nt"
DRAFT = ".new"  # One name for every draft of a file, so that the next replaces one that a crash left.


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


def sync_file(path: str) -> None:
    with suppress(FileNotFoundError), open(path, "r+b") as file:
        files.sync(file.fileno())


def sync_folder(path: str) -> None:
    """Make the folder's new, renamed and removed names durable. Windows has no such call."""
    if not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
