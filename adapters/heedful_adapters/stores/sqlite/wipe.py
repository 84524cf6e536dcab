"""Removes the copies of deleted rows that `secure_delete` misses, without rewriting the file.

`secure_delete` zeroes deleted cells and freed pages. But when SQLite rebuilds a page to balance the
tree, it leaves the old cells in the gap between the page's cell pointers and its content. Such a page
can later lie anywhere, so every gap is looked at. Only the few that hold something are written.
SQLite never reads a gap: see https://www.sqlite.org/fileformat.html#b_tree_pages.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator

from heedful import files
from heedful_adapters.stores.sqlite import layout
from heedful_adapters.stores.sqlite.layout import PAGE_BYTES

_HEADER_BYTES = {0x0D: 8, 0x0A: 8, 0x02: 12}  # By the kinds of page that hold rows.
_HEADER = struct.Struct(f">B2xHH{PAGE_BYTES - 7}x")  # The kind, the number of cells, where content starts.
_CHUNK_BYTES = 64 * PAGE_BYTES
# Most gaps hold only zeros and old cell pointers, whose first bytes are these.
_POINTER_STARTS = bytes(range(PAGE_BYTES >> 8))


def wipe(db: sqlite3.Connection, file: io.FileIO) -> bool:
    """Leave no deleted byte in the *file* or its WAL. False if a reader still needs the WAL.

    The caller holds the store's lock.
    """
    blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if blocked:
        return False
    db.execute("BEGIN IMMEDIATE")  # With no writer and an empty WAL, nobody else changes the file.
    if gaps := list(_used_gaps(file)):
        for offset, size in gaps:
            file.seek(offset)
            file.write(bytes(size))
        files.sync(file.fileno())
        # A cached page could be written back with its old gap. A commit empties every cache but this one.
        db.execute("PRAGMA shrink_memory")
        db.execute(f"PRAGMA user_version = {layout.VERSION}")
    db.execute("COMMIT")
    return True


def _used_gaps(file: io.FileIO) -> Iterator[tuple[int, int]]:
    """The offset and size of each gap that holds part of a row."""
    offset = file.seek(PAGE_BYTES)  # The first page holds only the schema.
    while chunk := file.read(_CHUNK_BYTES):
        headers = _HEADER.iter_unpack(memoryview(chunk)[: len(chunk) - len(chunk) % PAGE_BYTES])
        for page, (kind, cells, content) in zip(range(0, len(chunk), PAGE_BYTES), headers, strict=False):
            if kind in _HEADER_BYTES and content <= PAGE_BYTES:
                pointers = page + _HEADER_BYTES[kind]
                start, end = pointers + 2 * cells, page + content
                if chunk[start:end:2].lstrip(_POINTER_STARTS) and _is_sound(chunk, pointers, cells, content):
                    yield offset + start, end - start
        offset += len(chunk)


def _is_sound(chunk: bytes, pointers: int, cells: int, content: int) -> bool:
    """In a damaged page, what looks like the gap may hold rows that `recover` could still save."""
    return all(content <= cell < PAGE_BYTES for cell in struct.unpack_from(f">{cells}H", chunk, pointers))
