"""When a snapshot is saved, and when one is used."""

import shutil
import threading

import heedful
from heedful.shell.sync import shared
from heedful_adapters.stores.memory import InMemoryStore


class Watched(InMemoryStore):
    entries_read = 0

    def read(self, name, after, limit):
        page = super().read(name, after, limit)
        self.entries_read += len(page)
        return page


def test_closing_saves_a_snapshot_once_the_log_is_long():
    store = Watched()
    with heedful.open(store) as mem:
        mem.remember_many({"text": f"fact {n}"} for n in range(1500))
    store.entries_read = 0
    assert heedful.open(store).stats().facts == 1500
    assert store.entries_read == 1


def test_a_text_index_that_had_to_be_rebuilt_is_saved_on_closing(tmp_path):
    config = {"maintenance": {"checkpoint_every": 10}}
    with heedful.open(tmp_path / "db", config=config) as memory:
        memory.remember_many([{"text": "a fact"}] * 20)
    rebuilt = []
    for _ in range(2):
        with heedful.open(tmp_path / "db", config={**config, "index": {"languages": ["de"]}}) as memory:
            rebuilt.append(memory._session.replica.state.knowledge.reindexed)
    assert rebuilt == [True, False]


def test_a_snapshot_is_saved_unasked_while_writes_go_on(monkeypatch):
    saving, written = threading.Event(), threading.Event()

    class SlowToSave(InMemoryStore):
        def save_snapshot(self, *arguments):
            saving.set()
            assert written.wait(30)
            return super().save_snapshot(*arguments)

    monkeypatch.setattr(shared, "_DELAY", 0)
    store = SlowToSave()
    with heedful.open(store) as mem:
        mem.remember_many({"text": f"fact {n}"} for n in range(1500))
        assert saving.wait(30)
        mem.remember("meanwhile")
        written.set()
    assert store.load_snapshot("default") is not None


def test_a_database_put_back_from_a_backup_ignores_a_later_snapshot(db, tmp_path):
    with heedful.open(db) as mem:
        mem.remember("shared past")
    shutil.copy(db, tmp_path / "backup")
    with heedful.open(db) as mem:
        mem.remember("abandoned future")
        mem.checkpoint()
    shutil.copy(tmp_path / "backup", db)
    with heedful.open(db) as mem:
        mem.remember("another future")
    with heedful.open(db) as mem:
        assert [fact.text for fact in mem.facts()] == ["shared past", "another future"]
