"""When a snapshot is saved, and when one is used."""

import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import heedful
from heedful.shell.sync import shared
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.programs import run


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


def test_opening_saves_the_snapshot_that_a_killed_writer_did_not():
    store = InMemoryStore()
    killed = heedful.open(store, config={"maintenance": {"checkpoint_every": 0}})
    killed.remember_many({"text": f"fact {n}"} for n in range(1500))
    heedful.open(store, read_only=True)
    assert store.load_snapshot("default") is None
    heedful.open(store)
    assert store.load_snapshot("default") is not None


def test_a_writer_that_exits_without_closing_saves_a_snapshot(db):
    program = f"import heedful; heedful.open({str(db)!r}).remember_many([{{'text': 'a fact'}}] * 1500)"
    run(sys.executable, "-W", "error::UserWarning", "-c", program)
    assert list(db.parent.glob("*.snapshot"))


def test_threads_that_open_a_cold_memory_load_it_once():
    together = threading.Barrier(6)

    class Gathering(Watched):
        def head(self, name):
            if threading.current_thread() is not threading.main_thread():
                together.wait(60)
            return super().head(name)

    store, config = Gathering(), {"maintenance": {"checkpoint_every": 0}}
    heedful.open(store, config=config).remember_many({"text": f"fact {n}"} for n in range(100))
    with heedful.Workspace(store, config=config) as workspace, ThreadPoolExecutor(6) as threads:
        list(threads.map(workspace.open, ["default"] * 6))
    assert store.entries_read < 200
