"""What an adapter implements.

`heedful_conformance` tests each promise made here, but for those that only the adapter's author can
bring about: a newer layout, a lost reply, a power cut, and a secret in a message.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import chain, count
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]
Arrays = Mapping[str, NDArray[Any]]

STAMP_BYTES = 16


class Entry(msgspec.Struct, frozen=True, gc=False):
    """One place in a log. A store keeps the three parts exactly, and never interprets them.

    *skeleton* and *payload* are UTF-8 with no NUL, so a store may keep them as text. Only the
    skeleton is never empty. Together the parts may reach 4 MiB.
    """

    position: int
    skeleton: bytes
    payload: bytes = b""
    vector: bytes = b""

    @property
    def stamp(self) -> bytes:
        """The start of the skeleton, where the core puts its checksum."""
        return self.skeleton[:STAMP_BYTES]


class Head(msgspec.Struct, frozen=True, gc=False):
    """Where a log ends.

    *log_id* is chosen at random by the store when the log is created, so that a log made again
    under an old name is told apart. *erasures* grows with every `erase`.

    *stamp* is optional: the `Entry.stamp` of the last entry. It tells apart two histories of one log
    that end at the same position, as after a restore from a backup. Where `head` leaves it empty, the
    core reads that entry at every call. `heads` may always leave it empty, and `==` ignores it.
    """

    log_id: str
    position: int
    erasures: int = 0
    stamp: bytes = b""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Head)
            and self.position == other.position
            and self.log_id == other.log_id
            and self.erasures == other.erasures
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.log_id, self.position, self.erasures))


def as_expected(head: Head | None, expected: Head | None) -> bool:
    """Whether a log that ends at *head* takes an append whose writer saw it end at *expected*."""
    if head is None or expected is None:
        return head is expected
    same_stamp = head.stamp == expected.stamp or not (head.stamp and expected.stamp)
    return same_stamp and (head.log_id, head.position) == (expected.log_id, expected.position)


class StoreOptions(msgspec.Struct, frozen=True, kw_only=True):
    """How to open a store.

    Without *create*, a store that is not there is `not_found`, and nothing is made. With
    *read_only*, no stored byte changes. *timeout* bounds, in seconds, any wait for a lock or a reply.
    *schema* names the part of a database to use, and is ignored by a store that has no such parts.
    """

    create: bool = True
    read_only: bool = False
    fsync: Literal["each_op", "on_snapshot"] = "each_op"
    timeout: float = 30.0
    schema: str | None = None


@runtime_checkable
class MemoryStore(Protocol):
    """Named logs of opaque entries, safe to share between threads.

    A name matches `[a-z0-9_][a-z0-9_-]*` and has at most 64 characters. Logs never see each other.
    Every failure is a `HeedfulError`: `unavailable` or `busy` when nothing was written,
    `outcome_unknown` when an append may have landed, `corrupt` for damage, `newer_format` for a
    layout that this code does not know. No message shows a password or a key.

    A log may be put back from a backup while the store is open. Every call then answers from what
    was put back.
    """

    @property
    def location(self) -> str:
        """Where the store is, fit to show: a path, or a URL without its secrets."""

    @property
    def max_batch(self) -> int:
        """The most entries that one `append` takes. More, or too many bytes, is `limit_exceeded`."""

    def head(self, name: str) -> Head | None:
        """The end of the log, with every append that returned before, or None if there is no log.

        Keep it cheap: it runs before every call.
        """

    def heads(self) -> Mapping[str, Head]:
        """The head of every log, by name."""

    def read(self, name: str, after: int, limit: int) -> Sequence[Entry]:
        """Up to *limit* entries past position *after*, in order, with none missed.

        A page may be short, but is empty only at the end, or when there is no log. It never
        holds part of an append that is not whole.
        """

    def append(self, name: str, expected: Head | None, entries: Sequence[Entry]) -> Head | None:
        """Store all of *entries* or none, durably, and return the new head.

        The entries, at least one, are numbered on from `expected.position`. With *expected* None
        they are numbered from 1 and create the log. Unless the log's head is `as_expected`,
        store nothing and return None; `erasures` is not compared. That makes an append safe to
        repeat after a lost reply. A store that gives stamps compares them in the same atomic step.
        """

    def erase(self, name: str, log_id: str, payloads: Sequence[int], entries: Sequence[int]) -> None:
        """Empty the payload and vector at each of *payloads*, and remove *entries* whole, for good.

        Both are ascending positions before the last; either may be empty. First `erasures` grows
        and the snapshot goes. On return no copy of what was erased, now or by an interrupted
        earlier call, remains in the store. Other entries keep their positions. It may be repeated,
        and does nothing if the log's id is not *log_id*.
        """

    def save_snapshot(self, name: str, head: Head, chunks: Iterable[bytes | memoryview]) -> bool:
        """Replace the snapshot with the joined *chunks*, whole or not at all.

        Return False, and keep nothing, if the log's id or `erasures` is no longer that of *head*.
        """

    def load_snapshot(self, name: str) -> memoryview | None:
        """The saved snapshot, if any. The view stays valid whatever happens to the store later."""

    def drop(self, name: str) -> None:
        """Remove the log and its snapshot for good, if there is one."""

    def close(self) -> None:
        """Release what the store holds. Closing twice is fine."""


@runtime_checkable
class LockingStore(Protocol):
    """An optional ability of a store: writers take turns, so that none starves."""

    def write_lock(self, name: str) -> AbstractContextManager[object]:
        """Keep other holders of this log's lock waiting, but no reader.

        Inside, the holding thread calls `head`, `read` and `load_snapshot`, and last, at most
        once, `append`. A wait past the time-out is `busy`.
        """


@runtime_checkable
class SalvagingStore(Protocol):
    """An optional ability of a store: reading on past damage, for `heedful.recover`."""

    def salvage(self) -> Iterator[tuple[str, Entry]]:
        """Every entry that can still be read, with its log's name, in order within each log."""


