"""The bytes of a log's file. Numbers are little-endian, and checksums are CRC-32.

    header   "heedlog1", log id (16), erasures (8), checksum (4)
    frame    marker (4), sizes of skeleton, payload and vector (4 each), their checksum (4),
             position (8), checksum of all this (4); then skeleton, payload and vector

A commit is a frame for each entry, then a *commit frame*, which has no content and repeats the last
position. The marker is the start of the random log id, so no stored text can pose as a frame, and a
reader can find the next frame from any offset. That is why the file needs no index.
"""

import struct
from binascii import crc32
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from heedful.ports import STAMP_BYTES, Entry

_MAGIC = b"heedlog1"
_HEADER = struct.Struct("<8s16sQ")
_FIELDS = struct.Struct("<4sIIIIQ")
_CHECKSUM = struct.Struct("<I")
_RESIDUE = 0x2144DF1C  # The CRC-32 of any bytes that are followed by their own.
_BLOCK_BYTES = 4096

MARKER_BYTES = 4
HEADER_BYTES = _HEADER.size + _CHECKSUM.size
FRAME_BYTES = _FIELDS.size + _CHECKSUM.size


class Damage(Exception):
    """The file does not hold what was written to it."""


def encode_header(log_id: bytes, erasures: int) -> bytes:
    header = _HEADER.pack(_MAGIC, log_id, erasures)
    return header + _CHECKSUM.pack(crc32(header))


def decode_header(header: bytes) -> tuple[bytes, int]:
    if len(header) != HEADER_BYTES or crc32(header) != _RESIDUE or not header.startswith(_MAGIC):
        raise Damage("its header fails its checksum")
    _, log_id, erasures = _HEADER.unpack_from(header)
    return log_id, erasures


def commit_frame(position: int) -> Entry:
    return Entry(position, b"")


def size_of(entry: Entry) -> int:
    return FRAME_BYTES + len(entry.skeleton) + len(entry.payload) + len(entry.vector)


def encode(marker: bytes, entries: Iterable[Entry]) -> Iterator[bytes]:
    for entry in entries:
        skeleton, payload, vector = entry.skeleton, entry.payload, entry.vector
        content = skeleton + payload + vector
        fields = _FIELDS.pack(
            marker, len(skeleton), len(payload), len(vector), crc32(content), entry.position
        )
        yield fields + _CHECKSUM.pack(crc32(fields)) + content


def decode(
    file: BinaryIO, marker: bytes, start: int, end: int, *, check_content: bool = True
) -> Iterator[Entry]:
    """The entries and commit frames from *start* on. A frame that *end* cuts short is left out."""
    file.seek(start)
    while (start := start + FRAME_BYTES) <= end:
        frame = file.read(FRAME_BYTES)
        if not is_frame(frame, marker):
            raise Damage(f"the frame at byte {start - FRAME_BYTES} fails its checksum")
        _, skeleton, payload, vector, checksum, position = _FIELDS.unpack_from(frame)
        payload += skeleton
        if (start := start + payload + vector) > end:
            return
        content = file.read(payload + vector)
        if check_content and crc32(content) != checksum:
            raise Damage(f"entry {position} fails its checksum")
        yield Entry(position, content[:skeleton], content[skeleton:payload], content[payload:])


def is_frame(frame: bytes, marker: bytes) -> bool:
    return crc32(frame) == _RESIDUE and len(frame) == FRAME_BYTES and frame.startswith(marker)


def next_frame(file: BinaryIO, marker: bytes, start: int, end: int) -> tuple[int, int] | None:
    """The offset and position of the first sound frame that begins from *start* to before *end*."""
    for offset in range(start, end, _BLOCK_BYTES):
        file.seek(offset)
        block = file.read(min(_BLOCK_BYTES, end - offset) + FRAME_BYTES - 1)
        at = -1
        while (at := block.find(marker, at + 1)) >= 0:
            if is_frame(block[at : at + FRAME_BYTES], marker):
                return offset + at, _FIELDS.unpack_from(block, at)[-1]
    return None


def last_frame(file: BinaryIO, opening: bytes, end: int) -> tuple[int, int] | None:
    """The offset and position of the last sound frame before *end* whose bytes start with *opening*."""
    span = _BLOCK_BYTES
    while end >= HEADER_BYTES + FRAME_BYTES:
        start = file.seek(max(end - span, HEADER_BYTES))
        block = file.read(end - start)
        at = len(block)
        while (at := block.rfind(opening, 0, at + len(opening) - 1)) >= 0:
            if is_frame(block[at : at + FRAME_BYTES], opening):
                return start + at, _FIELDS.unpack_from(block, at)[-1]
        end, span = start + FRAME_BYTES - 1, 16 * _BLOCK_BYTES
    return None


def last_commit(file: BinaryIO, marker: bytes, end: int) -> tuple[int, int]:
    """Where the last sound commit frame before *end* ends, and its position."""
    if not (found := last_frame(file, marker + bytes(16), end)):
        raise Damage("it holds no whole commit")
    return found[0] + FRAME_BYTES, found[1]


def stamp_before(file: BinaryIO, marker: bytes, end: int, position: int) -> bytes:
    """The stamp of the entry at *position*, which the commit frame that ends at *end* follows."""
    found = last_frame(file, marker, end - FRAME_BYTES)
    if not found or found[1] != position:
        raise Damage(f"entry {position} is missing")
    file.seek(found[0])
    frame = file.read(FRAME_BYTES + STAMP_BYTES)
    return frame[FRAME_BYTES:][: _FIELDS.unpack_from(frame)[1]]
