"""Finds the logs that were written to, by the id of the transaction that last wrote each one's row.

A trigger notes that id, so it also follows the writes of a release that knows nothing of it. It is
installed at the first need, so a store with no worker pays nothing for it.
"""

from contextlib import suppress

import attrs

from heedful import HeedfulError

from .database import Database, Rows
from .statements import STAMP

_INSTALL = [
    "SET LOCAL lock_timeout = 200",  # Every reader queues behind ALTER TABLE, so it must not wait long.
    "ALTER TABLE {schema}.heedful_logs ADD IF NOT EXISTS changed_by bigint",
    "CREATE INDEX IF NOT EXISTS heedful_logs_changed_by ON {schema}.heedful_logs (changed_by)",
    """CREATE OR REPLACE FUNCTION {schema}.heedful_note_change() RETURNS trigger LANGUAGE plpgsql
        SET search_path = '' AS 'BEGIN NEW.changed_by = txid_current(); RETURN NEW; END'""",
    "DROP TRIGGER IF EXISTS heedful_note_change ON {schema}.heedful_logs",
    """CREATE TRIGGER heedful_note_change BEFORE INSERT OR UPDATE ON {schema}.heedful_logs
        FOR EACH ROW EXECUTE FUNCTION {schema}.heedful_note_change()""",
]
_NOW = """
    SELECT CAST(txid_current_snapshot() AS text),
        concat(relfilenode, ' ', extract(epoch FROM pg_postmaster_start_time())),
        EXISTS (
            SELECT FROM pg_trigger
            WHERE tgrelid = logs.oid AND tgname = 'heedful_note_change' AND tgenabled <> 'D'
        ),
        pg_has_role(relowner, 'USAGE') AND NOT pg_is_in_recovery()
    FROM pg_class logs JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = :schema AND relname = 'heedful_logs'
"""
_ALL = f"SELECT memory, log_id, position, erasures, {STAMP} FROM {{schema}}.heedful_logs log"
# Those that had not begun at the last look, and those that had not ended.
_SINCE = f"""{_ALL}
    WHERE changed_by BETWEEN (SELECT txid_snapshot_xmax(CAST(:seen AS txid_snapshot)))
                         AND (SELECT txid_snapshot_xmax(txid_current_snapshot()))
        OR changed_by = ANY (ARRAY(SELECT txid_snapshot_xip(CAST(:seen AS txid_snapshot))))
"""


@attrs.frozen
class _Cursor:
    """The transactions that were *seen*. Their ids mean nothing in another *era*, as after a restore."""

    seen: str
    era: str


def since(database: Database, cursor: object, *, may_install: bool) -> tuple[Rows, object]:
    now = database.query(_NOW, schema=database.schema)
    seen, era, is_installed, is_owner = now[0] if now else ("", "", False, False)
    if is_owner and may_install and not is_installed:
        with suppress(HeedfulError):  # Until a later call succeeds, every head is read.
            _install(database)
            return since(database, None, may_install=False)
    if not is_installed:
        return database.query(_ALL), None
    if isinstance(cursor, _Cursor) and cursor.era == era:
        return database.query(_SINCE, seen=cursor.seen), _Cursor(seen, era)
    return database.query(_ALL), _Cursor(seen, era)


def _install(database: Database) -> None:
    with database.transaction(lock=".schema") as connection:
        for statement in _INSTALL:
            database.run(connection, statement)
        database.commit(connection)
