"""Moves the write-ahead log into the file, and leaves no stray copy of a row there.

Each checkpoint zeroes the gaps of the pages that it moved, so an erasure need not search the whole
file. It then marks the file as *clean*, by the nanoseconds of its time of modification. A checkpoint
by any other program moves that time, and so takes the mark away. The next erasure then searches it all.

The caller of each function holds the store's lock.
"""

import io
import os
import sqlite3
from contextlib import suppress

from heedful_adapters.stores.local import paths
from heedful_adapters.stores.sqlite import gaps, layout
from heedful_adapters.stores.sqlite.pool import Link

WAL_BYTES = 1 << 20  # Between checkpoints. SQLite cuts a longer log back to this when it starts it again.

_SECOND = 10**9
_CLEAN = _SECOND - 1  # A file system with coarser times cannot keep it, so there no file is ever clean.


def checkpoint(link: Link, wal: str) -> None:
    """Move what no reader still needs. It waits for nobody."""
    (patience,) = link.db.execute("PRAGMA busy_timeout").fetchone()
    link.db.execute("PRAGMA busy_timeout = 0")
    try:
        if _move_and_clean(link, wal, "PASSIVE") and paths.size_of(wal) > 2 * WAL_BYTES:
            _empty(link, wal)
    finally:
        link.db.rollback()
        link.db.execute(f"PRAGMA busy_timeout = {patience}")


def wipe(link: Link, wal: str) -> bool:
    """Leave no deleted byte in the file or its WAL. False if a reader still needs the WAL."""
    if not _move_and_clean(link, wal, "FULL", search=True):
        return False
    # A cached page could be written back with its old gap. The next commit empties every cache but this one.
    link.db.execute("PRAGMA shrink_memory")
    if not _empty(link, wal):
        return False
    paths.sync_file(wal)
    return True


def mark_clean(path_or_descriptor: str | int) -> None:
    if not paths.WINDOWS:
        with suppress(OSError):  # Only the file's owner may.
            status = os.stat(path_or_descriptor)
            modified = status.st_mtime_ns // _SECOND * _SECOND + _CLEAN
            os.utime(path_or_descriptor, ns=(status.st_atime_ns, modified))


def _is_clean(file: io.FileIO) -> bool:
    """Whether every page with a used gap is also in the WAL."""
    return os.fstat(file.fileno()).st_mtime_ns % _SECOND == _CLEAN


def _empty(link: Link, wal: str) -> bool:
    """Cut the WAL to nothing, once all of it has been moved.

    A power cut may leave part of a file that was being cut, and SQLite would lay that part over the
    newer pages. So first a commit that changes nothing starts the WAL again, which voids the old frames.
    """
    if not _move(link.db, "RESTART"):
        return False
    link.db.execute(f"PRAGMA user_version = {layout.VERSION}")
    return _move_and_clean(link, wal, "TRUNCATE")


def _move_and_clean(link: Link, wal: str, mode: str, *, search: bool = False) -> bool:
    """Return whether all was moved. A file that was not clean is made so only with *search*."""
    db, file = link.db, link.guard.file
    version, was_clean = _data_version(db), _is_clean(file)
    all_moved = _move(db, mode)
    if not (was_clean or (all_moved and search)):
        return all_moved
    db.execute("BEGIN IMMEDIATE")  # With no writer and nothing left to move, nobody else changes the file.
    try:
        if _data_version(db) != version:
            return False  # A program that ignores the store's lock has written, as in a restore.
        if all_moved:
            gaps.zero(file, gaps.in_wal(wal) if was_clean else gaps.in_file(file))
        mark_clean(file.fileno())
        return all_moved
    finally:
        db.rollback()


def _move(db: sqlite3.Connection, mode: str) -> bool:
    blocked, frames, moved = db.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not blocked and frames == moved


def _data_version(db: sqlite3.Connection) -> object:
    return db.execute("PRAGMA data_version").fetchone()
