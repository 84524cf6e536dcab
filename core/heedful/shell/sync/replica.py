"""One process's copy of a memory's state, kept level with its log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from msgspec.structs import replace

from heedful.errors import HeedfulError
from heedful.facts.knowledge import Indexing
from heedful.log import codec
from heedful.log.events import Event
from heedful.ports import Entry, Head, MemoryStore
from heedful.shell.sync import history, ram, snapshots
from heedful.shell.sync.history import Mark
from heedful.state import State

_PAGE = 8192
_NEAR = 512  # So many entries fold in about 10 ms.
_BURST, _PAUSE = 64, 0.0005
_MOST_RELOADS = 16


class Replica:
    """Not thread-safe: a caller that shares it holds the state lock.

    A *gentle* replica folds in short bursts and sleeps between them. Otherwise it would keep the
    GIL, and other threads would wait 5 ms after each system call. A log of fewer than *short* entries
    is folded without asking for a snapshot.
    """

    def __init__(
        self,
        store: MemoryStore,
        name: str,
        indexing: Indexing,
        *,
        from_snapshot: bool = True,
        gentle: bool = False,
        short: int = 0,
    ) -> None:
        self.store, self.name, self.indexing = store, name, indexing
        self._from_snapshot, self._gentle, self._short = from_snapshot, gentle, short
        self.reset()

    def reset(self) -> None:
        self.state, self.mark = State(self.indexing), Mark()
        self.head: Head | None = None  # None unless the state is whole up to a head of the log.
        self.saved_at = 0  # The position of the newest snapshot known of.
        self._erasures = self._compacted = 0  # The last count seen; the forgotten rows that take no RAM.

    @property
    def position(self) -> int:
        return self.state.ledger.position

    def is_at(self, head: Head | None) -> bool:
        """Whether *head* alone proves that the log ends with the very history that was folded."""
        return head is not None and head.position == self.mark.anchor and history.same(head, self.head)

    def catch_up(self, head: Head | None) -> Head:
        """Fold the log up to *head* at least, and return the head reached.

        If the log turns out to hold another history, the state is loaded afresh.
        """
        if head is not None and self.is_at(head):
            return head
        if head is None or (self.mark.log_id and not self._leads_to(head)):
            head = self.current_head()  # Another thread may have passed it.
        with self._changing():
            return self._arrive(self._follow(head))

    def catch_up_if_near(self, head: Head | None) -> Head | None:
        """Catch up only if that is quick. None means that the caller must use `catch_up`."""
        if self.is_at(head):
            return head
        if head is None or not self._leads_to(head) or head.position - self.position > _NEAR:
            return None
        with self._changing():
            return self._arrive(head) if self._fold(head.position) and not self._fault(head) else None

    def apply_own(self, before: Head, after: Head, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        """Apply what this process has just appended at *before*, without reading it back."""
        if history.same(self.head, before):  # Otherwise another thread has read it already.
            with self._changing():
                self._apply(events, entries)
                self._arrive(after if after.position == self.position else replace(before, stamp=b""))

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
        assert self.head is not None
        return self.head, snapshots.capture(self.state, self.mark)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """A store that fails leaves the state sound as far as it got. Any other failure may not."""
        self.head = None
        try:
            yield
        except BaseException as error:
            if not (isinstance(error, HeedfulError) and error.code in ("unavailable", "busy")):
                self.reset()
            raise

    def _leads_to(self, head: Head) -> bool:
        return head.log_id == self.mark.log_id and head.position >= self.position

    def _follow(self, head: Head) -> Head:
        reloads = 0
        while reloads < _MOST_RELOADS:
            if not self._leads_to(head):
                if self.mark.log_id:  # Otherwise it is still empty.
                    self.reset()
                self.mark.log_id = head.log_id
            if self._skip_to_snapshot(head) and self.position >= head.position:
                if self.position == head.position:
                    return head
                head, reloads = self.current_head(), reloads + 1
            elif not self._fold(head.position):
                self.reset()
                head, reloads = self.current_head(), reloads + 1
            elif fault := self._fault(head):
                # Another process may have erased what is absent, and then it said so past this head.
                head, seen = self.current_head(), head
                if head == seen and self.mark.is_in(self.store, self.name):
                    raise codec.corrupt(fault)
            else:
                return head
        raise HeedfulError("busy", f"the log of {self.name!r} kept changing while it was read; try again")

    def _fault(self, head: Head) -> str | None:
        return self.state.fault or (
            None if self.position == head.position else "the log's last entry is missing"
        )

    def _skip_to_snapshot(self, head: Head) -> bool:
        """Loading a snapshot costs about a thirtieth of folding the entries that it holds."""
        far = not self.position or head.position - self.position > max(_NEAR, self.position // 32)
        if not (far and self._from_snapshot) or head.position < self._short:
            return False
        saved = snapshots.stored(self.store, self.name, head.log_id, self.indexing)
        if saved is None or saved.state.ledger.position <= self.position:
            return False
        self.state, self.mark, self._compacted = saved.state, saved.mark, _forgotten(saved.state)
        self.saved_at = 0 if self.state.knowledge.reindexed else self.position  # So that it is saved anew.
        return True

    def _fold(self, through: int) -> bool:
        """Fold the entries up to *through*. Return False if they continue another history."""
        if self.position == through:
            return self.mark.is_in(self.store, self.name)
        # The anchor is checked with or after each page, so that a rewind between two pages is noticed.
        overlap = 0 < self.mark.anchor == self.position
        for page in self.pages(self.position - overlap, through):
            if not (self.mark.is_anchor(page[0]) if overlap else self.mark.is_in(self.store, self.name)):
                return False
            step = _BURST if self._gentle else len(page)
            for start in range(overlap, len(page), step):
                entries = page[start : start + step]
                self._apply([codec.decode_entry(entry) for entry in entries], entries)
                if self._gentle:
                    time.sleep(_PAUSE)
            overlap = False
        return self.position == through or self.mark.is_in(self.store, self.name)

    def _apply(self, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        self.state.apply(events)
        self.mark.advance(events, entries)

    def _arrive(self, head: Head) -> Head:
        if head.erasures != self._erasures:
            self._erasures = head.erasures
            self._compact()
        # The store's own stamp is kept, because one that encrypts entries stamps other bytes than we see.
        self.head = Head(head.log_id, self.position, head.erasures, head.stamp or self.mark.stamp)
        return self.head

    def _compact(self) -> None:
        """Give back the RAM of forgotten rows once they are many. A copy leaves them out."""
        forgotten = _forgotten(self.state)
        live = len(self.state.knowledge.facts) + len(self.state.knowledge.edges) - forgotten
        if forgotten - self._compacted > max(_NEAR, live // 8):
            self.state = snapshots.copy(snapshots.capture(self.state, self.mark), self.indexing)
            self._compacted = forgotten
            ram.give_back()


def _forgotten(state: State) -> int:
    knowledge = state.knowledge
    return sum(int(np.count_nonzero(~rows.kept.values)) for rows in (knowledge.facts, knowledge.edges))
