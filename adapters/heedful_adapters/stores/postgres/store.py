"""The store. Every write to a log is one transaction under that log's advisory lock."""

import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from sqlalchemy import Connection, TextClause, text

from heedful import HeedfulError
from heedful.ports import Entry, Head, StoreOptions

from . import schema
from .database import Database

_STATEMENT_BYTES = 4 << 20
_PAGE_BYTES = 32 << 20

_HEAD = text("SELECT log_id, position, erasures FROM heedful_logs WHERE memory = :memory")
_HEADS = text("SELECT memory, log_id, position, erasures FROM heedful_logs ORDER BY memory")
# The planner must not see the limit: on stale statistics it would sort the whole log for every page.
_READ = text(f"""
    SELECT position, skeleton, payload, vector FROM (
        SELECT *, sum(octet_length(skeleton) + octet_length(payload) + octet_length(vector))
                  OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM heedful_entries WHERE memory = :memory AND position > :after
        ORDER BY position LIMIT (SELECT CAST(:limit AS bigint))
    ) page WHERE coalesce(bytes_before, 0) < {_PAGE_BYTES} ORDER BY position
""")
_CREATE_LOG = text("""
    INSERT INTO heedful_logs (memory, log_id, position) VALUES (:memory, :log_id, :last)
    ON CONFLICT DO NOTHING RETURNING log_id, position, erasures
""")
_ADVANCE_LOG = text("""
    UPDATE heedful_logs SET position = :last
    WHERE memory = :memory AND log_id = :log_id AND position = :expected
    RETURNING log_id, position, erasures
""")
# One JSON value carries many rows: quick to build, and the same for every driver.
_INSERT = text("""
    INSERT INTO heedful_entries (memory, position, skeleton, payload, vector)
    SELECT :memory, CAST(entry ->> 0 AS bigint), entry ->> 1, entry ->> 2, decode(entry ->> 3, 'base64')
    FROM jsonb_array_elements(CAST(:entries AS jsonb)) AS entry
""")
_COUNT_ERASURE = text("""
    UPDATE heedful_logs SET erasures = erasures + 1 WHERE memory = :memory AND log_id = :log_id RETURNING 1
""")
_AT_POSITIONS = "WHERE memory = :memory AND position = ANY (CAST(:positions AS bigint[]))"
_ERASE_PAYLOADS = text(f"UPDATE heedful_entries SET payload = '', vector = '' {_AT_POSITIONS}")
_ERASE_ENTRIES = text(f"DELETE FROM heedful_entries {_AT_POSITIONS}")
_SAVE_PART = text("INSERT INTO heedful_snapshots VALUES (:memory, :snapshot_id, :part, :data)")
_LOAD_PARTS = text("SELECT data FROM heedful_snapshots WHERE memory = :memory ORDER BY part")
_DROP_OTHER_SNAPSHOTS = text("DELETE FROM heedful_snapshots WHERE memory = :memory AND snapshot_id <> :keep")
_DROP_SNAPSHOT = text("DELETE FROM heedful_snapshots WHERE memory = :memory")
_DROP_ENTRIES = text("DELETE FROM heedful_entries WHERE memory = :memory")
_DROP_LOG = text("DELETE FROM heedful_logs WHERE memory = :memory")


class _Turns(threading.local):
    """The transactions in which this thread holds a write lock, by log."""

    def __init__(self) -> None:
        self.held: dict[str, Connection] = {}


