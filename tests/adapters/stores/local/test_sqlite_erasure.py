"""On SQLite an erasure leaves no byte behind, and neither reads nor writes the other memories' pages."""

import io
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from heedful.ports import Entry
from heedful_adapters.stores.sqlite import checkpoints, gaps
from heedful_conformance.store_scope import entries, extend, read_all
from tests.support.files import bytes_under
from tests.support.local_stores import only_sqlite

pytestmark = only_sqlite
NAMES = [f"log{number:02}" for number in range(20)]


def interleave(store, rounds, seed=0):
    """Write to the logs in turn, so that SQLite moves their rows from page to page."""
    chance = random.Random(seed)
    for _ in range(rounds):
        name = chance.choice(NAMES)
        head = store.head(name)
        payload = f"<{name}>".encode() * chance.randrange(1, 120)
        store.append(name, head, [Entry(head.position + 1 if head else 1, b"s", payload)])


def erase_each_and_search(site, store):
    for name in NAMES:
        head = extend(store, name, entries(store.head(name).position + 1, 1))
        store.erase(name, head.log_id, range(1, head.position), [])
        assert f"<{name}>".encode() not in b"".join(path.read_bytes() for path in site.folder.iterdir())
        assert len(read_all(store, name)) == head.position
    with closing(sqlite3.connect(site.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_no_copy_of_a_moved_row_is_left_and_the_file_is_never_searched(site, monkeypatch):
    monkeypatch.delattr(gaps, "in_file")
    for seed in range(2):
        interleave(site.open(fsync="on_snapshot"), 700, seed)
        site.close()
    erase_each_and_search(site, site.open(fsync="on_snapshot"))


def test_the_copies_that_another_programs_checkpoint_left_are_found(site, monkeypatch):
    monkeypatch.setattr("heedful_adapters.stores.sqlite.checkpoints.WAL_BYTES", 1 << 30)
    store = site.open(fsync="on_snapshot")
    interleave(store, 1000)
    with closing(sqlite3.connect(site.path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with io.FileIO(site.path) as file:
        assert gaps.in_file(file), "this history leaves no stray copy, so it tests nothing"
    erase_each_and_search(site, store)


def test_a_reader_that_holds_a_checkpoint_back_hides_no_copy(site, monkeypatch):
    monkeypatch.delattr(gaps, "in_file")
    store = site.open(fsync="on_snapshot")
    interleave(store, 300)
    with closing(sqlite3.connect(site.path)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM entries")
        interleave(store, 500, seed=1)
    erase_each_and_search(site, store)


def test_another_handle_does_not_write_erased_bytes_back_from_its_cache(site):
    store, other = site.open(fsync="on_snapshot"), site.open(fsync="on_snapshot")
    interleave(other, 600)
    for name in NAMES[::2]:
        store.drop(name)
    for name in NAMES[1::2]:
        extend(other, name, entries(other.head(name).position + 1, 1))
    stored = bytes_under(site.folder)
    assert [name for name in NAMES if name.encode() in stored] == NAMES[1::2]


def test_no_part_of_a_wal_that_was_being_cut_can_undo_a_commit(site, monkeypatch):
    wal, move, before_the_cut = Path(f"{site.path}-wal"), checkpoints._move, []

    def move_and_watch(db, mode):
        before_the_cut.extend([wal.read_bytes()] * (mode == "TRUNCATE"))
        return move(db, mode)

    monkeypatch.setattr(checkpoints, "_move", move_and_watch)
    store = site.open(fsync="on_snapshot")
    for first in 1, 101, 201:
        head = extend(store, "a", entries(first, 100))
    store.erase("a", head.log_id, [], [1])
    site.close()
    stored, [frames] = site.path.read_bytes(), before_the_cut
    for size in range(0, len(frames), 4096):
        site.path.write_bytes(stored), wal.write_bytes(frames[:size])
        assert read_all(site.open(), "a") == entries(2, 299)
        site.close()


@pytest.mark.skipif(sys.platform != "linux", reason="counts bytes in /proc")
def test_an_erasure_moves_few_bytes_in_a_large_store(site):
    def moved():
        counts = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
        return int(counts["rchar"]) + int(counts["wchar"])

    store = site.open()
    head = extend(store, "small", entries(1, 3))
    extend(store, "large", [Entry(n, b"s", b"x" * 1000) for n in range(1, 20_000)])
    site.close()
    store, before = site.open(), moved()
    store.erase("small", head.log_id, [1], [2])
    assert moved() - before < 200_000 < site.path.stat().st_size / 100
