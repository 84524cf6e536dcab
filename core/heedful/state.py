"""The state of a memory, and the fold: applying a log's events to it, in order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, assert_never, cast

import msgspec

from heedful.facts.knowledge import Indexing, Knowledge
from heedful.facts.times import EARLIEST, FOREVER, HOUR
from heedful.log import events as log
from heedful.log.codec import corrupt
from heedful.log.events import Event
from heedful.log.records import TurnRecord
from heedful.log.snapshot import nest, pack, part, unpack
from heedful.log.tables import Tables
from heedful.ports import Arrays
from heedful.text import caches

_BATCHED = (log.Stated, log.Linked, log.Embedded, log.Encoded)
_FORGOTTEN_FOR = HOUR  # Unless `maintain` erases it sooner.
_LARGEST_BATCH = 2**17  # It bounds the memory that indexing a large batch borrows.


class Erasure(msgspec.Struct):
    """Log positions: those that lose their payload, and those that go whole."""

    payloads: list[int] = []
    entries: list[int] = []


class Ledger(msgspec.Struct):
    """What the state knows of the log itself."""

    position: int = 0
    clock: int = EARLIEST  # The latest time recorded.
    permanent: int = 0
    due: Erasure = msgspec.field(default_factory=Erasure)  # For the next sweep to order.
    ordered: dict[int, Erasure] = {}  # By the position of the sweep, until it is known to be done.
    markers: list[int] = []  # The last sweep's own entries, which explain the gaps before them.
    receipts: dict[str, tuple[str, Any]] = {}
    loading: int = 0  # The position at which an unfinished load began.
    loaded: str | None = None
    forgot_at: int = EARLIEST  # When anything was last forgotten.
    erase_by: int = FOREVER  # The first deadline of what is forgotten, held as context or kept for a time.


class State:
    def __init__(self, indexing: Indexing) -> None:
        self.indexing = indexing
        self.tables = Tables()
        self.knowledge = Knowledge(indexing, self.tables.aliases.names)
        self.ledger = Ledger()
        # What is absent, until a later event shows that it was erased and not lost.
        self._missing: str | None = None
        self._without_payload: set[int] = set()
        self._forgotten_early: set[int] = set()  # Positions of records that `honour_forgetting` removed.

    @property
    def fault(self) -> str | None:
        """What is lost, if the log ends here."""
        if self._without_payload and not self.ledger.loading:  # A dump says last what was forgotten.
            return f"log entry {min(self._without_payload)} has lost its payload"
        return self._missing

    def apply(self, events: Iterable[Event]) -> None:
        """After a failure the state is of no more use."""
        for run in _runs(events):
            try:
                self._advance(run)
                self._apply(run)
            except (LookupError, ValueError) as error:
                raise corrupt(
                    f"log entry {run[0].position} does not follow from those before: {error}"
                ) from error

    def honour_forgetting(self, events: Iterable[Event]) -> None:
        """Of later events, apply only what they forget of this state."""
        for forgot in (event.skeleton for event in events if isinstance(event.skeleton, log.Forgot)):
            facts, edges = self.knowledge.facts, self.knowledge.edges
            self.knowledge.forget(
                [id for id in forgot.facts if id in facts], [id for id in forgot.edges if id in edges]
            )
            for table, id in forgot.records:
                self._forgotten_early.update(self.tables.remove(table, id))

    def save(self) -> Arrays:
        return nest(
            log={"ledger": pack(self.ledger)}, knowledge=self.knowledge.save(), tables=self.tables.save()
        )

    def load(self, arrays: Arrays) -> bool:
        self.ledger = unpack(arrays["log.ledger"], Ledger)
        self.tables.load(part(arrays, "tables"))
        return self.knowledge.load(part(arrays, "knowledge"))

    def _advance(self, run: Sequence[Event]) -> None:
        ledger = self.ledger
        for event in run:
            if event.position <= ledger.position:
                raise ValueError("it is out of order")
            if event.position != ledger.position + 1 and self._missing is None:
                self._missing = f"log entry {ledger.position + 1} is missing"
            ledger.position = event.position
        last = run[-1].skeleton
        if isinstance(last, log.Timed):
            ledger.clock = max(ledger.clock, last.at)
        if log.is_permanent(last):
            ledger.permanent += len(run)

    def _apply(self, run: Sequence[Event]) -> None:
        ledger, event = self.ledger, run[0]
        skeleton = event.skeleton
        if isinstance(skeleton, _BATCHED):
            self._without_payload.update(each.position for each in run if each.payload is None)
        match skeleton:
            case log.Stated():
                stated = cast("Sequence[log.FactEvent]", run)
                self.knowledge.add_facts(stated)
                self._erase_by(each.skeleton.valid_to for each in stated if each.skeleton.turn)
            case log.Linked():
                self.knowledge.edges.add(cast("Sequence[log.EdgeEvent]", run))
            case log.Embedded():
                self.knowledge.add_vectors(
                    cast("Sequence[log.EventOf[log.Embedded, log.VectorPayload]]", run)
                )
            case log.Encoded():
                self.knowledge.encodings.add(cast("Sequence[log.VectorEvent]", run))
            case log.Put(table=table, id=id):
                if event.payload is None:
                    raise ValueError("it has lost its payload")
                ledger.due.entries += self.tables.remove(table, id)
                self.tables.by_name[table].put(id, event.payload, event.position)
                if isinstance(event.payload, TurnRecord):
                    self._erase_by([event.payload.until])
            case log.Dropped(table=table, id=id):
                ledger.due.entries += [*self.tables.remove(table, id), event.position]
                if table in ("turn", "pending"):  # What waited to be read may have been off the record.
                    self._erase_by([skeleton.at + _FORGOTTEN_FOR])
            case log.Ended():
                self.knowledge.facts.close(skeleton)
            case log.Unlinked():
                self.knowledge.edges.close(skeleton)
            case log.Requested():
                ledger.receipts[skeleton.request] = skeleton.arguments, skeleton.result
            case log.Forgot():
                ledger.forgot_at = skeleton.at
                self._erase_by([skeleton.at + _FORGOTTEN_FOR])
                self._schedule_erasure(self.knowledge.forget(skeleton.facts, skeleton.edges))
                for table, id in skeleton.records:
                    ledger.due.entries += self.tables.remove(table, id)
            case log.Modelled():
                self._schedule_erasure(self.knowledge.model(skeleton))
            case log.Swept():
                self._sweep(skeleton, event.position)
            case log.Erased():
                ledger.ordered = {at: order for at, order in ledger.ordered.items() if at > skeleton.through}
                ledger.markers.append(event.position)
                caches.clear_all()  # Another process may have done the erasing.
            case log.Loading():
                ledger.loading = ledger.loading or event.position
                self.knowledge = Knowledge(self.indexing, self.tables.aliases.names)
            case log.Loaded():
                ledger.loading, ledger.loaded = 0, skeleton.digest
                self.tables.reserve(skeleton.next_ids)
            case log.Created():
                pass
            case _:
                assert_never(skeleton)

    def _erase_by(self, times: Iterable[int | None]) -> None:
        self.ledger.erase_by = min([self.ledger.erase_by, *(time for time in times if time is not None)])

    def _schedule_erasure(self, positions: list[int]) -> None:
        self._without_payload.difference_update(positions)
        self.ledger.due.payloads += positions

    def _sweep(self, swept: log.Swept, position: int) -> None:
        ledger = self.ledger
        ledger.due.entries += self.tables.retain(set(swept.keep)) + ledger.markers
        ledger.ordered[position], ledger.due, ledger.markers = ledger.due, Erasure(), [position]
        self.tables.reserve(swept.next_ids)
        ledger.erase_by = FOREVER
        self._erase_by(
            [self.knowledge.facts.next_expiry(), *(turn.until for turn in self.tables.turns.rows.values())]
        )
        kept = set(swept.keep) - self._forgotten_early
        whole = swept.permanent == ledger.permanent and len(kept) == len(self.tables.positions())
        self._missing = None if whole else f"an entry before log entry {position} is missing"


def _runs(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Facts, edges and vectors in batches of one kind, and every other event alone."""
    for kind, group in groupby(events, key=lambda event: type(event.skeleton)):
        while run := list(islice(group, _LARGEST_BATCH if kind in _BATCHED else 1)):
            yield run