@runtime_checkable
class WatchingStore(Protocol):
    """An optional ability of a store: finding the logs that changed, without listing them all."""

    def changed(self, cursor: object | None) -> tuple[Mapping[str, Head], object]:
        """The heads of at least the logs appended to since *cursor* was returned, and the next cursor.

        With None, or whenever the store cannot tell, they are the heads of all logs.
        """


@runtime_checkable
class FileStore(Protocol):
    """An optional ability of a store on local files: keeping dumps and exports from replacing them."""

    def owns(self, path: str) -> bool:
        """Whether the store uses, or may come to use, the file at the real path *path*."""


@runtime_checkable
class AuditingStore(Protocol):
    """An optional ability of a store: checking how its backend is set up, for `heedful doctor`."""

    def audit(self) -> Sequence[str]:
        """A sentence for each risk in the set-up, with its cure. It changes nothing."""


class Vector(msgspec.Struct, frozen=True, gc=False):
    """A unit vector as stored: *codes* read as int8, times *scale*."""

    codes: bytes
    scale: float


Item_contra = TypeVar("Item_contra", contravariant=True)
Query_contra = TypeVar("Query_contra", contravariant=True)


class Index(Protocol[Item_contra, Query_contra]):
    """A cache that ranks fact ids for a query. One thread uses it at a time.

    Answers depend only on the items now in it: not on how they were batched, on what was removed,
    or on whether it was optimized, saved or loaded. Only an approximate vector index may differ.
    """

    @property
    def fingerprint(self) -> str:
        """Names all that shapes the saved arrays. Arrays saved under another are never loaded."""

    def add(self, ids: Sequence[int], items: Sequence[Item_contra]) -> None:
        """Take in items under ascending ids that were never in it."""

    def remove(self, ids: Sequence[int], items: Sequence[Item_contra]) -> None:
        """Take out these items, which were added: from answers and statistics, and from later saves."""

    def search(self, query: Query_contra, mask: Mask, limit: int) -> tuple[Ids, Scores]:
        """The best *limit* ids for which *mask* is true, best first and then by id, with their scores.

        The mask covers every id added, and applies before any cut.
        """

    def score(self, query: Query_contra, ids: Ids) -> Scores:
        """The score of each of *ids*, in any order, as `search` gives it; 0 for one that is not in it."""

    def optimize(self) -> None:
        """Do any slow work that makes later searches faster."""

    def save(self) -> Arrays:
        """Plain numeric arrays from which `load` restores it. Nothing removed is in them."""

    def load(self, arrays: Arrays) -> None:
        """Become what was saved. The index is new, and the arrays may be read-only."""


