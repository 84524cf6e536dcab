"""The store's operations, as SQL."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import starmap

from msgspec.structs import replace

from heedful.ports import Entry, Head, StoreOptions
from heedful_adapters.stores.local import failures, paths
from heedful_adapters.stores.local.snapshots import SnapshotFiles
from heedful_adapters.stores.sqlite import layout
from heedful_adapters.stores.sqlite.database import FAILURES, WAL_BYTES, Database

# Damage can change a value's type. As bytes it reaches the core, whose checksum refuses it.
_READ = """
SELECT key - :base, CAST(ifnull(skeleton, '') AS BLOB), CAST(ifnull(payload, '') AS BLOB),
    CAST(ifnull(vector, '') AS BLOB)
FROM entries WHERE key > :base + :after AND key <= :base + :last ORDER BY key LIMIT :limit
"""
_ROWS_AN_INSERT = 200
_NOTHING_LANDED = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_BUSY)


class SQLiteStore:
    """Every log in one SQLite file, with snapshots beside it. Its writers share one lock."""

    max_batch = 10_000_000

    def __init__(self, url: str, options: StoreOptions) -> None:
        self.location = paths.path_of(url, "sqlite")
        self._options = options
        self._database = Database(self.location, options)
        self._snapshots = SnapshotFiles(f"{self.location}.", self.head)

    def head(self, name: str) -> Head | None:
        try:  # Spelled out, for `_connection` would add a fifth to the cost of this, the commonest call.
            db = self._database.borrow()
            try:
                return self._database.head(db, name)
            finally:
                self._database.give_back(db)
        except FAILURES as error:
            raise self._database.explain(error) from error

    def heads(self) -> Mapping[str, Head]:
        with self._connection() as db:
            return {log.name: log.head for log in layout.every_log(db)}

    def read(self, name: str, after: int, limit: int) -> Sequence[Entry]:
        with self._connection() as db:
            db.execute("BEGIN")
            log = layout.find(db, name)
            if log is None or after >= log.position:
                return []
            bounds = {"base": log.base, "after": after, "last": log.position, "limit": limit}
            page = list(starmap(Entry, db.execute(_READ, bounds)))
            reached = page[-1].position if page else after
            if limit and (reached <= after or (len(page) < limit and reached != log.position)):
                raise layout.Damage(f"entries of {name} are missing")
            return page

    def append(self, name: str, expected: Head | None, entries: Sequence[Entry]) -> Head | None:
        if len(entries) > self.max_batch:
            raise failures.too_many(self.max_batch)
        with self.write_lock(name), self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            log = layout.find(db, name)
            if (log and (log.log_id, log.position)) != (expected and (expected.log_id, expected.position)):
                return None
            log = replace(
                log or layout.add_log(db, name, os.urandom(16).hex()), position=entries[-1].position
            )
            _insert(db, log.base, entries)
            log.save(db)
            try:
                db.execute("COMMIT")
            except sqlite3.Error as error:
                if error.sqlite_errorcode in _NOTHING_LANDED:
                    raise
                raise failures.outcome_unknown(self.location, error) from error
            self._database.appended(db, log)
            if self._options.fsync == "each_op":
                self._database.leave_receipt(log)
            if len(entries) > 1:
                self._shrink_wal(db)
            return log.head

    def erase(self, name: str, log_id: str, payloads: Sequence[int], entries: Sequence[int]) -> None:
        with self.write_lock(name), self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            log = layout.find(db, name)
            if log is None or log.log_id != log_id:
                return
            self._snapshots.remove(name)
            replace(log, erasures=log.erasures + 1).save(db)
            db.executemany(
                "UPDATE entries SET payload = x'', vector = x'' WHERE key = ?",
                ((log.base + position,) for position in payloads),
            )
            db.executemany(
                "DELETE FROM entries WHERE key = ?", ((log.base + position,) for position in entries)
            )
            db.execute("COMMIT")
            self._wipe(db)

    def save_snapshot(self, name: str, head: Head, chunks: Iterable[bytes | memoryview]) -> bool:
        lock = self.write_lock(name)
        with self._explained():
            if self._options.fsync == "on_snapshot":
                paths.sync_file(self._database.wal)
            return self._snapshots.save(name, head, chunks, lock)

    def load_snapshot(self, name: str) -> memoryview | None:
        with self._explained():
            return self._snapshots.load(name)

    def drop(self, name: str) -> None:
        with self.write_lock(name), self._connection() as db:
            self._database.leave_receipt(None)
            self._snapshots.remove(name)
            db.execute("BEGIN IMMEDIATE")
            if log := layout.find(db, name):
                layout.remove_log(db, log)
            db.execute("COMMIT")
            self._wipe(db)  # Even with no log, for an earlier drop may have got only this far.

    def close(self) -> None:
        self._database.close()

    def write_lock(self, name: str) -> AbstractContextManager[object]:
        if self._options.read_only:
            raise failures.read_only(self.location)
        return self._database.lock

    def salvage(self) -> Iterator[tuple[str, Entry]]:
        from heedful_adapters.stores.sqlite.pages import PageFiles
        from heedful_adapters.stores.sqlite.salvage import salvage, survey

        lock = self._database.lock
        with self._explained(), lock if lock.exists else nullcontext():
            source, receipt = PageFiles(self.location), self._database.receipt()
        pages, logs = survey(source, receipt)
        if self._options.read_only:
            # Recovery consults the snapshots next. Asking SQLite for their heads might fail, and
            # after a crash it would rewrite the WAL's index.
            self._snapshots = SnapshotFiles(f"{self.location}.", {log.name: log.head for log in logs}.get)
        return salvage(pages, logs, self.location)

    def _wipe(self, db: sqlite3.Connection) -> None:
        """Leave no deleted byte in the file or the WAL."""
        db.execute("VACUUM")  # `secure_delete` misses the copies that rows leave as they move between pages.
        blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if blocked:
            raise failures.busy(self.location, self._options.timeout)
        paths.sync_file(self._database.wal)

    def _shrink_wal(self, db: sqlite3.Connection) -> None:
        """Give back the space of a large commit, unless that means waiting for a reader."""
        with suppress(*FAILURES):  # The commit stands either way.
            if paths.size_of(self._database.wal) > 2 * WAL_BYTES:
                (patience,) = db.execute("PRAGMA busy_timeout").fetchone()
                db.execute("PRAGMA busy_timeout = 0")
                try:
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                finally:
                    db.execute(f"PRAGMA busy_timeout = {patience}")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """A connection whose transaction, unless committed, is rolled back."""
        try:
            db = self._database.borrow()
            try:
                yield db
            finally:
                db.rollback()
                self._database.give_back(db)
        except FAILURES as error:
            raise self._database.explain(error) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise failures.unavailable(self.location, error) from error


def _insert(db: sqlite3.Connection, base: int, entries: Sequence[Entry]) -> None:
    """Insert many rows to a statement, which costs half of `executemany`."""
    blob = bytearray  # `sqlite3` binds these at once, but first looks for an adapter for `bytes`.
    for start in range(0, len(entries), _ROWS_AN_INSERT):
        rows = entries[start : start + _ROWS_AN_INSERT]
        values: list[object] = []
        for entry in rows:
            values += base + entry.position, blob(entry.skeleton), blob(entry.payload), blob(entry.vector)
        db.execute("INSERT OR ROLLBACK INTO entries VALUES " + ",".join(["(?,?,?,?)"] * len(rows)), values)
