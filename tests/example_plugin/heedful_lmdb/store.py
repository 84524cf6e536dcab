"""A heedful store on LMDB. Its keys are `head/NAME`, `snapshot/NAME` and `entry/NAME/POSITION`."""

import os
import secrets
import shutil
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path

import filelock
import lmdb
from msgspec.msgpack import decode, encode

from heedful import HeedfulError
from heedful.ports import Entry, Head, as_expected


class LMDBStore:
    """Each call opens the database under a lock, which lets an erasure swap the file."""

    max_batch = 100_000

    def __init__(self, folder, options):
        self._file = Path(folder).expanduser().resolve() / "logs-v1.mdb"
        self._options = options
        self.location = str(self._file.parent)
        if not self._file.exists():
            if options.read_only or not options.create:
                raise HeedfulError("not_found", f"there is no store at {self.location}: check the path")
            with self._database():
                pass

    def head(self, name):
        with self._transaction() as txn:
            return _head(txn, name)

    def heads(self):
        with self._transaction() as txn:
            return {key[5:].decode(): decode(value, type=Head) for key, value in _scan(txn, b"head/")}

    def read(self, name, after, limit):
        with self._transaction() as txn:
            rows = _scan(txn, _key("entry", name, ""), start=_entry_key(name, after + 1))
            return [decode(value, type=Entry) for _, value in islice(rows, limit)]

    def append(self, name, expected, entries):
        if len(entries) > self.max_batch:
            raise HeedfulError("limit_exceeded", f"one commit takes {self.max_batch:,} entries: split it")
        with self._transaction(write=True) as txn:
            head = _head(txn, name)
            if not as_expected(head, expected):
                return None
            for entry in entries:
                txn.put(_entry_key(name, entry.position), encode(entry))
            head = head or Head(secrets.token_hex(16), 0)
            head = Head(head.log_id, entries[-1].position, head.erasures, entries[-1].stamp)
            txn.put(_key("head", name), encode(head))
            return head

    def erase(self, name, log_id, payloads, entries):
        with self._transaction(write=True) as txn:
            head = _head(txn, name)
            if head is None or head.log_id != log_id:
                return
            txn.put(_key("head", name), encode(Head(log_id, head.position, head.erasures + 1, head.stamp)))
            txn.delete(_key("snapshot", name))
            for position in payloads:
                if value := txn.get(key := _entry_key(name, position)):
                    txn.put(key, encode(Entry(position, decode(value, type=Entry).skeleton)))
            for position in entries:
                txn.delete(_entry_key(name, position))
        self._wipe_free_pages()

    def save_snapshot(self, name, head, chunks):
        snapshot = b"".join(chunks)
        with self._transaction(write=True) as txn:
            now = _head(txn, name)
            if now is None or (now.log_id, now.erasures) != (head.log_id, head.erasures):
                return False
            return txn.put(_key("snapshot", name), snapshot)

    def load_snapshot(self, name):
        with self._transaction() as txn:
            snapshot = txn.get(_key("snapshot", name))
            return None if snapshot is None else memoryview(snapshot)

    def drop(self, name):
        with self._transaction(write=True) as txn:
            entry_keys = [key for key, _ in _scan(txn, _key("entry", name, ""))]
            for key in (_key("head", name), _key("snapshot", name), *entry_keys):
                txn.delete(key)
        self._wipe_free_pages()

    def close(self):
        pass

    def _wipe_free_pages(self):
        """LMDB leaves deleted bytes in its free pages, so replace the file with a compact copy."""
        draft = self._file.with_suffix(".new")
        with self._database() as database:
            with draft.open("wb") as file:
                shutil.copymode(self._file, draft)
                database.copyfd(file.fileno(), compact=True)
                os.fsync(file.fileno())
            database.close()
            draft.replace(self._file)

    @contextmanager
    def _transaction(self, write=False):
        with self._database() as database, database.begin(write=write) as txn:
            yield txn

    @contextmanager
    def _database(self):
        lock = filelock.FileLock(self._file.with_suffix(".lock"), self._options.timeout, mode=0o600)
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with (
                lock.acquire(poll_interval=0.001),
                lmdb.open(
                    str(self._file), map_size=1 << 34, subdir=False, lock=False, mode=0o600
                ) as database,
            ):
                yield database
        except filelock.Timeout as error:
            raise HeedfulError("busy", f"{self.location} is in use: try again") from error
        except (lmdb.CorruptedError, lmdb.InvalidError) as error:
            raise HeedfulError("corrupt", f"{self.location} is damaged: restore a backup") from error
        except (lmdb.Error, OSError) as error:
            raise HeedfulError(
                "unavailable", f"cannot use {self.location} ({error}): check the disk"
            ) from error


def _key(*parts):
    return "/".join(parts).encode()


def _entry_key(name, position):
    return _key("entry", name, f"{position:020}")


def _head(txn, name):
    value = txn.get(_key("head", name))
    return value and decode(value, type=Head)


def _scan(txn, prefix, start=None):
    cursor = txn.cursor()
    return takewhile(
        lambda row: row[0].startswith(prefix), cursor if cursor.set_range(start or prefix) else ()
    )
