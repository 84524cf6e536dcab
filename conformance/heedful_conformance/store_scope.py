"""What the tests of a store share: names and handles of their own, and entries to write."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import TypeVar

import attrs

from heedful.ports import Entry, Head, MemoryStore, StoreOptions

OpenStore = Callable[[StoreOptions], MemoryStore]
RawBytes = Callable[[], bytes]
BackUp = Callable[[str], Callable[[], object]]
Result = TypeVar("Result")


@attrs.define
class Scope:
    """Hands out a test's log names and handles, and leaves the backend as it found it."""

    _open_store: OpenStore
    raw_bytes: RawBytes | None = None
    prefix: str = attrs.field(factory=lambda: f"kit-{secrets.token_hex(6)}-", init=False)
    _names: set[str] = attrs.field(factory=set, init=False)
    _handles: list[MemoryStore] = attrs.field(factory=list, init=False)

    def open(self, *, read_only: bool = False, timeout: float = 30.0) -> MemoryStore:
        self._handles.append(self._open_store(StoreOptions(read_only=read_only, timeout=timeout)))
        return self._handles[-1]

    def name(self, ending: str = "log", *, start: str = "") -> str:
        name = start + self.prefix + ending
        self._names.add(name)
        return name

    def close(self) -> None:
        for handle in self._handles:
            handle.close()
        store = self._open_store(StoreOptions())
        try:
            for name in self._names:
                if store.head(name):
                    store.drop(name)
        finally:
            store.close()


def entries(first: int, count: int, label: str = "entry") -> list[Entry]:
    return [
        Entry(n, f"{label} {n}".encode(), f"payload of {label} {n}".encode(), b"\0\xff%d" % n)
        for n in range(first, first + count)
    ]


def extend(store: MemoryStore, name: str, batch: Sequence[Entry]) -> Head:
    """Append at the current head, which must succeed."""
    head = store.append(name, store.head(name), batch)
    assert head is not None, "an append at the current head was refused"
    return head


def read_all(store: MemoryStore, name: str, after: int = 0, limit: int = 500) -> list[Entry]:
    found: list[Entry] = []
    while page := store.read(name, after, limit):
        assert len(page) <= limit, "a page is longer than its limit"
        assert page[0].position > after, "a page does not start past `after`"
        found += page
        after = page[-1].position
    return found


def snapshot_of(store: MemoryStore, name: str) -> bytes | None:
    view = store.load_snapshot(name)
    return None if view is None else bytes(view)


def erased(log: Iterable[Entry], payloads: Sequence[int], removed: Sequence[int]) -> list[Entry]:
    """What `erase` leaves of *log*."""
    return [
        Entry(entry.position, entry.skeleton) if entry.position in payloads else entry
        for entry in log
        if entry.position not in removed
    ]


def race(*runners: Callable[[], Result]) -> list[Result]:
    """Start the runners at one moment, a thread each."""
    start = Barrier(len(runners))

    def run(runner: Callable[[], Result]) -> Result:
        start.wait()
        return runner()

    with ThreadPoolExecutor(len(runners)) as pool:
        return list(pool.map(run, runners))
