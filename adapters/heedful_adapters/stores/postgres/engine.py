"""Turns a libpq URL into an engine, and into text that is fit to show."""

import math
import os
import re
import time
from typing import Any, TypeVar
from urllib.parse import unquote
from weakref import WeakSet

import psycopg
import sqlalchemy
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict

from heedful import HeedfulError

Result = TypeVar("Result")

# The server gives up on a lock at the time-out. This lets its answer, `busy`, come first.
_GRACE_SECONDS = 2.0
_PREPARED_AFTER = 25  # Runs of a statement. It costs a round trip once, and then halves the server's work.
_PASSWORD = re.compile(r"^(\w+://[^:@/]*):[^@/]*@")
# libpq would take the end of such a password for a host or a database, and quote it in its errors.
_UNESCAPED_PASSWORD = re.compile(r"\w+://[^:@/?]*:[^@/]*[@/][^?]*@")
# It gives a row only on a server of our own, since a pooler makes up the process id that it tells us. There
# statements are prepared, and a plan that was made for small tables must still use the indexes as they grow.
# Postgres takes a scan that it cannot avoid for very costly then, and would compile it.
_SETTLE_IN = """
    SELECT set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false)
    WHERE pg_backend_pid() = %s
"""


class _BoundedConnection(psycopg.Connection[Any]):
    """Gives up on a server that has gone silent, for which libpq would wait for ever."""

    patience = math.inf

    def wait(self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        return super().wait(self._until_silent(gen), *args, **kwargs)

    def _until_silent(self, exchange: PQGen[Result]) -> PQGen[Result]:
        try:
            wanted = next(exchange)
            last_heard = time.monotonic()
            while True:
                if ready := (yield wanted):
                    last_heard = time.monotonic()
                elif time.monotonic() - last_heard > self.patience:
                    self.pgconn.finish()
                    raise psycopg.errors.ConnectionTimeout("no reply within [database].timeout")
                wanted = exchange.send(ready)
        except StopIteration as finished:
            result: Result = finished.value
            return result


_connections: WeakSet[_BoundedConnection] = WeakSet()


def _let_go_of_inherited_sockets() -> None:
    """A child that kept them would keep a dead parent's transactions, and so its locks, alive."""
    with open(os.devnull, "rb") as nothing:
        for connection in list(_connections):
            if not connection.closed:
                os.dup2(nothing.fileno(), connection.fileno(), inheritable=False)
    _connections.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_of_inherited_sockets)


def engine_for(url: str, timeout: float) -> sqlalchemy.Engine:
    """An engine that leaves the URL to libpq, which takes more forms than SQLAlchemy does."""
    defaults = {"connect_timeout": math.ceil(timeout), "fallback_application_name": "heedful"}
    parameters: dict[str, Any] = {**defaults, **_parse(url), "client_encoding": "UTF8"}

    def connect() -> _BoundedConnection:
        connection = _BoundedConnection.connect(autocommit=True, **parameters)
        connection.patience = timeout + _GRACE_SECONDS
        _connections.add(connection)
        # Behind a pooler, the next transaction may get a server that lacks a prepared statement.
        is_direct = connection.execute(_SETTLE_IN, [connection.info.backend_pid]).rowcount
        connection.prepare_threshold = _PREPARED_AFTER if is_direct else None
        return connection

    return sqlalchemy.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        isolation_level="AUTOCOMMIT",  # Most calls are one statement.
        pool_size=4,
        max_overflow=28,
        pool_timeout=timeout,
        hide_parameters=True,
        use_native_hstore=False,
    )


def without_secrets(url: str) -> str:
    address, _, query = _PASSWORD.sub(r"\1@", url).partition("?")
    shown = [pair for pair in query.split("&") if pair and not _is_secret(unquote(pair.partition("=")[0]))]
    return f"{address}?{'&'.join(shown)}" if shown else address


def _is_secret(parameter: str) -> bool:
    return parameter.endswith(("password", "_secret", "_key"))


def _parse(url: str) -> dict[str, Any]:
    try:
        if not _UNESCAPED_PASSWORD.match(url):
            return conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        pass  # libpq's message may quote the password.
    raise HeedfulError(
        "config",
        "The Postgres URL is malformed or has a parameter that libpq does not know. Write it as "
        "postgresql://user:password@host:port/database, with any @, / or % in a part as %40, %2F or %25",
    )
