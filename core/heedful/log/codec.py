"""Events to entries and back, with the format version and the checksums."""

from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2b
from typing import assert_never
from zlib import crc32

import msgspec

from heedful.errors import HeedfulError
from heedful.log import events as log
from heedful.log import formats
from heedful.log.events import AnySkeleton, Event, Payload
from heedful.log.records import RECORDS
from heedful.ports import Entry

_SKELETON = b'[%d,"%08x",%b]'
_PAYLOAD = b'["%08x",%b]'
_HASHER = blake2b(digest_size=16)  # To copy it takes half as long as to make one.
_encode = msgspec.json.Encoder().encode
_encode_in_order = msgspec.json.Encoder(order="deterministic").encode
_decode_skeleton: Callable[[bytes], AnySkeleton] = msgspec.json.Decoder(AnySkeleton).decode


def corrupt(fault: str) -> HeedfulError:
    return HeedfulError("corrupt", f"{fault}; restore a backup, or copy what is intact with heedful.recover")


def digest(*parts: object) -> str:
    hasher = _HASHER.copy()
    hasher.update(_encode_in_order(parts))
    return hasher.hexdigest()


def encode_entries(events: Iterable[Event], after: int) -> list[Entry]:
    """Number *events* on from the position *after*, and encode them."""
    entries = []
    for position, event in enumerate(events, after + 1):
        event.position = position
        body = _encode(event.skeleton)
        skeleton = _SKELETON % (formats.NEWEST, crc32(body, position + formats.NEWEST), body)
        payload = b""
        if event.payload is not None:
            body = _encode(event.payload)
            payload = _PAYLOAD % (crc32(event.vector, crc32(body, position)), body)
        entries.append(Entry(position, skeleton, payload, event.vector))
    return entries


def decode_entry(entry: Entry) -> Event:
    skeleton = decode_skeleton(entry)
    if not (entry.payload or entry.vector):
        return Event(skeleton, None, b"", entry.position)
    body = entry.payload[12:-1]
    if entry.payload != _PAYLOAD % (crc32(entry.vector, crc32(body, entry.position)), body):
        raise corrupt(f"the payload of log entry {entry.position} fails its checksum")
    try:
        return Event(skeleton, decode_payload(skeleton, body), entry.vector, entry.position)
    except (ValueError, RecursionError) as error:
        raise corrupt(f"the payload of log entry {entry.position} cannot be read: {error}") from None


def decode_skeleton(entry: Entry) -> AnySkeleton:
    digits, _, rest = entry.skeleton[1:].partition(b",")
    version = int(digits) if digits.isdigit() and len(digits) < 6 else 0
    body = rest[11:-1]
    if entry.skeleton != _SKELETON % (version, crc32(body, entry.position + version), body):
        raise corrupt(f"log entry {entry.position} fails its checksum")
    formats.require_known("this memory", version)
    try:
        return _decode_skeleton(body)
    except (ValueError, RecursionError) as error:
        raise corrupt(f"log entry {entry.position} cannot be read: {error}") from None


def payload_type(skeleton: AnySkeleton) -> type[Payload] | None:
    match skeleton:
        case log.Stated():
            return log.FactPayload
        case log.Embedded() | log.Encoded():
            return log.VectorPayload
        case log.Linked():
            return log.EdgePayload
        case log.Put():
            return RECORDS[skeleton.table]
        case log.Created() | log.Ended() | log.Unlinked() | log.Forgot() | log.Modelled() | log.Requested():
            return None
        case log.Dropped() | log.Swept() | log.Erased() | log.Loading() | log.Loaded():
            return None
        case _:
            assert_never(skeleton)


def decode_payload(skeleton: AnySkeleton, body: bytes | msgspec.Raw) -> Payload | None:
    return _decoder(payload_type(skeleton)).decode(body)


def size(entry: Entry) -> int:
    return len(entry.skeleton) + len(entry.payload) + len(entry.vector)


@cache
def _decoder(kind: type[Payload] | None) -> msgspec.json.Decoder[Payload | None]:
    return msgspec.json.Decoder(kind)
