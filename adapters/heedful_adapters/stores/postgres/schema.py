"""The tables, and their creation by whichever process comes first."""

from sqlalchemy import text

from heedful import HeedfulError
from heedful.ports import StoreOptions

from .database import Database

VERSION = 1

_TABLES = [
    "CREATE TABLE heedful_layout (version integer PRIMARY KEY)",
    f"INSERT INTO heedful_layout VALUES ({VERSION})",
    """CREATE TABLE heedful_logs (
        memory text COLLATE "C" PRIMARY KEY,
        log_id text NOT NULL,
        position bigint NOT NULL,
        erasures bigint NOT NULL DEFAULT 0
    )""",
    # Text, since jsonb would rewrite the bytes that the checksums cover.
    """CREATE TABLE heedful_entries (
        memory text COLLATE "C",
        position bigint,
        skeleton text NOT NULL,
        payload text NOT NULL,
        vector bytea NOT NULL,
        PRIMARY KEY (memory, position)
    )""",
    """CREATE TABLE heedful_snapshots (
        memory text COLLATE "C",
        snapshot_id text,
        part integer,
        data bytea NOT NULL,
        PRIMARY KEY (memory, snapshot_id, part)
    )""",
    # ANALYZE would copy samples into pg_statistic, out of erasure's reach.
    """ALTER TABLE heedful_entries
        ALTER skeleton SET STATISTICS 0, ALTER payload SET STATISTICS 0, ALTER vector SET STATISTICS 0""",
    "ALTER TABLE heedful_snapshots ALTER data SET STATISTICS 0, ALTER data SET STORAGE EXTERNAL",
]
# Not to_regclass, whose cache can miss a table that was made while we waited for the lock.
_SURVEY = text("""
    SELECT current_setting('server_encoding'), EXISTS (
        SELECT FROM pg_catalog.pg_tables
        WHERE tablename = 'heedful_layout' AND schemaname = ANY (current_schemas(false))
    )
""")
_VERSION = text("SELECT max(version) FROM heedful_layout")


def prepare(database: Database, options: StoreOptions) -> None:
    """Make sure that the tables are there, in a layout that this code knows."""
    [(encoding, exists)] = database.query(_SURVEY)
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise HeedfulError(
            "config",
            f"{database.location} is encoded in {encoding}, which cannot hold every text: "
            "use a database created with ENCODING 'UTF8'",
        )
    if not exists:
        if options.read_only or not options.create:
            raise HeedfulError(
                "not_found",
                f"{database.location} holds no heedful store: check the URL, or open it to write",
            )
        _create(database)
    [(version,)] = database.query(_VERSION)
    if version is None:
        raise HeedfulError("corrupt", f"heedful_layout at {database.location} is empty: restore it")
    if version > VERSION:
        raise HeedfulError(
            "newer_format",
            f"{database.location} has layout {version}, and this release knows {VERSION}: upgrade heedful",
        )


def _create(database: Database) -> None:
    # Even CREATE TABLE IF NOT EXISTS fails when it races. No memory can have this lock's name.
    with database.transaction(lock=".schema") as connection:
        _, exists = connection.execute(_SURVEY).one()
        if not exists:
            for statement in _TABLES:
                connection.execute(text(statement))
            database.commit(connection)
