"""The SQLite file: creating it, making sure that it is ours and whole, and connecting to it."""

import os
import sqlite3
from binascii import crc32
from contextlib import closing, suppress
from pathlib import Path

from heedful import HeedfulError, files
from heedful.ports import Head, StoreOptions
from heedful_adapters.stores.local import failures, paths
from heedful_adapters.stores.local.lock import FairLock
from heedful_adapters.stores.sqlite import layout

WAL_BYTES = 1 << 20
FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)  # The last: SQLite quoted a damaged schema.
_RECEIPT_BYTES = 128


class Database:
    """Lends each call a connection of its own, so that no reader waits for a writer."""

    def __init__(self, path: str, options: StoreOptions) -> None:
        self.path = path
        self.wal = f"{path}-wal"
        self.lock = FairLock(f"{path}-", path, options.timeout)
        self._options = options
        self._idle: list[sqlite3.Connection] = []
        self._heads: dict[sqlite3.Connection, tuple[object, int, dict[str, Head]]] = {}
        self._closed = False
        try:
            if os.path.isdir(path):
                raise HeedfulError(
                    "invalid_argument", f"{path} is a folder: name a file, or use journal:// for a journal"
                )
            if not paths.size_of(path):
                if options.read_only or not options.create:
                    raise failures.not_found(path)
                self._create()
            if not options.read_only:  # A reader connects late, so that it can salvage what SQLite refuses.
                self.give_back(self.borrow())
        except FAILURES as error:
            raise self.explain(error) from error

    def borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            if self._closed:
                raise failures.closed(self.path) from None
        return self._connect()

    def give_back(self, db: sqlite3.Connection) -> None:
        self._idle.append(db)
        if self._closed:
            self.close()

    def head(self, db: sqlite3.Connection, name: str) -> Head | None:
        """To ask whether anyone has written costs half as much as to read the head again."""
        version = db.execute("PRAGMA data_version").fetchone()  # Only other connections move it.
        seen, changes, heads = self._heads.get(db) or (None, 0, {})
        if version != seen or changes != db.total_changes:
            _, _, heads = self._heads[db] = version, db.total_changes, {}
        if name not in heads and (log := layout.find(db, name)):
            heads[name] = log.head
        return heads.get(name)

    def appended(self, db: sqlite3.Connection, log: layout.Log) -> None:
        """Spare the next `head` reading what *db* has just committed."""
        if db in self._heads:
            self._heads[db] = self._heads[db][0], db.total_changes, {log.name: log.head}

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def leave_receipt(self, log: layout.Log | None) -> None:
        """Note the last durable append outside SQLite, or that there is none to vouch for.

        After a crash SQLite takes damage in its WAL for the WAL's end, and drops the later commits
        in silence. The receipt shows that they were there.
        """
        receipt = f"{log.name} {log.position}".encode() if log else b""
        with suppress(OSError):  # The append stands without it.
            self.lock.leave_note((b"%08x%b" % (crc32(receipt), receipt)).ljust(_RECEIPT_BYTES))

    def explain(self, error: Exception) -> HeedfulError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if isinstance(error, OSError):
            return failures.unavailable(self.path, error)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            return failures.busy(self.path, self._options.timeout)
        if code == sqlite3.SQLITE_NOTADB:
            return failures.foreign(self.path, "it is not a SQLite file")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            # Only our own words are shown: the driver's may quote stored text.
            fault = error if isinstance(error, layout.Damage) else "SQLite cannot read it"
            return failures.damaged(self.path, fault)
        return failures.unavailable(self.path, error)

    def _create(self) -> None:
        folder = os.path.dirname(self.path)
        paths.make_folder(folder)
        with self.lock, closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            if paths.size_of(self.path):
                return
            db.executescript(layout.SCHEMA)
            layout.Log("", layout.END).save(db)
            image = bytearray(db.serialize())
            image[18:20] = 2, 2  # Born in WAL mode: switching later races with other processes' opens.
            for leftover in (self.wal, f"{self.path}-shm"):
                files.remove(leftover)
            self.leave_receipt(None)
            with files.replacing(self.path, paths.DRAFT) as file:
                file.write(image)
            paths.sync_folder(folder)

    def _connect(self) -> sqlite3.Connection:
        # Closing the last writable connection moves the WAL into the file, even a damaged WAL. So if
        # there is one, check it through a read-only connection. If not, that would leave an empty one.
        if paths.size_of(self.wal):
            receipt = self.receipt()
            db = self._checked("mode=ro", receipt)
            if self._options.read_only:
                return db
            db.close()
        elif self._options.read_only:
            writable = os.access(self.path, os.W_OK) and os.access(os.path.dirname(self.path), os.W_OK)
            if not writable:
                return self._checked("mode=ro" if os.path.exists(self.wal) else "immutable=1")
        elif self.receipt():  # It vouches for a WAL that is gone, and the file may since be a backup.
            db = self._checked("mode=rw")
            with suppress(OSError):
                os.truncate(self.lock.path, 0)
            return db
        return self._checked("mode=rw")

    def _checked(self, mode: str, receipt: tuple[str, int] | None = None) -> sqlite3.Connection:
        db = sqlite3.connect(
            f"{Path(self.path).as_uri()}?{mode}",
            uri=True,
            timeout=min(self._options.timeout, 2e6),  # SQLite counts milliseconds in 32 bits.
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            if db.execute("PRAGMA application_id").fetchone() != (layout.APPLICATION_ID,):
                raise failures.foreign(self.path, "it is another application's SQLite file")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > layout.VERSION:
                raise failures.newer_format(self.path, version)
            layout.check_schema(db)
            if receipt:
                log = layout.find(db, receipt[0])
                # A drop withdraws the receipt first, so look at that again before blaming the WAL.
                if (log is None or log.position < receipt[1]) and receipt == self.receipt():
                    raise layout.Damage("its write-ahead log has lost commits")
            db.executescript(f"""
                PRAGMA synchronous = {"FULL" if self._options.fsync == "each_op" else "NORMAL"};
                PRAGMA query_only = {self._options.read_only};
                PRAGMA secure_delete = ON;
                PRAGMA cell_size_check = ON;
                PRAGMA wal_autocheckpoint = {WAL_BYTES // layout.PAGE_BYTES};
                PRAGMA journal_size_limit = {2 * WAL_BYTES};
            """)
        except BaseException:
            db.close()
            raise
        return db

    def receipt(self) -> tuple[str, int] | None:
        try:
            note = Path(self.lock.path).read_bytes().rstrip()
        except (FileNotFoundError, PermissionError):
            return None
        checksum, receipt = note[:8], note[8:]
        if not receipt or checksum != b"%08x" % crc32(receipt):
            return None
        name, position = receipt.decode().split()
        return name, int(position)