class PostgresStore:
    """A `MemoryStore` and a `LockingStore`."""

    max_batch = 1_000_000

    def __init__(self, database: Database, options: StoreOptions) -> None:
        self.location = database.location
        self._database = database
        self._read_only = options.read_only
        self._turns = _Turns()
        try:
            schema.prepare(database, options)
        except BaseException:
            database.close()
            raise

    def head(self, name: str) -> Head | None:
        rows = self._select(name, _HEAD)
        return Head(*rows[0]) if rows else None

    def heads(self) -> Mapping[str, Head]:
        return {name: Head(*head) for name, *head in self._database.query(_HEADS)}

    def read(self, name: str, after: int, limit: int) -> Sequence[Entry]:
        return [
            Entry(position, skeleton.encode(), payload.encode(), bytes(vector))
            for position, skeleton, payload, vector in self._select(name, _READ, after=after, limit=limit)
        ]

    def append(self, name: str, expected: Head | None, entries: Sequence[Entry]) -> Head | None:
        if len(entries) > self.max_batch:
            raise HeedfulError(
                "limit_exceeded", f"Postgres takes {self.max_batch:,} entries at once: write smaller batches"
            )
        start = expected or Head(secrets.token_hex(16), 0)
        move = {"log_id": start.log_id, "expected": start.position, "last": start.position + len(entries)}
        # The lock also makes a repeat wait for an earlier attempt whose commit is still under way.
        with self._writing(name) as connection:
            head = connection.execute(
                _ADVANCE_LOG if expected else _CREATE_LOG, {"memory": name, **move}
            ).first()
            if head is None:
                return None
            for batch in _json_batches(entries):
                connection.execute(_INSERT, {"memory": name, "entries": batch})
            self._database.commit(connection)
        return Head(*head)

    def erase(self, name: str, log_id: str, payloads: Sequence[int], entries: Sequence[int]) -> None:
        with self._writing(name) as connection:
            if not connection.execute(_COUNT_ERASURE, {"memory": name, "log_id": log_id}).first():
                return
            connection.execute(_DROP_SNAPSHOT, {"memory": name})
            for statement, positions in ((_ERASE_PAYLOADS, payloads), (_ERASE_ENTRIES, entries)):
                connection.execute(statement, {"memory": name, "positions": list(map(int, positions))})
            self._database.commit(connection)

    def save_snapshot(self, name: str, head: Head, chunks: Iterable[bytes | memoryview]) -> bool:
        self._check_writable()
        snapshot_id = secrets.token_hex(16)
        # The upload is unseen until it commits, so it need not keep writers waiting.
        with self._database.transaction(lock=None) as connection:
            for part, data in enumerate(_parts(chunks)):
                row = {"memory": name, "snapshot_id": snapshot_id, "part": part, "data": data}
                connection.execute(_SAVE_PART, row)
            self._database.lock(connection, name)
            now = connection.execute(_HEAD, {"memory": name}).first()
            if now is None or (now.log_id, now.erasures) != (head.log_id, head.erasures):
                return False
            connection.execute(_DROP_OTHER_SNAPSHOTS, {"memory": name, "keep": snapshot_id})
            self._database.commit(connection)
        return True

    def load_snapshot(self, name: str) -> memoryview | None:
        parts = self._select(name, _LOAD_PARTS)
        return memoryview(b"".join(data for (data,) in parts)) if parts else None

    def drop(self, name: str) -> None:
        with self._writing(name) as connection:
            for statement in (_DROP_LOG, _DROP_SNAPSHOT, _DROP_ENTRIES):
                connection.execute(statement, {"memory": name})
            self._database.commit(connection)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def write_lock(self, name: str) -> Iterator[None]:
        self._check_writable()
        with self._database.transaction(lock=name) as connection:
            self._turns.held[name] = connection
            try:
                yield
            finally:
                self._turns.held.pop(name, None)

    @contextmanager
    def _writing(self, name: str) -> Iterator[Connection]:
        """A transaction under the log's lock: the one this thread holds, which then ends, or a new one."""
        self._check_writable()
        if held := self._turns.held.pop(name, None):
            with self._database.finishing(held):
                yield held
        else:
            with self._database.transaction(lock=name) as connection:
                yield connection

    def _select(self, name: str, statement: TextClause, **parameters: object) -> Sequence[Sequence[Any]]:
        if held := self._turns.held.get(name):
            with self._database.translating_errors():
                return held.execute(statement, {"memory": name, **parameters}).all()
        return self._database.query(statement, memory=name, **parameters)

    def _check_writable(self) -> None:
        if self._read_only:
            raise HeedfulError("read_only", f"{self.location} is open read-only: open it again to write")


def _json_batches(entries: Sequence[Entry]) -> Iterator[str]:
    rows, size = [], 0
    for entry in entries:
        rows.append((entry.position, entry.skeleton.decode(), entry.payload.decode(), entry.vector))
        size += len(entry.skeleton) + len(entry.payload) + len(entry.vector)
        if size >= _STATEMENT_BYTES:
            yield msgspec.json.encode(rows).decode()
            rows, size = [], 0
    if rows:
        yield msgspec.json.encode(rows).decode()


def _parts(chunks: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    """The joined *chunks*, cut to fit a statement. There is always a part, if only an empty one."""
    pending = bytearray()
    for chunk in chunks:
        pending.extend(chunk)
        while len(pending) > _STATEMENT_BYTES:
            yield bytes(pending[:_STATEMENT_BYTES])
            del pending[:_STATEMENT_BYTES]
    yield bytes(pending)
