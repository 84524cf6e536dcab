import os
import sqlite3
import stat
from contextlib import closing

import pytest

from heedful import HeedfulError
from heedful_adapters.stores.journal import folder
from heedful_conformance.store_scope import entries, extend, read_all
from tests.support.files import contents
from tests.support.local_stores import code_of, only_journal, only_sqlite


@pytest.mark.parametrize(
    "form",
    ["{kind}://{home}/a b/%41?#é", "{kind}:///{home}/a b/%41?#é", "{kind}:///~/a b/%41?#é", "~/a b/%41?#é"],
)
def test_every_way_to_write_a_path_names_the_same_place(site, tmp_path, monkeypatch, form):
    monkeypatch.setenv("HOME", str(tmp_path))
    store = site.open(form.format(kind=site.kind, home=tmp_path))
    assert store.location == str(tmp_path / "a b" / "%41?#é")
    assert os.path.exists(store.location)


def test_a_relative_path_outlasts_a_change_of_folder(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = site.open(f"{site.kind}:///./site/store")
    monkeypatch.chdir(site.folder)
    assert extend(store, "a", entries(1, 1)) == site.open().head("a")


@pytest.mark.parametrize("path", ["", "/", "/:memory:", "/a\0b"])
def test_a_url_with_no_file_is_refused(site, path):
    assert code_of(site.open, f"{site.kind}://{path}") == "invalid_argument"


@pytest.mark.parametrize("options", [{"create": False}, {"read_only": True}])
def test_a_store_that_is_not_there_is_not_found_and_not_made(site, options):
    assert code_of(site.open, **options) == "not_found"
    assert not site.folder.exists()


def test_new_files_are_their_owners_alone(site):
    mask = os.umask(0)
    try:
        store = site.open()
        head = extend(store, "a", entries(1, 3))
        store.erase("a", head.log_id, [1], [])
        assert store.save_snapshot("a", store.head("a"), [b"state"])
    finally:
        os.umask(mask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [site.folder, *site.folder.rglob("*")]} == {
        0o600,
        0o700,
    }


def test_a_read_only_handle_changes_and_leaves_nothing(site):
    head = extend(site.open(), "a", entries(1, 3))
    site.close()
    before = contents(site.folder)
    store = site.open(read_only=True)
    assert read_all(store, "a") == entries(1, 3)
    assert code_of(store.append, "a", head, entries(4, 1)) == "read_only"
    assert code_of(store.erase, "a", head.log_id, [1], []) == "read_only"
    assert code_of(store.save_snapshot, "a", head, [b"state"]) == "read_only"
    assert code_of(store.drop, "a") == "read_only"
    store.close()
    assert code_of(store.head, "a") == "closed"
    assert contents(site.folder) == before


def assert_refused_untouched(site, code, words):
    before = contents(site.folder)
    for read_only in (False, True):
        with pytest.raises(HeedfulError, match=words) as refusal:
            site.open(read_only=read_only).head("a")
        assert refusal.value.code == code
    assert contents(site.folder) == before


def test_a_file_that_is_not_ours_is_left_untouched(site):
    site.folder.mkdir()
    site.path.write_text("Dear diary\n" * 100)
    assert_refused_untouched(site, "corrupt", "not a heedful store")


@only_sqlite
@pytest.mark.parametrize("journal_mode", ["delete", "wal"])
def test_another_applications_database_is_left_untouched(site, journal_mode):
    site.folder.mkdir()
    with closing(sqlite3.connect(site.path)) as db:
        db.executescript(f"PRAGMA journal_mode = {journal_mode}; CREATE TABLE logs (line)")
    assert_refused_untouched(site, "corrupt", "another application")


@only_journal
def test_a_folder_of_other_files_is_left_untouched(site):
    site.path.mkdir(parents=True)
    (site.path / "notes.txt").write_text("mine")
    assert_refused_untouched(site, "corrupt", "other files")


def test_a_newer_layout_is_left_untouched(site):
    extend(site.open(), "a", entries(1, 1))
    site.close()
    if site.kind == "journal":
        (site.path / folder.LABEL).write_bytes(folder.label(2))
    else:
        with closing(sqlite3.connect(site.path)) as db:
            db.execute("PRAGMA user_version = 2")
    assert_refused_untouched(site, "newer_format", "upgrade")


@only_sqlite
def test_an_empty_file_becomes_a_store_and_a_folder_does_not(site):
    site.folder.mkdir()
    site.path.touch()
    assert extend(site.open(), "a", entries(1, 1)).position == 1
    assert code_of(site.open, str(site.folder)) == "invalid_argument"


@only_sqlite
def test_the_database_alone_is_the_whole_memory_and_a_backup_can_be_put_back(site):
    head = extend(site.open(), "a", entries(1, 3))
    site.close()
    backup = site.path.read_bytes()
    extend(site.open(), "a", entries(4, 3))
    site.close()
    site.path.write_bytes(backup)
    store = site.open()
    store.erase("a", head.log_id, [], [])
    assert read_all(site.open(), "a") == entries(1, 3)


@only_sqlite
def test_a_large_commit_leaves_no_large_wal(site):
    extend(site.open(), "a", entries(1, 60_000))
    assert os.path.getsize(f"{site.path}-wal") < site.path.stat().st_size / 10


def test_listing_the_plugins_imports_no_store(site):
    assert site.run("print([name for name in sys.modules if 'sqlite3' in name or '.local' in name])") == [
        "[]"
    ]
