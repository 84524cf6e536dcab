"""The passive side of a memory: small tables of records, in which the last write wins."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any, Generic, TypeVar

import msgspec

from heedful.facts.aliases import Aliases
from heedful.log import records
from heedful.log.events import Dropped, Event, Put, Table
from heedful.log.formats import FIRST_TABLES
from heedful.log.snapshot import pack, unpack
from heedful.ports import Arrays

Row = TypeVar("Row", bound=records.Record)


class Rows(Generic[Row]):
    """One table. Its dictionaries' order depends on what was swept, so no answer may rest on it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows: dict[int, Row] = {}
        self.positions: dict[int, int] = {}
        self.next_id = 0
        self._found_by: dict[Hashable, set[int]] = {}

    def find(self, key: Hashable) -> list[int]:
        return sorted(self._found_by.get(key, ()))

    def has(self, key: Hashable) -> bool:
        return key in self._found_by

    def in_order(self) -> list[tuple[int, Row]]:
        return [(id, self.rows[id]) for id in sorted(self.rows)]

    def put_event(self, id: int, row: Row, now: int) -> Event:
        return Event(Put(now, self.table, id), row)

    def drop_event(self, id: int, now: int) -> Event:
        return Event(Dropped(now, self.table, id))

    def put(self, id: int, row: Row, position: int) -> None:
        self.rows[id], self.positions[id] = row, position
        self.next_id = max(self.next_id, id + 1)
        for key in row.lookups():
            self._found_by.setdefault(key, set()).add(id)

    def pop(self, id: int) -> int:
        for key in set(self.rows.pop(id).lookups()):
            self._found_by[key].remove(id)
            if not self._found_by[key]:
                del self._found_by[key]
        return self.positions.pop(id)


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
    """There is a mark for every turn that was ever said, so they are kept in one plain set."""

    def __init__(self) -> None:
        super().__init__("seen")
        self._marks: set[Hashable] = set()

    def has(self, key: Hashable) -> bool:
        return key in self._marks

    def put(self, id: int, row: records.SeenRecord, position: int) -> None:
        super().put(id, row, position)
        self._marks.update(row.marks)

    def pop(self, id: int) -> int:
        self._marks.difference_update(self.rows[id].marks)
        return super().pop(id)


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
        self.by_name: dict[Table, Rows[Any]] = {rows.table: rows for rows in vars(self).values()}

    @property
    def next_activity(self) -> int:
        """An activity and its outcome have one id, and one that never waited has only the outcome."""
        return max(self.pending.next_id, self.outcomes.next_id, self.turns.next_id, self.seen.next_id)

    @property
    def next_ids(self) -> dict[Table, int]:
        """A later table is left out until it is used, so that what format 1 can hold stays in format 1."""
        return {
            table: rows.next_id
            for table, rows in self.by_name.items()
            if rows.next_id or table in FIRST_TABLES
        }

    def reserve(self, next_ids: Mapping[Table, int]) -> None:
        for table, next_id in next_ids.items():
            self.by_name[table].next_id = max(self.by_name[table].next_id, next_id)

    def positions(self) -> list[int]:
        return [position for rows in self.by_name.values() for position in rows.positions.values()]

    def remove(self, table: Table, id: int) -> list[int]:
        """Return the log position of the record, if there was one."""
        rows = self.by_name[table]
        return [rows.pop(id)] if id in rows.rows else []

    def retain(self, positions: Collection[int]) -> list[int]:
        """Remove every other record, and return their positions."""
        return [
            rows.pop(id)
            for rows in self.by_name.values()
            for id, position in list(rows.positions.items())
            if position not in positions
        ]

    def save(self) -> Arrays:
        return {
            table: pack((rows.next_id, [(id, rows.positions[id], row) for id, row in rows.in_order()]))
            for table, rows in self.by_name.items()
        }

    def load(self, arrays: Arrays) -> None:
        for table, rows in self.by_name.items():
            if table not in arrays:  # The snapshot is older than the table.
                continue
            rows.next_id, saved = unpack(arrays[table], tuple[int, list[tuple[int, int, msgspec.Raw]]])
            for id, position, row in saved:
                rows.put(id, msgspec.json.decode(row, type=records.RECORDS[table]), position)
