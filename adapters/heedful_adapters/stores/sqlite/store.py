"""The store's operations, as SQL."""

import os
import re
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from msgspec.structs import replace

from heedful.ports import Entry, Head, StoreOptions, as_expected
from heedful.scheduling import TIMERS, Timer, set_off_by
from heedful_adapters.stores.local import failures, paths
from heedful_adapters.stores.local.snapshots import SnapshotFiles
from heedful_adapters.stores.sqlite import checkpoints, layout, queries, receipt, timers
from heedful_adapters.stores.sqlite.database import Database
from heedful_adapters.stores.sqlite.pool import Link
from heedful_adapters.stores.sqlite.receipt import Receipt

_OWN_ENDINGS = re.compile(r"|-(wal|shm|journal|lock|turn)|\.new|\.[\w-]+\.snapshot(-\w+)?")
_NOTHING_LANDED = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_BUSY)


class SQLiteStore:
    """Every log in one SQLite file, with snapshots beside it. Its writers share one lock."""

    max_batch = 10_000_000

    def __init__(self, url: str, options: StoreOptions) -> None:
        self.location = paths.path_of(url, "sqlite")
        self._options = options
        self._database = Database(self.location, options)
        self._snapshots = SnapshotFiles(f"{self.location}.", self.head)
        # The last connection to close moves the WAL into the file, also in a program that forgets `close`.
        weakref.finalize(self, self._database.pool.close_idle)

    def head(self, name: str) -> Head | None:
        return self._database.read(lambda link: queries.end_of(link, name)[1])

    def heads(self) -> Mapping[str, Head]:
        return self._database.read(lambda link: layout.every_head(link.db))

    def due(self, timer: Timer, first: int, last: int) -> Sequence[str] | None:
        if self._options.read_only:
            return None
        if not self._database.read(lambda link: timers.exist(link.db)):
            with self._database.lock, self._database.writing() as link:
                link.db.executescript(f"BEGIN IMMEDIATE; {timers.SCHEMA} COMMIT;")
        return self._database.read(lambda link: timers.due(link.db, timer, first, last))

    def set_timers(self, name: str, head: Head, times: Mapping[Timer, int | None]) -> None:
        with self.write_lock(name), self._database.writing() as link:
            link.db.execute("BEGIN IMMEDIATE")
            if as_expected(queries.end_of(link, name)[1], head):
                timers.put(link.db, name, times)
                link.db.execute("COMMIT")
                self._checkpoint_if_long(link)

    def read(self, name: str, after: int, limit: int) -> Sequence[Entry]:
        return self._database.read(lambda link: queries.page(link.db, name, after, limit))

    def append(self, name: str, expected: Head | None, entries: Sequence[Entry]) -> Head | None:
        if len(entries) > self.max_batch:
            raise failures.too_many(self.max_batch)
        with self.write_lock(name), self._database.writing() as link:
            db, last = link.db, entries[-1]
            db.execute("BEGIN IMMEDIATE")
            log, head = queries.end_of(link, name)
            if not as_expected(head, expected):
                return None
            log = replace(log or layout.add_log(db, name, os.urandom(16).hex()), position=last.position)
            queries.insert(db, log.base, entries)
            log.save(db)
            timers.put(db, name, ({} if expected else dict.fromkeys(TIMERS)) | set_off_by(entries))
            proof = Receipt(name, last.position, receipt.schema_version(db))
            try:
                db.execute("COMMIT")
            except sqlite3.Error as error:
                if error.sqlite_errorcode in _NOTHING_LANDED:
                    raise
                raise failures.outcome_unknown(self.location, error) from error
            head = Head(log.log_id, log.position, log.erasures, last.stamp)
            queries.note_commit(link, log, head)
            if self._options.fsync == "each_op":
                proof.leave(self._database.lock)
            self._checkpoint_if_long(link)
            return head

    def erase(self, name: str, log_id: str, payloads: Sequence[int], entries: Sequence[int]) -> None:
        with self.write_lock(name), self._database.writing() as link:
            db = link.db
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
            self._wipe(link)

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
        with self.write_lock(name), self._database.writing() as link:
            db = link.db
            receipt.withdraw(self._database.lock)
            self._snapshots.remove(name)
            db.execute("BEGIN IMMEDIATE")
            if log := layout.find(db, name):
                timers.remove(db, name)
                layout.remove_log(db, log)
            db.execute("COMMIT")
            self._wipe(link)  # Even with no log, for an earlier drop may have got only this far.

    def close(self) -> None:
        self._database.close()

    def write_lock(self, name: str) -> AbstractContextManager[object]:
        if self._options.read_only:
            raise failures.read_only(self.location)
        return self._database.lock

    def owns(self, path: str) -> bool:
        folder, name = os.path.split(self.location)
        stem, beside = name.casefold(), paths.name_in(folder, path)
        return beside.startswith(stem) and bool(_OWN_ENDINGS.fullmatch(beside, len(stem)))

    def salvage(self) -> Iterator[tuple[str, Entry]]:
        from heedful_adapters.stores.sqlite.pages import PageFiles
        from heedful_adapters.stores.sqlite.salvage import salvage, survey

        lock = self._database.lock
        with self._explained(), lock if lock.exists else nullcontext():
            source, vouched = PageFiles(self.location), Receipt.read(lock)
        pages, logs = survey(source, vouched)
        if self._options.read_only:
            # Recovery consults the snapshots next. Asking SQLite for their heads might fail, and
            # after a crash it would rewrite the WAL's index.
            self._snapshots = SnapshotFiles(f"{self.location}.", {log.name: log.head for log in logs}.get)
        return salvage(pages, logs, self.location)

    def _checkpoint_if_long(self, link: Link) -> None:
        if paths.size_of(self._database.wal) > checkpoints.WAL_BYTES:
            self._database.checkpoint(link)

    def _wipe(self, link: Link) -> None:
        if not checkpoints.wipe(link, self._database.wal):
            raise failures.busy(self.location, self._options.timeout)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise failures.unavailable(self.location, error) from error
