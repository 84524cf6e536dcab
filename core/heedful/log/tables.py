"""All that a memory holds beside facts and edges: tables of records, in which the last write wins."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from heedful.log import records
from heedful.log.events import Dropped, Event, Put, Table
from heedful.log.snapshot import nest, pack, part, unpack
from heedful.ports import Arrays
from heedful.text.aliases import Aliases

Row = TypeVar("Row", bound=records.Record)


class Rows(Generic[Row]):
    """One table. Its dictionaries' order depends on what was swept, so no answer may rest on it.

    A snapshot's rows are decoded when they are first needed, so a long queue does not slow down opening.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.next_id = 0
        self._rows: dict[int, Row] = {}
        self._positions: dict[int, int] = {}
        self._found_by: dict[Hashable, set[int]] = {}
        self._saved: NDArray[np.uint8] | None = None

    @property
    def rows(self) -> dict[int, Row]:
        self.decode()
        return self._rows

    @property
    def positions(self) -> dict[int, int]:
        self.decode()
        return self._positions

    def find(self, key: Hashable) -> list[int]:
        return sorted(self._ids(key))

    def count(self, key: Hashable) -> int:
        return len(self._ids(key))

    def has(self, key: Hashable) -> bool:
        return bool(self._ids(key))

    def holds(self, id: int) -> bool:
        return id < self.next_id and (id in self._rows or id in self.rows)

    def in_order(self) -> list[tuple[int, Row]]:
        return [(id, self.rows[id]) for id in sorted(self.rows)]

    def put_event(self, id: int, row: Row, now: int) -> Event:
        return Event(Put(now, self.table, id), row)

    def drop_event(self, id: int, now: int) -> Event:
        return Event(Dropped(now, self.table, id))

    def put(self, id: int, row: Row, position: int) -> None:
        self._rows[id], self._positions[id] = row.upgraded(), position
        self.next_id = max(self.next_id, id + 1)
        for key in row.lookups():
            self._found_by.setdefault(key, set()).add(id)

    def pop(self, id: int) -> int:
        for key in set(self._rows.pop(id).lookups()):
            self._found_by[key].remove(id)
            if not self._found_by[key]:
                del self._found_by[key]
        return self._positions.pop(id)

    def save(self) -> Arrays:
        """Rows that no one has looked at or added to are saved as they were loaded."""
        saved = self._saved
        if saved is None or self._rows:
            saved = pack([(id, self._positions[id], row) for id, row in self.in_order()])
        return {"next_id": pack(self.next_id), "rows": saved}

    def load(self, arrays: Arrays) -> None:
        self.next_id, self._saved = unpack(arrays["next_id"], int), arrays["rows"]

    def decode(self) -> None:
        if self._saved is not None:
            kind: Any = records.RECORDS[self.table]
            saved = unpack(self._saved, list[tuple[int, int, kind]])
            self._saved = None
            for id, position, row in saved:
                self.put(id, row, position)

    def _ids(self, key: Hashable) -> Collection[int]:
        if key is not None:
            self.decode()
        return self._found_by.get(key, ())


class AliasRows(Rows[records.AliasRecord]):
    """The table of aliases, which keeps *names* in step with its rows."""

    def __init__(self) -> None:
        super().__init__("alias")
        self.names = Aliases()

    def put(self, id: int, row: records.AliasRecord, position: int) -> None:
        super().put(id, row, position)
        self.names.add(row.name, row.canonical)

    def pop(self, id: int) -> int:
        self.names.remove(self.rows[id].name, self.rows[id].canonical)
        return super().pop(id)


class SeenRows(Rows[records.SeenRecord]):
    """There is a mark for every turn that was ever said, in one plain set. None is ever taken out."""

    def __init__(self) -> None:
        super().__init__("seen")
        self._marks: set[Hashable] = set()
        self._latest: dict[str, tuple[int, records.Latest]] = {}

    @property
    def marks(self) -> set[Hashable]:
        if self._saved is not None:
            self.decode()
        return self._marks

    def has(self, key: Hashable) -> bool:
        return key in self.marks

    def latest(self, key: str) -> records.Latest | None:
        self.decode()
        return self._latest[key][1] if key in self._latest else None

    def put(self, id: int, row: records.SeenRecord, position: int) -> None:
        super().put(id, row, position)
        self._marks.update(row.marks)
        for key, latest in row.latest.items():
            if key not in self._latest or self._latest[key][0] <= id:
                self._latest[key] = id, latest


class Tables:
    def __init__(self) -> None:
        self.pending: Rows[records.PendingRecord] = Rows("pending")
        self.heard: Rows[records.HeardRecord] = Rows("heard")
        self.outcomes: Rows[records.OutcomeRecord] = Rows("outcome")
        self.suggestions: Rows[records.SuggestionRecord] = Rows("suggestion")
        self.proposals: Rows[records.ProposalRecord] = Rows("proposal")
        self.dismissals: Rows[records.DismissalRecord] = Rows("dismissal")
        self.jobs: Rows[records.JobRecord] = Rows("job")
        self.policy: Rows[records.PolicyRecord] = Rows("policy")
        self.about: Rows[records.AboutRecord] = Rows("about")
        self.aliases = AliasRows()
        self.opt_outs: Rows[records.OptOutRecord] = Rows("opt_out")
        self.turns: Rows[records.TurnRecord] = Rows("turn")
        self.seen = SeenRows()
        self.sources: Rows[records.SourceRecord] = Rows("source")
        self.marks: Rows[records.MarkRecord] = Rows("mark")
        self.speakers: Rows[records.SpeakerRecord] = Rows("speaker")
        self.outdatings: Rows[records.OutdatingRecord] = Rows("outdating")
        self.by_name: dict[Table, Rows[Any]] = {rows.table: rows for rows in vars(self).values()}

    @property
    def next_activity(self) -> int:
        """An activity and its outcome have one id, and one that never waited has only the outcome."""
        return max(self.pending.next_id, self.outcomes.next_id, self.turns.next_id, self.seen.next_id)

    @property
    def next_ids(self) -> dict[Table, int]:
        return {table: rows.next_id for table, rows in self.by_name.items() if rows.next_id}

    def reserve(self, next_ids: Mapping[Table, int]) -> None:
        for table, next_id in next_ids.items():
            self.by_name[table].next_id = max(self.by_name[table].next_id, next_id)

    def positions(self) -> list[int]:
        return [position for rows in self.by_name.values() for position in rows.positions.values()]

    def remove(self, table: Table, id: int) -> list[int]:
        """Return the log position of the record, if there was one."""
        rows = self.by_name[table]
        return [rows.pop(id)] if rows.holds(id) else []

    def retain(self, positions: Collection[int]) -> list[int]:
        """Remove every other record, and return their positions."""
        return [
            rows.pop(id)
            for rows in self.by_name.values()
            for id, position in list(rows.positions.items())
            if position not in positions
        ]

    def save(self) -> Arrays:
        return nest(**{table: rows.save() for table, rows in self.by_name.items()})

    def load(self, arrays: Arrays) -> None:
        for table, rows in self.by_name.items():
            rows.load(part(arrays, table))
        self.aliases.decode()  # The facts look names up in it, and not through its rows.
