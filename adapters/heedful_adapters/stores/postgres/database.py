"""Queries and locked transactions on an engine, with failures told as `HeedfulError`s."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Engine, TextClause, exc, text

from heedful import HeedfulError
from heedful.errors import ErrorCode

Result = TypeVar("Result")

# All of it ends with the transaction, so nothing is left on a pooled or shared connection.
_LOCK = text("""
    SELECT set_config('lock_timeout', :milliseconds, true),
           CASE current_setting('synchronous_commit') WHEN 'off'
               THEN set_config('synchronous_commit', 'on', true) END,
           pg_advisory_xact_lock(CAST(:key AS bigint))
""")
_LONGEST_LOCK_TIMEOUT = 2**31 - 1

_BUSY: tuple[ErrorCode, str] = ("busy", "Try again, or raise [database].timeout")
_DAMAGED: tuple[ErrorCode, str] = ("corrupt", "Restore the heedful_ tables from a backup")
_DIAGNOSES: dict[str, tuple[ErrorCode, str]] = {
    "55P03": _BUSY,  # lock_not_available
    "40P01": _BUSY,  # deadlock_detected
    "57014": ("busy", "Try again, or raise the server's statement_timeout"),
    "25006": ("read_only", "Connect to the primary, as a role that may write"),
    "42501": ("config", "Grant the role that right, or connect as another"),
    "3F000": ("config", "Create the schema that search_path names"),
    "42P07": ("config", "Rename that table, or give heedful a schema of its own through search_path"),
    "53100": ("unavailable", "Nothing was written; free some of the server's disk"),
    "42P01": _DAMAGED,  # undefined_table
    "42703": _DAMAGED,  # undefined_column
    "23505": _DAMAGED,  # unique_violation
    "XX001": _DAMAGED,  # data_corrupted
    "XX002": _DAMAGED,  # index_corrupted
}


class Database:
    def __init__(self, engine: Engine, location: str, timeout: float, *, owned: bool) -> None:
        self.location = location
        self._engine = engine
        self._owned = owned
        self._lock_timeout = str(min(math.ceil(timeout * 1000), _LONGEST_LOCK_TIMEOUT))
        self._process = os.getpid()
        self._closed = False

    @classmethod
    def borrowing(cls, engine: Engine, timeout: float) -> Self:
        """A database on the user's engine, which stays theirs to dispose of."""
        if engine.dialect.name != "postgresql":
            raise HeedfulError(
                "invalid_argument", f"The Engine is for {engine.dialect.name}: pass a Postgres one, or a URL"
            )
        url = engine.url.set(drivername="postgresql", query={})._replace(password=None)
        return cls(engine, url.render_as_string(), timeout, owned=False)

    def query(self, statement: TextClause, **parameters: object) -> Sequence[Sequence[Any]]:
        """The rows of one statement, in one round trip."""
        with self.translating_errors():
            connection, rows = self._connect("AUTOCOMMIT", lambda it: it.execute(statement, parameters).all())
            connection.close()
            return rows

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[Connection]:
        """A transaction that holds the *lock*, if one is named, and is undone unless it is committed."""

        def begin(connection: Connection) -> None:
            if lock is None:
                connection.execute(text("SELECT 1"))  # Finds a dead connection while a retry is harmless.
            else:
                self.lock(connection, lock)

        with self.translating_errors():
            # At a stricter level, what follows the lock would not see the last holder's commit.
            connection, _ = self._connect("READ COMMITTED", begin)
        with self.finishing(connection):
            yield connection

    @contextmanager
    def finishing(self, connection: Connection) -> Iterator[None]:
        """On the way out, undo what was not committed and give the connection back."""
        with self.translating_errors():
            try:
                yield
            finally:
                _release(connection)

    def lock(self, connection: Connection, name: str) -> None:
        """Queue for the lock *name*, first come first served, and hold it until the transaction ends."""
        key = int.from_bytes(hashlib.sha256(f"heedful/{name}".encode()).digest()[:8], signed=True)
        connection.execute(_LOCK, {"milliseconds": self._lock_timeout, "key": key})

    def commit(self, connection: Connection) -> None:
        """Commit. Only here can a failure leave it unknown whether anything was written."""
        try:
            connection.commit()
        except exc.DBAPIError as error:
            raise HeedfulError(
                "outcome_unknown",
                f"Postgres at {self.location} did not confirm a commit, which may have landed: "
                f"{_summary(error)}. Repeat the call with the same request_id",
            ) from None

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        # A driver's exception is not chained: its detail may quote a row or a connection string.
        try:
            yield
        except exc.TimeoutError:
            raise HeedfulError("busy", f"Every connection to {self.location} is in use. {_BUSY[1]}") from None
        except exc.SQLAlchemyError as error:
            code, cure = _diagnose(error)
            raise HeedfulError(code, f"Postgres at {self.location}: {_summary(error)}. {cure}") from None

    def close(self) -> None:
        self._closed = True
        if self._owned:
            self._engine.dispose(close=self._process == os.getpid())

    def _connect(self, isolation: str, first: Callable[[Connection], Result]) -> tuple[Connection, Result]:
        """A connection on which *first* has run. One that died in the pool, as in a restart, is replaced."""
        if self._closed:
            raise HeedfulError("closed", f"The store at {self.location} is closed: open it again")
        if self._owned and self._process != os.getpid():
            self._engine.dispose(close=False)  # After a fork, the pooled sockets are the parent's.
            self._process = os.getpid()

        def attempt() -> tuple[Connection, Result]:
            connection = self._engine.connect()
            try:
                return connection, first(connection.execution_options(isolation_level=isolation))
            except BaseException:
                _release(connection)
                raise

        try:
            return attempt()
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
        return attempt()


def _release(connection: Connection) -> None:
    try:
        connection.rollback()
    except exc.SQLAlchemyError:
        connection.invalidate()  # Hanging up undoes the transaction too.
    connection.close()


def _diagnose(error: exc.SQLAlchemyError) -> tuple[ErrorCode, str]:
    if diagnosis := _DIAGNOSES.get(_sqlstate(error)):
        return diagnosis
    # libpq gives no SQLSTATE for a failure to connect.
    if 'database "' in (summary := _summary(error)) and summary.endswith("does not exist"):
        return "not_found", "Create it with createdb, or name another"
    return "unavailable", "Nothing was written; check the server and the URL, and try again"


def _sqlstate(error: exc.SQLAlchemyError) -> str:
    diagnostic = getattr(getattr(error, "orig", None), "diag", None)
    return getattr(diagnostic, "sqlstate", None) or ""


def _summary(error: exc.SQLAlchemyError) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(". ")
