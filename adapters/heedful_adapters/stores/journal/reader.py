"""Reading a log's file, with no lock and no more of it than the answer needs."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from heedful.ports import Entry, Head
from heedful_adapters.stores.journal import frames, holes
from heedful_adapters.stores.journal.frames import FRAME_BYTES, HEADER_BYTES, MARKER_BYTES, Damage

_NEAR_BYTES = 1024


class LogReader:
    """A log as of its last commit frame. What follows that is a commit under way, or torn by a crash."""

    def __init__(self, file: io.FileIO) -> None:
        self.file = file
        self.log_id, self.erasures = frames.decode_header(file.read(HEADER_BYTES))
        self.marker = self.log_id[:MARKER_BYTES]
        self.size = file.seek(0, os.SEEK_END)
        self.end, self.position = frames.last_commit(file, self.marker, self.size)

    def head(self) -> Head:
        stamp = frames.stamp_before(self.file, self.marker, self.end, self.position)
        return Head(self.log_id.hex(), self.position, self.erasures, stamp)

    def check_tail(self) -> None:
        """What follows the last commit may be cut short or have holes. Other faults may hide a commit."""
        bad = holes.first_bad_frame(self._buffered(), self.marker, self.end, self.size)
        if bad is not None and not holes.is_hole(self.file, self.marker, bad, self.size):
            raise Damage(f"the frame at byte {bad} fails its checksum")

    def leave_out_holes(self, *, each_commit_synced: bool) -> bool:
        """End the log before any hole that a power cut left in it, and return whether there was one."""
        before = frames.last_frame(self.file, self.marker, holes.span_of(self.end - FRAME_BYTES))
        start = before[0] if before else HEADER_BYTES
        bad = holes.first_bad_frame(self._buffered(), self.marker, start, self.end)
        if bad is None or not holes.is_hole(self.file, self.marker, bad, self.size):
            return False
        # A synced commit cannot have been torn, and a commit that another follows was synced.
        if each_commit_synced and frames.last_commit(self.file, self.marker, self.size - 1)[0] > bad:
            return False
        self.end, self.position = frames.last_commit(self.file, self.marker, bad)
        return True

    def frames_after(self, after: int) -> Iterator[Entry]:
        """The entries and commit frames past position *after*."""
        start = self._offset_before(after)
        position = 0
        for entry in frames.decode(self._buffered(), self.marker, start, self.end):
            if (position := entry.position) > after:
                yield entry
        if position != self.position:
            raise Damage(f"the entries after {position} are missing")

    def _offset_before(self, after: int) -> int:
        """Bisect for a frame at or shortly before *after*, trying near the end first."""
        low, high, step = HEADER_BYTES, self.end, _NEAR_BYTES // 2
        while after and high - low > _NEAR_BYTES:
            middle = max(high - step, (low + high) // 2)
            found = frames.next_frame(self.file, self.marker, middle, high)
            if found and found[1] <= after:
                low = found[0]
            else:
                high = middle
            step *= 4
        return low

    def _buffered(self) -> BinaryIO:
        return open(self.file.fileno(), "rb", 1 << 16, closefd=False)


def salvage(path: str) -> Iterator[Entry]:
    """Every entry that a sound frame announces, but for those of a torn last commit.

    Its content is left to the core's checksums, which can still use a skeleton whose payload is damaged.
    """
    with io.FileIO(path) as raw, open(raw.fileno(), "rb", closefd=False) as file:
        end = os.fstat(raw.fileno()).st_size
        marker = _marker(file, end)
        with suppress(Damage):
            committed, _ = frames.last_commit(file, marker, end)
            for _ in frames.decode(file, marker, committed, end):
                pass
            end = committed
        start = HEADER_BYTES
        while found := frames.next_frame(file, marker, start, end):
            start = found[0]
            with suppress(Damage):
                for entry in frames.decode(file, marker, start, end, check_content=False):
                    start += frames.size_of(entry)
                    if entry.skeleton:
                        yield entry
            start += 1


def _marker(file: BinaryIO, end: int) -> bytes:
    """The marker that the header gives, or else that of the first sound frame."""
    with suppress(Damage):
        return frames.decode_header(file.read(HEADER_BYTES))[0][:MARKER_BYTES]
    found = frames.next_frame(file, b"", HEADER_BYTES, end)
    file.seek(found[0] if found else 0)
    return file.read(MARKER_BYTES)
