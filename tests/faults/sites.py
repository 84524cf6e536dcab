"""Stores that an operator backs up and puts back, with each store's own tools, while handles stay open."""

import shutil
import sys
from itertools import count

from msgspec.structs import replace

import heedful
from heedful.ports import Head, StoreOptions
from heedful_adapters.stores import sqlite
from tests.support import postgres
from tests.support.files import bytes_under
from tests.support.programs import run

_SQLITE_BACKUP = """
import sqlite3, sys
source, target = map(sqlite3.connect, sys.argv[1:])
source.backup(target)
source.close(), target.close()
"""


class Site:
    """`back_up` returns a copy, which `restore` puts back."""

    drops_connections = False

    def __init__(self, folder):
        self.folder = folder / "store"
        self.folder.mkdir(parents=True)
        self._copies = (folder / f"copy-{number}" for number in count())

    def target(self):
        return self.url

    def open(self, **options):
        return heedful.open(self.target(), **options)

    def stored_bytes(self):
        return bytes_under(self.folder)

    def wait_for_the_dead(self, pid):
        """Return once nothing that the killed process *pid* began can still land."""


class SQLite(Site):
    @property
    def url(self):
        return str(self.folder / "agent.db")

    def back_up(self):
        run(sys.executable, "-S", "-c", _SQLITE_BACKUP, self.url, copy := next(self._copies))
        return copy

    def restore(self, copy):
        run(sys.executable, "-S", "-c", _SQLITE_BACKUP, copy, self.url)


class WithoutStamps:
    """A store as its author would have written it before heads had stamps."""

    def __init__(self, store):
        self._store, self.location, self.max_batch = store, store.location, store.max_batch
        for method in "read", "erase", "save_snapshot", "load_snapshot", "drop", "close":
            setattr(self, method, getattr(store, method))

    def head(self, name):
        return _unstamped(self._store.head(name))

    def heads(self):
        return {name: _unstamped(head) for name, head in self._store.heads().items()}

    def append(self, name, expected, entries):
        return _unstamped(self._store.append(name, _unstamped(expected), entries))


def _unstamped(head: Head | None):
    return head and replace(head, stamp=b"")


class OlderPort(SQLite):
    def target(self):
        return WithoutStamps(sqlite.heedful_stores()["sqlite"](self.url, StoreOptions()))


class Journal(Site):
    @property
    def url(self):
        return f"journal://{self.folder}"

    def back_up(self):
        return shutil.copytree(self.folder, next(self._copies))

    def restore(self, copy):
        shutil.rmtree(self.folder)
        shutil.copytree(copy, self.folder)


class JournalInPlace(Journal):
    """The files are overwritten, so they keep their inodes, and a later snapshot stays beside them."""

    def restore(self, copy):
        shutil.copytree(copy, self.folder, dirs_exist_ok=True)


class Postgres(Site):
    def __init__(self, folder, server_url):
        super().__init__(folder)
        self.url = postgres.new_database(server_url)

    def back_up(self):
        run(postgres.program("pg_dump"), "--clean", "--file", copy := next(self._copies), self.url)
        return copy

    def restore(self, copy):
        run(postgres.program("psql"), "--single-transaction", "-v", "ON_ERROR_STOP=1", "-f", copy, self.url)

    def stored_bytes(self):
        return postgres.stored_bytes(self.url)

    def wait_for_the_dead(self, pid):
        ending = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = %s"
        postgres.sql(self.url, ending, [str(pid)])


class Failover(Postgres):
    """A copy is a standby that has received nothing since. To restore it, the primary dies."""

    drops_connections = True

    def __init__(self, folder, server):
        super().__init__(folder, server.url)
        self._server = server

    def back_up(self):
        return self._server.make_standby()

    def restore(self, copy):
        self._server.fail_over(copy)
