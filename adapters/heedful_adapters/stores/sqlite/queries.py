"""Reading heads and entries, and inserting entries."""

import sqlite3
from collections.abc import Sequence
from itertools import starmap

from heedful.ports import Entry, Head
from heedful_adapters.stores.sqlite import layout
from heedful_adapters.stores.sqlite.layout import Log
from heedful_adapters.stores.sqlite.pool import Link

# Damage can change a value's type. As bytes it reaches the core, whose checksum refuses it.
_READ = """
SELECT key - :base, CAST(ifnull(skeleton, '') AS BLOB), CAST(ifnull(payload, '') AS BLOB),
    CAST(ifnull(vector, '') AS BLOB)
FROM entries WHERE key > :base + :after AND key <= :base + :last ORDER BY key LIMIT :limit
"""
_ROWS_AN_INSERT = 200


def end_of(link: Link, name: str) -> tuple[Log, Head] | tuple[None, None]:
    """A log's row and its head. To ask whether anyone has written costs far less than to read them again."""
    db = link.db
    version = db.execute("PRAGMA data_version").fetchone(), db.total_changes  # Others' writes, and its own.
    if version != link.version:
        link.version, link.ends = version, {}
    if name not in link.ends and (log := layout.find(db, name)):
        link.ends[name] = log, layout.stamped_head(db, log)
    return link.ends.get(name, (None, None))


def note_commit(link: Link, log: Log, head: Head) -> None:
    """Spare `end_of` reading back what this link committed, in a transaction that began with `end_of`."""
    link.version, link.ends = (link.version[0], link.db.total_changes), {log.name: (log, head)}


def page(db: sqlite3.Connection, name: str, after: int, limit: int) -> list[Entry]:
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


def insert(db: sqlite3.Connection, base: int, entries: Sequence[Entry]) -> None:
    """Insert many rows to a statement, which costs half of `executemany`."""
    blob = bytearray  # `sqlite3` binds these at once, but first looks for an adapter for `bytes`.
    for start in range(0, len(entries), _ROWS_AN_INSERT):
        rows = entries[start : start + _ROWS_AN_INSERT]
        values: list[object] = []
        for entry in rows:
            values += base + entry.position, blob(entry.skeleton), blob(entry.payload), blob(entry.vector)
        db.execute("INSERT OR ROLLBACK INTO entries VALUES " + ",".join(["(?,?,?,?)"] * len(rows)), values)
