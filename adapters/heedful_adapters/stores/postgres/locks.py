"""The write locks that each thread holds. A lock is a transaction, in which its holder's calls run."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import attrs
from sqlalchemy import Connection

from .database import Database, Rows, release


@attrs.define
class _Held:
    connection: Connection
    last_used: float = attrs.Factory(time.monotonic)


class Locks(threading.local):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, _Held] = {}

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        with self._database.transaction(lock=name) as connection:
            self._held[name] = _Held(connection)
            try:
                yield
            finally:
                self._held.pop(name, None)

    def is_held(self, name: str) -> bool:
        """False also once the server may have ended it for idling.

        A holder that was only slow then goes on without it. That is safe, since an append checks the head.
        """
        held = self._held.get(name)
        if held and time.monotonic() - held.last_used > 0.8 * self._database.idle_seconds:
            release(self._held.pop(name).connection)
        return name in self._held

    def query(self, name: str, statement: str, /, **parameters: object) -> Rows:
        if not self.is_held(name):
            return self._database.query(statement, **parameters)
        held = self._held[name]
        held.last_used = time.monotonic()
        with self._database.translating_errors():
            return self._database.run(held.connection, statement, **parameters)

    @contextmanager
    def writing(self, name: str) -> Iterator[Connection]:
        """A transaction under the log's lock: the one this thread holds, which then ends, or a new one."""
        if self.is_held(name):
            connection = self._held.pop(name).connection
            with self._database.finishing(connection):
                yield connection
        else:
            with self._database.transaction(lock=name) as connection:
                yield connection
