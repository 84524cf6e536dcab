"""Tells what a power cut left of an unsynced commit from damage.

The disk may keep a commit's later sectors and lose an earlier one, which then reads as zeros. A writer
limits where that can happen: before a commit frame that begins a new *span* of the file, it syncs.
"""

from contextlib import suppress
from typing import BinaryIO

from heedful_adapters.stores.journal import frames
from heedful_adapters.stores.journal.frames import Damage

SPAN_BYTES = 1 << 16
SECTOR_BYTES = 512


def span_of(offset: int) -> int:
    """Where the span that holds *offset* starts."""
    return offset - offset % SPAN_BYTES


def first_bad_frame(file: BinaryIO, marker: bytes, start: int, end: int) -> int | None:
    """The offset of the first frame that fails a checksum. One that *end* cuts short does not count."""
    with suppress(Damage):
        for entry in frames.decode(file, marker, start, end):
            start += frames.size_of(entry)
        return None
    return start


def is_hole(file: BinaryIO, marker: bytes, bad: int, end: int) -> bool:
    """Whether a lost sector explains the bad frame at offset *bad*."""
    sound, _ = frames.next_frame(file, marker, bad + 1, end) or (end, None)
    for sector in range(bad - bad % SECTOR_BYTES, sound, SECTOR_BYTES):
        start = file.seek(max(sector, bad))
        if not any(file.read(min(sector + SECTOR_BYTES, end) - start)):
            return True
    return False
