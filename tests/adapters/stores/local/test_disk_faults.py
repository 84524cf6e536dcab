"""A disk that is full, read-only or failing gives a clear error, and the log is whole afterwards."""

import errno
import os
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from heedful.ports import Entry
from heedful_conformance.store_scope import entries, extend, read_all, snapshot_of
from tests.support.files import contents
from tests.support.local_stores import KINDS, Site, code_of, only_journal, only_sqlite

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")

ATTEMPT = """
def attempt(call, *arguments):
    try:
        call(*arguments)
        print("ok")
    except HeedfulError as error:
        print(error.code)
"""


@posix_only
def test_a_full_disk_writes_nothing(site):
    store = site.open()
    head = extend(store, "a", [Entry(1, b"s", b"x" * 200_000), *entries(2, 1)])
    store.save_snapshot("a", head, [b"old"])
    site.close()
    codes = site.run(f"""{ATTEMPT}
import resource
store = open_store()
head = store.head("a")
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, most))
attempt(store.append, "a", head, [Entry(n, b"s" * 1000) for n in range(3, 500)])
attempt(store.append, "b", None, [Entry(1, b"s" * 500_000)])
attempt(store.save_snapshot, "a", head, [bytes(500_000)])
attempt(store.append, "a", head, [Entry(3, b"fits")])
print(bytes(store.load_snapshot("a")).decode())
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, most))
attempt(store.erase, "a", head.log_id, [2], [])
""")
    erasure = "ok" if site.kind == "sqlite" else "unavailable"  # Only the journal copies the log to erase.
    assert codes == ["unavailable", "unavailable", "unavailable", "ok", "old", erasure]
    store = site.open()
    assert [entry.skeleton for entry in read_all(store, "a")] == [b"s", b"entry 2", b"fits"]
    assert list(store.heads()) == ["a"]
    assert not [*site.folder.rglob("*.new"), *site.folder.rglob("*.snapshot-*")]


@posix_only
@pytest.mark.parametrize("kind", KINDS)
def test_a_read_only_folder_can_be_read_but_not_written(kind):
    # Permissions do not bind root, so the child gives root up, and could not then enter `tmp_path`.
    with TemporaryDirectory() as folder, closing(Site(kind, Path(folder))) as site:
        extend(site.open(), "a", entries(1, 2))
        site.close()
        before = contents(site.folder)
        for path in [*site.folder.rglob("*"), site.folder]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        codes = site.run(f"""{ATTEMPT}
open_store(read_only=True).close()
if os.getuid() == 0:
    os.setuid(65534)
print(open_store(read_only=True).head("a").position)
attempt(lambda: open_store().append("b", None, [Entry(1, b"s")]))
""")
        assert codes == ["2", "unavailable"]
        assert contents(site.folder) == before


def fail(*_):
    raise OSError(errno.EIO, os.strerror(errno.EIO))


@only_journal
def test_a_failing_fsync_of_a_journal_is_outcome_unknown(site, monkeypatch):
    store = site.open()
    head = extend(store, "a", entries(1, 1))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fdatasync", fail, raising=False)
        assert code_of(store.append, "a", head, entries(2, 2)) == "outcome_unknown"
        assert code_of(store.append, "b", None, entries(1, 1)) == "unavailable"
        assert code_of(store.erase, "a", head.log_id, [1], []) == "unavailable"
    assert store.append("a", head, entries(2, 2)) is None
    assert (read_all(site.open(), "a"), store.head("b")) == (entries(1, 3), None)


@only_sqlite
def test_a_failing_fsync_of_the_wal_is_outcome_unknown(site, monkeypatch):
    class FailsToCommit(sqlite3.Connection):
        def execute(self, sql, *values):
            if sql == "COMMIT":
                error = sqlite3.OperationalError("disk I/O error")
                error.sqlite_errorcode = sqlite3.SQLITE_IOERR_FSYNC
                raise error
            return super().execute(sql, *values)

    head = extend(site.open(), "a", entries(1, 1))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=FailsToCommit))
        assert code_of(site.open().append, "a", head, entries(2, 2)) == "outcome_unknown"
    assert site.open(timeout=1).append("a", head, entries(2, 2)).position == 3


def test_a_failing_fsync_keeps_the_old_snapshot(site, monkeypatch):
    store = site.open()
    head = extend(store, "a", entries(1, 1))
    store.save_snapshot("a", head, [b"old"])
    monkeypatch.setattr(os, "fdatasync", fail, raising=False)
    assert code_of(store.save_snapshot, "a", head, [b"new"]) == "unavailable"
    assert snapshot_of(store, "a") == b"old"
