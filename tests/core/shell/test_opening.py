"""Opening and closing a handle."""

import pickle

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused


@pytest.mark.parametrize("name", ["", "A", "_catalog", "a/b", "a\n", "x" * 65, 7])
def test_a_bad_name_is_refused(name):
    with refused("invalid_name"):
        heedful.open("memory://", name=name)


def test_create_false_makes_nothing(db):
    with refused("not_found"):
        heedful.open(db, create=False)
    assert list(db.parent.iterdir()) == []
    heedful.open(db, name="one").close()
    heedful.open(db, name="one", create=False).close()
    with refused("not_found", "'two'"):
        heedful.open(db, name="two", create=False)


def test_a_closed_handle_refuses_and_leaves_a_given_store_open():
    store = InMemoryStore()
    mem = heedful.open(store)
    mem.remember("kept")
    mem.close()
    mem.close()
    for call in mem.recall, mem.path, mem.export, mem.scrub, mem.maintain, lambda: mem.remember("x"):
        with refused("closed"):
            call()
    assert heedful.open(store).get(0).text == "kept"


def test_a_read_only_handle_follows_and_writes_nothing(db):
    with heedful.open(db) as writer, heedful.open(db, read_only=True) as reader:
        writer.remember("new")
        assert reader.get(0).text == "new"
        for call in reader.checkpoint, reader.maintain, reader.scan, lambda: reader.forget(0):
            with refused("read_only"):
                call()


def test_a_pinned_handle_stays_but_honours_forgetting(db):
    with heedful.open(db) as writer:
        writer.remember_many([{"text": "secret"}, {"text": "plain"}])
        with heedful.open(db, pinned=True) as pinned:
            generation = pinned.generation()
            writer.remember("later")
            writer.forget(0)
            writer.maintain()
            assert ([fact.text for fact in pinned.export()], pinned.generation()) == (["plain"], generation)
            assert (pinned.refresh(), pinned.refresh()) == (True, False)
            assert [fact.text for fact in pinned.export()] == ["plain", "later"]


def test_errors_and_results_cross_processes(mem):
    error = pickle.loads(pickle.dumps(heedful.HeedfulError("busy", "wait")))
    results = mem.remember_many([{"text": "same"}, {"text": "same"}])
    assert (error.code, str(error), pickle.loads(pickle.dumps(results))) == ("busy", "wait", results)


@pytest.mark.parametrize("opener", [heedful.open, heedful.Workspace])
def test_what_is_closed_cannot_be_entered(opener):
    handle = opener("memory://")
    handle.close()
    with refused("closed"), handle:
        pass


def test_a_sqlite_url_with_no_folder_is_in_the_working_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for url in "sqlite:///a.db", f"sqlite://{tmp_path}/a.db", f"sqlite:///{tmp_path}/a.db":
        with heedful.open(url) as memory:
            assert memory.path() == str(tmp_path / "a.db")
