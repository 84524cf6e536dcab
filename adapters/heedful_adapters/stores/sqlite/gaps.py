"""Zeroes the copies of rows that `secure_delete` misses.

`secure_delete` zeroes deleted cells and freed pages. But when SQLite rebuilds a page to balance the
tree, it leaves the old cells in the gap between the page's cell pointers and its content, and that
page can later lie anywhere. SQLite never reads a gap: see https://www.sqlite.org/fileformat.html#b_tree_pages.
"""

import io
import os
import struct
from collections.abc import Iterable, Iterator

from heedful import files
from heedful_adapters.stores.sqlite.layout import PAGE_BYTES

_HEADER_BYTES = {0x0D: 8, 0x0A: 8, 0x02: 12}  # By the kinds of page that hold rows.
_HEADER = struct.Struct(">B2xHH")  # The kind, the number of cells, and where their content starts.
_WAL_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_PAGES_A_READ = 64
# Most gaps hold only zeros and old cell pointers, whose first bytes are these.
_POINTER_STARTS = bytes(range(PAGE_BYTES >> 8))


def in_file(file: io.FileIO) -> list[int]:
    """The numbers of the pages whose gap may hold part of a row."""
    pages = enumerate(_records(file, PAGE_BYTES, PAGE_BYTES), 2)  # The first holds only the schema.
    return [number for number, (chunk, page) in pages if _used_gap(chunk, page)]


def in_wal(path: str) -> set[int]:
    """The same of the pages in a write-ahead log."""
    with io.FileIO(path) as wal:
        return {
            int.from_bytes(chunk[frame : frame + 4])
            for chunk, frame in _records(wal, _WAL_HEADER_BYTES, _FRAME_HEADER_BYTES + PAGE_BYTES)
            if _used_gap(chunk, frame + _FRAME_HEADER_BYTES)
        }


def zero(file: io.FileIO, numbers: Iterable[int]) -> None:
    """Zero the gaps of these pages, durably. Nobody else may write to the file meanwhile."""
    page_count, wrote = file.seek(0, os.SEEK_END) // PAGE_BYTES, False
    for number in sorted(number for number in numbers if 1 < number <= page_count):
        offset = file.seek((number - 1) * PAGE_BYTES)
        page = file.read(PAGE_BYTES)
        # An overflow page starts with a page's number, which in a huge file can look like a kind.
        if (gap := _used_gap(page, 0)) and int.from_bytes(page[:4]) > page_count:
            file.seek(offset + gap.start)
            file.write(bytes(len(gap)))
            wrote = True
    if wrote:
        files.sync(file.fileno())


def _records(file: io.FileIO, start: int, size: int) -> Iterator[tuple[bytes, int]]:
    """Each whole record of *size* bytes, as a chunk of the file and an offset in it."""
    file.seek(start)
    while chunk := file.read(_PAGES_A_READ * size):
        for offset in range(0, len(chunk) - size + 1, size):
            yield chunk, offset


def _used_gap(chunk: bytes, page: int) -> range | None:
    kind, cells, content = _HEADER.unpack_from(chunk, page)
    if kind not in _HEADER_BYTES or content > PAGE_BYTES:
        return None
    pointers = page + _HEADER_BYTES[kind]
    start, end = pointers + 2 * cells, page + content
    if not chunk[start:end:2].translate(None, _POINTER_STARTS):
        return None
    # In a damaged page, what looks like the gap may hold rows that `recover` could still save.
    is_sound = all(content <= cell < PAGE_BYTES for cell in struct.unpack_from(f">{cells}H", chunk, pointers))
    return range(start, end) if is_sound else None
