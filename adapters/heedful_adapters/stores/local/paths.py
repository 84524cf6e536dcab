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
        if (parent := os.path.dirname(path)) != path:  # A root may be missing too, as a drive on Windows.
            make_folder(parent)
        os.makedirs(path, 0o700, exist_ok=True)
        sync_folder(parent)


def size_of(path: str) -> int:
    """The size of a file, or 0 if there is none."""
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def is_at(path: str, identity: os.stat_result) -> bool:
    """Whether *path* still names the open file whose status is *identity*."""
    try:
        return os.path.samestat(identity, os.stat(path))
    except FileNotFoundError:
        return False


def name_in(folder: str, path: str) -> str:
    """The name of *path* in lower case, as some file systems take it, or "" if it is not in *folder*."""
    parent, name = os.path.split(path)
    return name.casefold() if os.path.isdir(parent) and os.path.samefile(parent, folder) else ""


def sync_file(path: str) -> None:
    with suppress(FileNotFoundError), open(path, "r+b") as file:
        files.sync(file.fileno())


def sync_folder(path: str) -> None:
    """Make the folder's new, renamed and removed names durable. Windows has no such call."""
    if not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            files.sync(descriptor)
        finally:
            os.close(descriptor)
