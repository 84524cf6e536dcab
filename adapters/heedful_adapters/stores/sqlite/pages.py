"""The pages of a SQLite file and its WAL, read without SQLite."""

import os
import struct
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from heedful_adapters.stores.local import paths
from heedful_adapters.stores.sqlite.layout import PAGE_BYTES

Pages = Mapping[int, bytes]

_HEADER_BYTES = 32
_FRAME = struct.Struct(f">II8s8s{PAGE_BYTES}s")  # Page number, pages after a commit, salt, checksum, page.

# On POSIX, closing any descriptor of a file drops all the locks that this process's SQLite holds on it.
_never_closed: dict[tuple[int, int], BinaryIO] = {}


class PageFiles:
    def __init__(self, path: str) -> None:
        self._wal = b""
        with suppress(FileNotFoundError):  # First, since a closing process may move its pages into the file.
            self._wal = Path(f"{path}-wal").read_bytes()
        content = _read_keeping_locks(path)
        starts = range(0, len(content), PAGE_BYTES)
        self._pages = {number: content[start : start + PAGE_BYTES] for number, start in enumerate(starts, 1)}

    def pages(self, *, past_damage: bool) -> Pages:
        """The pages by number, as of the last commit before the WAL's first bad frame, or *past_damage*."""
        pages, pending, page_count = dict(self._pages), {}, len(self._pages)
        for start in self._current_frames() if past_damage else self._sound_frames():
            number, count_after_commit, _, _, page = _FRAME.unpack_from(self._wal, start)
            pending[number] = page
            if count_after_commit:
                pages.update(pending)
                pending, page_count = {}, count_after_commit
        return {number: page for number, page in pages.items() if number <= page_count}

    def _frames(self) -> range:
        return range(_HEADER_BYTES, len(self._wal) - _FRAME.size + 1, _FRAME.size)

    def _sound_frames(self) -> Iterator[int]:
        wal = self._wal
        for start in self._frames():
            _, _, salt, checksum, page = _FRAME.unpack_from(wal, start)
            previous = 24 if start == _HEADER_BYTES else start - _FRAME.size + 16
            first, second = struct.unpack_from(">II", wal, previous)
            for a, b in struct.iter_unpack(">II" if wal[3] & 1 else "<II", wal[start : start + 8] + page):
                first = (first + a + second) & 0xFFFFFFFF
                second = (second + b + first) & 0xFFFFFFFF
            if (salt, checksum) != (wal[16:24], struct.pack(">II", first, second)):
                return
            yield start

    def _current_frames(self) -> list[int]:
        """The frames whose salt, give or take a bit, is the one that the header and first frames vote for."""
        salts = {start: int.from_bytes(self._wal[start + 8 : start + 16]) for start in self._frames()}
        ((current, _),) = Counter([int.from_bytes(self._wal[16:24]), *[*salts.values()][:2]]).most_common(1)
        return [start for start, salt in salts.items() if (salt ^ current).bit_count() <= 1]


def _read_keeping_locks(path: str) -> bytes:
    if paths.WINDOWS:
        return Path(path).read_bytes()
    status = os.stat(path)
    identity = status.st_dev, status.st_ino
    if identity not in _never_closed:
        _never_closed[identity] = open(os.open(path, os.O_RDONLY), "rb", 0, closefd=False)  # noqa: SIM115
    _never_closed[identity].seek(0)
    return _never_closed[identity].read()
