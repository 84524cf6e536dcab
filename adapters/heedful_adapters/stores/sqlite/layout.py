"""The tables, and the checks that SQLite itself does not make on them."""

import sqlite3
from binascii import crc32
from collections.abc import Sequence
from typing import Any, Self

import msgspec

from heedful.ports import STAMP_BYTES, Head

APPLICATION_ID = int.from_bytes(b"heed")
VERSION = 1
PAGE_BYTES = 4096
POSITION_BITS = 36
LAST_POSITION = (1 << POSITION_BITS) - 1
END = "~"  # Sorts after every name.

SCHEMA = f"""
PRAGMA page_size = {PAGE_BYTES};
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE logs (
    name TEXT PRIMARY KEY, next_name TEXT, base INTEGER,
    log_id TEXT, position INTEGER, erasures INTEGER, checksum INTEGER
) WITHOUT ROWID;
CREATE TABLE entries (key INTEGER PRIMARY KEY, skeleton BLOB, payload BLOB, vector BLOB);
"""
_UPDATE = """
    UPDATE logs SET (next_name, base, log_id, position, erasures, checksum) = (?, ?, ?, ?, ?, ?)
    WHERE name = ?
"""
_STAMP = f"SELECT substr(CAST(skeleton AS BLOB), 1, {STAMP_BYTES}) FROM entries WHERE key = ?"


class Damage(sqlite3.DatabaseError):
    """The tables do not hold what was written to them."""


class Log(msgspec.Struct, frozen=True, gc=False):
    """A row of `logs`. The key of each of its entries is *base* plus the entry's position.

    The rows form a chain in name order, from a first one with an empty name. So the row before a
    name proves that there is no such log, and a log that was lost cannot pass for one never made.
    """

    name: str
    next_name: str
    base: int = 0
    log_id: str = ""
    position: int = 0
    erasures: int = 0

    @classmethod
    def from_row(cls, row: Sequence[Any] | None) -> Self:
        if row is None or row[-1] != _checksum(row[:-1]):
            raise Damage("a log's head fails its checksum")
        return cls(*row[:-1])

    @property
    def head(self) -> Head:
        return Head(self.log_id, self.position, self.erasures)

    def save(self, db: sqlite3.Connection) -> None:
        row = msgspec.structs.astuple(self)
        if not db.execute(_UPDATE, (*row[1:], _checksum(row), self.name)).rowcount:  # This fires no trigger.
            db.execute("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, _checksum(row)))


def check_schema(db: sqlite3.Connection) -> None:
    tables = db.execute("SELECT sql FROM sqlite_master WHERE name IN ('logs', 'entries')").fetchall()
    if len(tables) != 2 or any(f"{sql};" not in SCHEMA for (sql,) in tables):
        raise Damage("its tables have changed")


def find(db: sqlite3.Connection, name: str) -> Log | None:
    log = at_or_before(db, name)
    return log if log.name == name else None


def at_or_before(db: sqlite3.Connection, name: str) -> Log:
    row = db.execute("SELECT * FROM logs WHERE name <= ? ORDER BY name DESC LIMIT 1", (name,)).fetchone()
    log = Log.from_row(row)
    if not log.name <= name < log.next_name:
        raise Damage("a log is missing")
    return log


def every_head(db: sqlite3.Connection) -> dict[str, Head]:
    logs = [Log.from_row(row) for row in db.execute("SELECT * FROM logs ORDER BY name")]
    if [log.name for log in logs] + [END] != [""] + [log.next_name for log in logs]:
        raise Damage("a log is missing")
    return {log.name: log.head for log in logs[1:]}


def stamped_head(db: sqlite3.Connection, log: Log) -> Head:
    row = db.execute(_STAMP, (log.base + log.position,)).fetchone()
    return Head(log.log_id, log.position, log.erasures, (row and row[0]) or b"")


def add_log(db: sqlite3.Connection, name: str, log_id: str) -> Log:
    """Link a new log into the chain. The caller saves it."""
    previous = at_or_before(db, name)
    msgspec.structs.replace(previous, next_name=name).save(db)
    (last_key,) = db.execute("SELECT max(key) FROM entries").fetchone()
    return Log(name, previous.next_name, 0 if last_key is None else (last_key | LAST_POSITION) + 1, log_id)


def remove_log(db: sqlite3.Connection, log: Log) -> None:
    db.execute("DELETE FROM entries WHERE key BETWEEN ? AND ?", (log.base, log.base + LAST_POSITION))
    db.execute("DELETE FROM logs WHERE name = ?", (log.name,))
    row = db.execute("SELECT * FROM logs WHERE name < ? ORDER BY name DESC LIMIT 1", (log.name,)).fetchone()
    msgspec.structs.replace(Log.from_row(row), next_name=log.next_name).save(db)


def _checksum(fields: Sequence[object]) -> int:
    return crc32(msgspec.json.encode(fields))
