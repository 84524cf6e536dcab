"""Looking at a store's files."""

import subprocess
import sys

_CAT = """
import pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file():
        sys.stdout.buffer.write(path.read_bytes())
"""


def bytes_under(folder):
    """Every file's bytes. Another process reads them: closing a file here would drop SQLite's locks on it."""
    return subprocess.run([sys.executable, "-S", "-c", _CAT, folder], capture_output=True, check=True).stdout


def contents(folder):
    """The bytes of each file by its path, for a store that this process does not have open."""
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
