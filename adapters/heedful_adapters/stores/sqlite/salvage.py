"""Reads entries straight from the pages of a SQLite file, by its documented format.

SQLite gives up on a whole file for one bad byte in its header, and on thousands of rows for one in
an inner page. Here every leaf stands alone, and no file is changed or made.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from heedful.ports import Entry
from heedful_adapters.stores.local import failures
from heedful_adapters.stores.sqlite import layout
from heedful_adapters.stores.sqlite.layout import LAST_POSITION, PAGE_BYTES, Log
from heedful_adapters.stores.sqlite.pages import PageFiles, Pages
from heedful_adapters.stores.sqlite.receipt import Receipt

_TABLE_LEAF = 0x0D
_MOST_IN_A_CELL = PAGE_BYTES - 35
_LEAST_IN_A_CELL = (PAGE_BYTES - 12) * 32 // 255 - 23
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
# The header of a `logs` record: its size, two texts, an integer, the id, and three integers.
_LOG_RECORD = re.compile(rb"(?=[\x08-\x0a](?:\x81?[\x00-\x7f]){2}[\x01-\x09][\x0d\x4d][\x01-\x09]{3})")
_UNREADABLE = (ValueError, LookupError, layout.Damage)


def survey(source: PageFiles, receipt: Receipt | None) -> tuple[Pages, list[Log]]:
    """The pages as of the last commit, and the sound rows of `logs` in them."""
    pages = source.pages(past_damage=False)
    logs = _logs_in(pages)
    # A bad frame in the WAL is what a crash leaves, unless the receipt vouches for a later commit.
    if receipt and not any(log.name == receipt.name and log.position >= receipt.position for log in logs):
        pages = source.pages(past_damage=True)
        logs = _logs_in(pages)
    return pages, logs


def salvage(pages: Pages, logs: list[Log], location: str) -> Iterator[tuple[str, Entry]]:
    """The entries as found: the core's checksums tell which are whole, even of two at one position."""
    rows = sorted({row for page in pages.values() for row in _entries_in(page, pages)})
    if not logs:
        header = pages.get(1, b"")
        version, application = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
        if application == layout.APPLICATION_ID and version > layout.VERSION:
            raise failures.newer_format(location, version)
        if not rows:
            raise failures.foreign(location, "it holds no log")
    names = _names_by_base(logs, {key & ~LAST_POSITION for key, *_ in rows})
    for key, skeleton, payload, vector in rows:
        if name := names.get(key & ~LAST_POSITION):
            yield name, Entry(key & LAST_POSITION, skeleton, payload, vector)


def _names_by_base(logs: list[Log], bases: set[int]) -> dict[int, str]:
    names = {log.base: log.name for log in logs if log.name}
    lost_names = ({"", layout.END} | {log.next_name for log in logs}) - {
        layout.END,
        *(log.name for log in logs),
    }
    nameless = bases - names.keys()
    if len(lost_names) == len(nameless) == 1 and "" not in lost_names:
        names[nameless.pop()] = lost_names.pop()
    elif lost_names:
        names |= {base: f"recovered-{base >> layout.POSITION_BITS}" for base in nameless}
    return names


def _logs_in(pages: Pages) -> list[Log]:
    logs = []
    for page in pages.values():
        if page[0] not in (0, _TABLE_LEAF):  # Those hold entries, whose bytes could pose as a log's.
            for match in _LOG_RECORD.finditer(page):
                with suppress(*_UNREADABLE):
                    logs.append(Log.from_row(_record(page[match.start() :])[0]))
    return logs


def _entries_in(page: bytes, pages: Pages) -> Iterator[tuple[int, bytes, bytes, bytes]]:
    if len(page) < PAGE_BYTES or (page[0] ^ _TABLE_LEAF).bit_count() > 1:
        return
    count, first_cell = struct.unpack_from(">HH", page, 3)
    # Cells lie end to end, so one whose pointer is damaged is still found behind its neighbour.
    offsets = [first_cell, *struct.unpack_from(f">{min(count, PAGE_BYTES // 8)}H", page, 8)]
    seen = set(offsets)
    for offset in offsets:
        with suppress(*_UNREADABLE):
            key, content, end = _cell(page, offset, pages)
            match _record(content):
                case [None, bytes(skeleton), bytes(payload), bytes(vector)], size if size == len(content):
                    yield key, skeleton, payload, vector
                    if end not in seen:
                        seen.add(end)
                        offsets.append(end)


def _cell(page: bytes, offset: int, pages: Pages) -> tuple[int, bytes, int]:
    """A leaf cell's key, its content with any overflow, and where the cell ends."""
    size, offset = _varint(page, offset)
    key, offset = _varint(page, offset)
    if size <= _MOST_IN_A_CELL:
        return key, page[offset : offset + size], offset + size
    if size > len(pages) * PAGE_BYTES:
        raise ValueError("a cell larger than its file")
    local = _LEAST_IN_A_CELL + (size - _LEAST_IN_A_CELL) % (PAGE_BYTES - 4)
    end = offset + (local if local <= _MOST_IN_A_CELL else _LEAST_IN_A_CELL)
    parts, link = [page[offset:end]], page[end : end + 4]
    for _ in range(end - offset, size, PAGE_BYTES - 4):
        overflow = pages[int.from_bytes(link)]
        parts.append(overflow[4:])
        link = overflow[:4]
    return key, b"".join(parts)[:size], end + 4


def _record(content: bytes) -> tuple[list[object], int]:
    """A record's values and its size."""
    header_size, offset = _varint(content, 0)
    if header_size > 16:
        raise ValueError("more columns than our tables have")
    values: list[object] = []
    at = header_size
    while offset < header_size:
        kind, offset = _varint(content, offset)
        size = (kind - 12) // 2 if kind >= 12 else 0 if kind in (8, 9) else _INTEGER_BYTES[kind]
        raw = content[at : at + size]
        at += size
        if kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        else:
            values.append(None if kind == 0 else 1 if kind == 9 else int.from_bytes(raw, signed=True))
    return values, at


def _varint(content: bytes, offset: int) -> tuple[int, int]:
    value = 0
    for at in range(offset, offset + 8):
        value = value << 7 | content[at] & 0x7F
        if content[at] < 0x80:
            return value, at + 1
    return value << 8 | content[offset + 8], offset + 9
