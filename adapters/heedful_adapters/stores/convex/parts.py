"""Cuts entries, snapshots and erasures to the size of Convex's documents and transactions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, AnyStr, TypedDict

from heedful.ports import Entry

PART_BYTES = 512 << 10  # A document holds 1 MiB.
_CHARACTERS_PER_PART = PART_BYTES // 4  # However many bytes each takes.


class Span(TypedDict):
    """Consecutive positions to erase: their entries if *whole*, else their payloads."""

    first: int
    last: int
    whole: bool


def size_of(entry: Entry) -> int:
    return len(entry.skeleton) + len(entry.payload) + len(entry.vector)


def split_entry(entry: Entry) -> list[dict[str, Any]]:
    skeleton, payload = entry.skeleton.decode(), entry.payload.decode()
    pieces: list[dict[str, Any]]
    if size_of(entry) <= PART_BYTES:
        pieces = [{"skeleton": skeleton, "payload": payload, "vector": entry.vector}]
    else:
        pieces = [
            *({"skeleton": piece} for piece in _cut(skeleton, _CHARACTERS_PER_PART)),
            *({"payload": piece} for piece in _cut(payload, _CHARACTERS_PER_PART)),
            *({"vector": piece} for piece in _cut(entry.vector, PART_BYTES)),
        ]
    blank = {"position": entry.position, "skeleton": "", "payload": "", "vector": b""}
    return [{**blank, "part": part, **piece} for part, piece in enumerate(pieces)]


def join_entries(parts: Iterable[Mapping[str, Any]]) -> Iterator[Entry]:
    for position, group in groupby(parts, itemgetter("position")):
        skeleton, payload, vector = zip(*map(itemgetter("skeleton", "payload", "vector"), group), strict=True)
        yield Entry(int(position), "".join(skeleton).encode(), "".join(payload).encode(), b"".join(vector))


def snapshot_parts(chunks: Iterable[bytes | memoryview]) -> Iterator[tuple[bytes, bool]]:
    """The joined *chunks* in parts, each with whether it is the last."""
    pending = bytearray()
    for chunk in chunks:
        pending.extend(chunk)
        while len(pending) > PART_BYTES:
            yield bytes(pending[:PART_BYTES]), False
            del pending[:PART_BYTES]
    yield bytes(pending), True


def spans(positions: Sequence[int], *, whole: bool) -> list[Span]:
    found: list[Span] = []
    for position in map(int, positions):
        if found and found[-1]["last"] == position - 1:
            found[-1]["last"] = position
        else:
            found.append(Span(first=position, last=position, whole=whole))
    return found


def _cut(whole: AnyStr, size: int) -> list[AnyStr]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]