class Documents(Sequence[Sequence[str]]):
    """The terms of many facts. A text index may take these items one by one, or use their arrays.

    *numbers* has the place in the *vocabulary* of each term of each fact, and *lengths* how many each has.
    """

    def __init__(self, vocabulary: Sequence[str], numbers: Ids, lengths: Ids) -> None:
        self.vocabulary, self.numbers, self.lengths = vocabulary, numbers, lengths
        self._ends = lengths.cumsum()

    @classmethod
    def of(cls, items: Sequence[Sequence[str]]) -> "Documents":
        if isinstance(items, Documents):
            return items
        places: defaultdict[str, int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(places.__getitem__, chain.from_iterable(items)), np.int64)
        return cls(list(places), numbers, np.fromiter(map(len, items), np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        end = self._ends.item(at)
        return [self.vocabulary[each] for each in self.numbers[end - self.lengths.item(at) : end].tolist()]


class TextIndex(Index[Sequence[str], Mapping[str, float]], Protocol):
    """Ranks by words. An item is a fact's terms, repeats included; a query weighs terms.

    Ids arrive in ascending order across calls. A term holds no white space or NUL. Scores are
    positive, and an item that shares no term with the query is not found.
    """


class VectorIndex(Index[Vector, NDArray[np.float32]], Protocol):
    """Ranks by cosine to a unit query vector. Ids may be filled in below those already added."""

    def get(self, ids: Sequence[int]) -> Sequence[Vector]:
        """The vectors of *ids*, which are in it, exactly as they were added."""


class Embedder(Protocol):
    """Turns texts into vectors, safe to share between threads."""

    @property
    def model(self) -> str:
        """Names the model. A memory refuses vectors of another."""

    @property
    def dim(self) -> int | None:
        """The length of its vectors, or None until it has made one."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One finite vector for each of *texts*, in order, however many and however long they are."""


@runtime_checkable
class QueryEmbedder(Protocol):
    """An optional ability of an embedder whose model reads a query otherwise than a stored text."""

    def embed_queries(self, texts: Sequence[str]) -> ArrayLike:
        """As `Embedder.embed`, for queries. The vectors have the same length as that gives."""


class Tags(msgspec.Struct, frozen=True, kw_only=True):
    """The start and end of each of a turn's *words* and signs, and a row of *chances* for each.

    *labels* gives the column of each label, in their order, such as "kind:fact", "key:home" or "secret".
    """

    words: Sequence[tuple[int, int]]
    labels: Mapping[str, int]
    chances: NDArray[np.float32]


class Encoder(Protocol):
    """The language model that reads conversations, safe to share between threads.

    It loads at its first use. What it makes of a text never depends on other texts or earlier calls.
    """

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each of *texts*: the unit vector that all-MiniLM-L6-v2 gives its first 254 tokens."""

    def tag(self, text: str, earlier: str = "", reply: str = "", *, playing: bool = False) -> Tags:
        """The tags of a turn that follows its speaker's *earlier* turn and someone else's *reply*."""

    @property
    def thresholds(self) -> Mapping[str, float]:
        """The least chance at which to believe its tags, for each use, as its training measured."""

    def cache_clear(self) -> None:
        """Drop all that it has cached of the texts it read. It is called when something is erased."""
