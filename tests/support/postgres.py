"""A real Postgres and pgbouncer, each on a Unix socket in a temporary folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tests.support.programs import CACHE, IS_ROOT, find_or_install, run

USER = "heedful"
PORT = 5432  # Only names the socket file.
UNPRIVILEGED = {"user": "nobody"} if IS_ROOT else {}  # Both servers refuse to run as root.


class Server:
    """A cluster that a test may stop and start."""

    def __init__(self, folder):
        self.folder = folder
        self.url = _url(folder, "postgres")
        self._run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--no-locale", "-U", USER)
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nport = {PORT}\nunix_socket_directories = '{folder}'\n")

    def start(self, options=""):
        self._run("pg_ctl", "start", "--wait", "-o", options, "--log", self.folder / "log")

    def stop(self):
        """Stop as a crash would: no client is waited for, and the next start recovers."""
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def make_standby(self):
        """Return the folder of a standby that has received all that is written so far, and is stopped."""
        standby = self.folder / f"standby-{secrets.token_hex(4)}"
        options = "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname", self.url
        run(program("pg_basebackup"), "-D", standby, *options, cwd=self.folder, **UNPRIVILEGED)
        return standby

    def fail_over(self, standby):
        """Crash, and promote a copy of *standby* at the same address."""
        self.stop()
        shutil.rmtree(self.folder / "data")
        run("cp", "-a", standby, self.folder / "data")
        self.start()
        self._run("pg_ctl", "promote", "--wait")

    def _run(self, name, *arguments):
        run(program(name), "-D", self.folder / "data", *arguments, cwd=self.folder, **UNPRIVILEGED)


def program(name):
    return find_or_install(_find_binaries, debian="postgresql", conda="postgresql").parent / name


@contextmanager
def server():
    with _folder() as folder:
        cluster = Server(folder)
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()


@contextmanager
def postgres():
    """Yield the URL of a new, empty Postgres."""
    with server() as cluster:
        yield cluster.url


@contextmanager
def pgbouncer(url):
    """Yield a URL that reaches the database at *url* through pgbouncer in transaction mode."""
    search_path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    bouncer = find_or_install(lambda: shutil.which("pgbouncer", path=search_path), debian="pgbouncer")
    with _folder() as folder:
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={socket_folder(url)} port={PORT} user={USER}\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = {PORT}\nauth_type = any\n"
            "pool_mode = transaction\nserver_round_robin = 1\nlogfile = log\n"
        )
        with subprocess.Popen([bouncer, "-q", "pgbouncer.ini"], cwd=folder, **UNPRIVILEGED) as process:
            try:
                while not _listens(folder):
                    assert process.poll() is None, (folder / "log").read_text()
                    time.sleep(0.02)
                yield _url(folder, urlsplit(url).path[1:])
            finally:
                process.kill()


def new_database(url, options=""):
    """Make an empty database on the server at *url*, and return its URL."""
    name = f"test_{secrets.token_hex(6)}"
    sql(url, f"CREATE DATABASE {name} {options}")
    return _url(socket_folder(url), name)


def sql(url, statement, parameters=None):
    """Run one statement, as a person with psql would, and return its rows."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def stored_bytes(url):
    """Every value in every row of the database's tables, joined, for a byte search."""
    tables = sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    values = (value for (table,) in tables for row in sql(url, f"TABLE {table}") for value in row)
    return b"\n".join(value if isinstance(value, bytes) else str(value).encode() for value in values)


def back_up(url, name):
    """The kit's `back_up`, through pg_dump."""
    script = run(program("pg_dump"), "--clean", url)
    return lambda: run(program("psql"), "--single-transaction", "-v", "ON_ERROR_STOP=1", url, input=script)


def copy_memory(url, name, copies):
    """Fill the store with copies of a memory's rows, far faster than writing each."""
    others = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 1"
    for table in "heedful_logs", "heedful_entries":
        columns = ", ".join(column for (column,) in sql(url, f"{others} AND NOT attisdropped", [table]))
        sql(
            url,
            f"INSERT INTO {table} (memory, {columns}) SELECT 'copy-' || number, {columns} "
            f"FROM {table}, generate_series(1, %s) AS number WHERE memory = %s",
            [copies, name],
        )
    sql(url, "ANALYZE")


@contextmanager
def recorded_queries():
    """Yield a list that gathers each statement which any SQLAlchemy engine runs."""
    from sqlalchemy import Engine, event

    statements = []

    def record(connection, cursor, statement, *rest):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", record)
    try:
        yield statements
    finally:
        event.remove(Engine, "before_cursor_execute", record)


def socket_folder(url):
    return Path(parse_qs(urlsplit(url).query)["host"][0])


def _url(folder, database):
    return f"postgresql://{USER}@/{database}?host={folder}&port={PORT}"


def _listens(folder):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(f"{folder}/.s.PGSQL.{PORT}") == 0


def _find_binaries():
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = [*debian, *([Path(on_path).resolve()] if on_path else []), *CACHE.glob("postgresql/bin/initdb")]
    return found[0] if found else None


@contextmanager
def _folder():
    # Not pytest's tmp_path: a socket's path must be short, and nobody must be able to reach it.
    with tempfile.TemporaryDirectory(prefix="heedful-pg-", dir="/tmp") as folder:
        if IS_ROOT:
            shutil.chown(folder, "nobody")
        yield Path(folder)
