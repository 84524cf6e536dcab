"""Adding a commit to a log's file, and choosing what an erasure keeps. The caller holds the lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from heedful import files
from heedful.ports import Entry
from heedful_adapters.stores.journal import frames, holes
from heedful_adapters.stores.journal.reader import LogReader


class Unconfirmed(Exception):
    """The commit can be read, but may not be on the disk."""


def extend(log: LogReader, entries: Sequence[Entry], *, durable: bool) -> None:
    descriptor = log.file.fileno()
    if log.size > log.end:
        log.file.truncate(log.end)
        files.sync(descriptor)  # Or a power cut could leave the old tail behind the new commit.
    closing = frames.commit_frame(entries[-1].position)
    closes_at = log.end + sum(map(frames.size_of, entries))
    try:
        if holes.span_of(closes_at) == holes.span_of(log.end - frames.FRAME_BYTES):
            _write(log, log.end, chain(entries, [closing]))
        else:
            _write(log, log.end, entries)
            files.sync(descriptor)
            _write(log, closes_at, [closing])
    except OSError:
        with suppress(OSError):  # Only to give the space back: an unfinished commit is void.
            log.file.truncate(log.end)
        raise
    try:
        if durable:
            files.sync(descriptor)
    except OSError as error:
        # Readers may have seen the commit, so it stays. After a failed sync the system marks its
        # pages as saved, so write them again, or the next sync would leave a hole in the file.
        with suppress(OSError):
            _write(log, log.end, chain(entries, [closing]))
        raise Unconfirmed(error) from error


def kept(log: LogReader, emptied: set[int], removed: set[int]) -> Iterator[Entry]:
    """The frames that outlast an erasure. A commit frame stays while any entry of its commit does."""
    in_commit = False
    for frame in log.frames_after(0):
        if not frame.skeleton:
            if in_commit:
                yield frame
            in_commit = False
        elif frame.position not in removed:
            yield Entry(frame.position, frame.skeleton) if frame.position in emptied else frame
            in_commit = True


def _write(log: LogReader, offset: int, entries: Iterable[Entry]) -> None:
    log.file.seek(offset)
    pieces = frames.encode(log.marker, entries)
    while block := memoryview(b"".join(islice(pieces, 1024))):
        while block:
            block = block[log.file.write(block) :]
