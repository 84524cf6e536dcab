"""The files of a store that lives on this machine's disk."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CAT = """
import contextlib, sys
for line in sys.stdin.buffer.read().split(b"\\0"):
    with contextlib.suppress(FileNotFoundError), open(line, "rb") as file:
        sys.stdout.buffer.write(file.read())
"""


def files_at(location: str) -> list[Path]:
    """A folder's files, or a file and those beside it whose names begin with its own."""
    path = Path(location)
    if os.path.isdir(path):
        roots = [path]
    elif os.path.isfile(path):
        roots = [each for each in path.parent.iterdir() if each.name.startswith(path.name)]
    else:
        return []
    return sorted(file for root in roots for file in (root, *root.rglob("*")) if file.is_file())


def bytes_at(location: str) -> bytes:
    """Another process reads them, since to close a file here would drop this one's POSIX locks on it."""
    names = b"\0".join(map(os.fsencode, files_at(location)))
    return subprocess.run([sys.executable, "-Sc", _CAT], input=names, capture_output=True, check=True).stdout


def contents_at(location: str) -> dict[Path, bytes]:
    """Only for a store that is not open."""
    return {file: file.read_bytes() for file in files_at(location)}


def is_temporary(location: str) -> bool:
    temporary = Path(tempfile.gettempdir()).resolve()
    return os.path.exists(location) and temporary in Path(location).resolve().parents
