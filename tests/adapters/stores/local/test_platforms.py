"""What macOS and Windows need, as far as it can be tried on any system."""

import errno
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from heedful import files
from heedful_adapters.stores.local import paths
from heedful_adapters.stores.sqlite.database import uri_of
from heedful_conformance.store_scope import entries, extend
from tests.support.local_stores import code_of, only_sqlite


@pytest.mark.parametrize(("refusal", "plain_syncs"), [(None, 0), (errno.ENOTSUP, 1)])
def test_macos_flushes_the_drives_cache_where_it_can(monkeypatch, refusal, plain_syncs):
    fcntl, calls = pytest.importorskip("fcntl"), []

    def control(descriptor, command):
        calls.append(command)
        if refusal:
            raise OSError(refusal, "not here")

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fdatasync", lambda _: calls.append("plain"), raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    files.sync(0)
    assert calls == ["full"] + ["plain"] * plain_syncs


@only_sqlite
def test_sqlite_is_told_to_flush_the_drives_cache_and_needs_no_serialize(site, monkeypatch):
    made, connect = [], sqlite3.connect

    class Lean(sqlite3.Connection):
        serialize = deserialize = None

    def connect_lean(*arguments, **options):
        made.append(connect(*arguments, factory=Lean, **options))
        return made[-1]

    monkeypatch.setattr(sqlite3, "connect", connect_lean)
    extend(site.open(), "a", entries(1, 1))
    assert made[-1].execute("PRAGMA fullfsync").fetchone() == (1,)


def test_windows_is_given_time_to_close_a_file_that_is_to_be_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 3, os.replace

    def replace_once_closed(*names):
        if refusals:
            raise refusals.pop()
        replace(*names)

    monkeypatch.setattr(os, "replace", replace_once_closed)
    monkeypatch.setattr(sys, "platform", "win32")
    with files.replacing(str(tmp_path / "file")) as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\host\share\a b.db"), "file:////host/share/a%20b.db"),
        (PureWindowsPath(r"C:\data\a.db"), "file:///C:/data/a.db"),
        (PurePosixPath("/data/a?.db"), "file:///data/a%3F.db"),
    ],
)
def test_no_uri_has_a_host(path, uri):
    assert uri_of(path) == uri


@pytest.mark.skipif(os.name != "posix", reason="a path may start with two slashes")
def test_sqlite_takes_the_uri_of_a_unc_path(tmp_path):
    with closing(sqlite3.connect(uri_of(PurePosixPath(f"/{tmp_path}/a.db")), uri=True)) as db:
        db.execute("CREATE TABLE made (here)")
    assert (tmp_path / "a.db").exists()


def test_a_missing_drive_is_unavailable(site, monkeypatch):
    def no_drive(path, *_, **__):
        raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified")

    monkeypatch.setattr(paths.os.path, "isdir", lambda path: False)
    monkeypatch.setattr(paths.os, "makedirs", no_drive)
    assert code_of(site.open) == "unavailable"
