"""Statements and locked transactions on an engine. In a statement, `{schema}` stands for the store's."""

import hashlib
import math
import os
import re
import selectors
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Dialect, Engine, exc, text

from heedful import HeedfulError

from . import failures

Result = TypeVar("Result")
Rows = Sequence[Sequence[Any]]

# All of it ends with the transaction, so nothing is left on a pooled or shared connection.
LOCK = """
    SELECT set_config('lock_timeout', :lock_timeout, true) AS waiting,
           set_config('idle_in_transaction_session_timeout', :idle_timeout, true) AS idling,
           CASE current_setting('synchronous_commit') WHEN 'off'
               THEN set_config('synchronous_commit', 'on', true) END AS syncing,
           pg_advisory_xact_lock(CAST(:key AS bigint))
"""
_LEAST_IDLE_SECONDS = 1.0
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Database:
    def __init__(self, engine: Engine, location: str, timeout: float, *, owned: bool) -> None:
        self.location = location
        self.schema = ""  # Known once the tables have been looked for.
        # The server ends a lock's holder that is silent for this long, while those who wait still do.
        self.idle_seconds = max(timeout / 2, _LEAST_IDLE_SECONDS)
        self._timeouts = {
            "lock_timeout": _milliseconds(timeout),
            "idle_timeout": _milliseconds(self.idle_seconds),
        }
        self._engine = engine
        self._owned = owned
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

    def query(self, statement: str, /, **parameters: object) -> Rows:
        """The rows of one statement that writes nothing, in one round trip."""
        with self.translating_errors():
            connection, rows = self._connect("AUTOCOMMIT", lambda it: self.run(it, statement, **parameters))
            connection.close()
            return rows

    def commit_at_once(self, statement: str, /, **parameters: object) -> Rows | None:
        """Run and commit one statement in one round trip. None means that it takes a `transaction`."""
        with self.translating_errors():
            connection, in_doubt = self._connect("AUTOCOMMIT", _may_have_hung_up)
        with self.finishing(connection):
            try:
                return None if in_doubt else self.run(connection, statement, **parameters)
            except exc.DBAPIError as error:
                if failures.sqlstate(error) == failures.SERIALIZATION_FAILURE:
                    return None  # Alone, a statement runs at the role's default level, which may be strict.
                if failures.is_refusal(error):
                    raise
                raise failures.outcome_unknown(self.location, error) from None

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[Connection]:
        """A transaction that holds the *lock*, if one is named, and is undone unless it is committed."""

        def begin(connection: Connection) -> None:
            if lock is None:
                self.run(connection, "SELECT 1")  # Finds a dead connection while a retry is harmless.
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
                release(connection)

    def run(self, connection: Connection, statement: str, /, **parameters: object) -> Rows:
        sql, order = _for_driver(statement, self.schema, connection.dialect)
        given = parameters if order is None else tuple(parameters[name] for name in order)
        result = connection.exec_driver_sql(sql, given)
        return result.all() if result.returns_rows else []

    def lock(self, connection: Connection, name: str) -> None:
        """Queue for the lock *name*, first come first served, and hold it until the transaction ends."""
        self.run(connection, LOCK, **self.lock_parameters(name))

    def lock_parameters(self, name: str) -> dict[str, object]:
        key = int.from_bytes(hashlib.sha256(f"heedful/{name}".encode()).digest()[:8], signed=True)
        return {**self._timeouts, "key": key}

    def commit(self, connection: Connection) -> None:
        try:
            connection.commit()
        except exc.DBAPIError as error:
            raise failures.outcome_unknown(self.location, error) from None

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except exc.SQLAlchemyError as error:
            raise failures.explained(self.location, error) from None

    def close(self) -> None:
        self._closed = True
        if self._owned:
            self._engine.dispose(close=self._process == os.getpid())

    def _connect(self, isolation: str, first: Callable[[Connection], Result]) -> tuple[Connection, Result]:
        """A connection on which *first* has run. One that died in the pool, as in a restart, is replaced."""
        if self._closed:
            raise HeedfulError("closed", f"The store at {self.location} is closed: open it again")
        if self._process != os.getpid():
            self._engine.dispose(close=False)  # After a fork, the pooled sockets are the parent's.
            self._process = os.getpid()

        def attempt() -> tuple[Connection, Result]:
            connection = self._engine.connect()
            try:
                # Ours mostly are in autocommit, but SQLAlchemy before 2.0.20 leaves it after a transaction.
                driver: Any = connection.connection.dbapi_connection
                if not (self._owned and isolation == "AUTOCOMMIT" and driver.autocommit):
                    connection.execution_options(isolation_level=isolation)
                return connection, first(connection)
            except BaseException:
                release(connection)
                raise

        try:
            return attempt()
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
        return attempt()


def release(connection: Connection) -> None:
    try:
        connection.rollback()
    except exc.SQLAlchemyError:
        connection.invalidate()  # Hanging up undoes the transaction too.
    connection.close()


def quoted(name: str) -> str:
    """An identifier with its punctuation as Unicode escapes, which no layer takes for a parameter."""
    return 'U&"{}"'.format(re.sub(r"[^\w\x80-\U0010ffff]", lambda mark: f"\\{ord(mark[0]):04x}", name))


@lru_cache(maxsize=512)
def _for_driver(statement: str, schema: str, dialect: Dialect) -> tuple[str, Sequence[str] | None]:
    """The statement with the driver's placeholders, and their order if they have no names."""
    compiled = text(statement.replace("{schema}", quoted(schema))).compile(dialect=dialect)
    return compiled.string, compiled.positiontup


def _may_have_hung_up(connection: Connection) -> bool:
    """An idle connection has something to read once its server has gone. To look costs no round trip."""
    socket: Any = connection.connection.dbapi_connection
    if not hasattr(socket, "fileno"):
        return True
    with _Selector() as selector:
        selector.register(socket.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


def _milliseconds(seconds: float) -> str:
    return str(min(math.ceil(seconds * 1000), 2**31 - 1))
