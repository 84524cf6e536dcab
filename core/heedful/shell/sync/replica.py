"""One process's copy of a memory's state, kept level with its log."""

import time
from collections.abc import Iterator, Sequence

import msgspec

from heedful.errors import HeedfulError
from heedful.facts.knowledge import Indexing
from heedful.log import codec, snapshot
from heedful.log.events import Event
from heedful.ports import Entry, Head, MemoryStore
from heedful.state import State

_PAGE = 8192
_BURST, _PAUSE = 64, 0.0005


class Mark(msgspec.Struct):
    """Ties a state to the log that it was folded from. *log_bytes* counts erased bytes too."""

    log_id: str | None = None
    stamp: bytes = b""
    log_bytes: int = 0


class Replica:
    """Not thread-safe: a caller that shares it holds the state lock.

    A *gentle* replica folds in short bursts and sleeps between them. Otherwise it would keep the
    GIL, and other threads would wait 5 ms after each system call.
    """

    def __init__(
        self,
        store: MemoryStore,
        name: str,
        indexing: Indexing,
        *,
        from_snapshot: bool = True,
        gentle: bool = False,
    ) -> None:
        self.store, self.name, self.indexing = store, name, indexing
        self._from_snapshot, self._gentle = from_snapshot, gentle
        self.reset()

    def reset(self) -> None:
        self.state, self.mark = State(self.indexing), Mark()
        self.head: Head | None = None
        self.saved_at = 0  # The position of the newest snapshot known of.

    @property
    def position(self) -> int:
        return self.state.ledger.position

    def catch_up(self, head: Head | None) -> Head:
        """Fold the log up to *head*, or further if another thread has already passed it."""
        if head is not None and head == self.head:
            return head
        if head is None or head.log_id != self.mark.log_id or head.position < self.position:
            head = self.current_head() if self.mark.log_id or head is None else head
        self.head = None
        try:
            self.head = self._follow(head)
        except BaseException as error:
            if not (isinstance(error, HeedfulError) and error.code in ("unavailable", "busy")):
                self.reset()
            raise
        return self.head

    def apply_own(self, before: Head, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        """Apply what this process has just appended, without reading it back."""
        if (self.mark.log_id, self.position) != (before.log_id, before.position):
            return  # Another thread has read them already.
        try:
            self._apply(events, entries)
        except BaseException:
            self.reset()
            raise
        self.head = Head(before.log_id, self.position, before.erasures)

    def current_head(self) -> Head:
        head = self.store.head(self.name)
        if head is None:
            raise HeedfulError("not_found", f"there is no memory {self.name!r} in {self.store.location}")
        return head

    def pages(self, after: int, through: int, size: int = _PAGE) -> Iterator[Sequence[Entry]]:
        while after < through:
            page = self.store.read(self.name, after, min(size, through - after))
            if page and page[-1].position <= after:
                raise codec.corrupt(f"the log runs backwards after entry {after}")
            after = page[-1].position if page else through
            page = page if after <= through else [entry for entry in page if entry.position <= through]
            if page:
                yield page

    def capture(self) -> tuple[Head, list[bytes]]:
        """A snapshot that later changes to the state do not touch."""
        assert self.head is not None
        arrays = snapshot.nest(replica={"mark": snapshot.pack(self.mark)}, state=self.state.save())
        return self.head, snapshot.write(arrays)

    def _follow(self, head: Head) -> Head:
        while True:
            if head.log_id != self.mark.log_id or head.position < self.position:
                self.reset()
                self.mark.log_id = head.log_id
                if self._from_snapshot:
                    self._load_snapshot(head)
            for page in self.pages(self.position, head.position):
                step = _BURST if self._gentle else len(page)
                for start in range(0, len(page), step):
                    entries = page[start : start + step]
                    self._apply([codec.decode_entry(entry) for entry in entries], entries)
                    if self._gentle:
                        time.sleep(_PAUSE)
            fault = self.state.fault or (self.position != head.position and "the log's last entry is missing")
            if not fault:
                return head
            # Another process may have erased what is absent, and then it said so past this head.
            head, seen = self.current_head(), head
            if head == seen:
                raise codec.corrupt(fault)

    def _apply(self, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        self.state.apply(events)
        self.mark.stamp = codec.stamp(entries[-1])
        self.mark.log_bytes += sum(map(codec.size, entries))

    def _load_snapshot(self, head: Head) -> None:
        saved = restore(self.store.load_snapshot(self.name), self.indexing)
        if saved is None:
            return
        state, mark = saved
        position = state.ledger.position
        # A database put back from a backup may lie beside a snapshot of a future that it never had.
        if mark.log_id == head.log_id and 0 < position <= head.position:
            last = self.store.read(self.name, position - 1, 1)
            if last and codec.stamp(last[0]) == mark.stamp:
                self.state, self.mark = state, mark
                self.saved_at = 0 if state.knowledge.reindexed else position  # So that it is saved anew.


def restore(data: memoryview | None, indexing: Indexing) -> tuple[State, Mark] | None:
    """None if there is no snapshot that this process can use."""
    arrays = None if data is None else snapshot.read(data)
    if arrays is None:
        return None
    state = State(indexing)
    try:
        usable = state.load(snapshot.part(arrays, "state"))
        return (state, snapshot.unpack(arrays["replica.mark"], Mark)) if usable else None
    except (LookupError, ValueError, TypeError):
        return None
