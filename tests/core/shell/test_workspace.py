import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import heedful
from heedful_adapters.encoders.minilm.encoder import MiniLM
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused


class Watched(InMemoryStore):
    def __init__(self):
        super().__init__()
        self.touched, self.heads_asked = set(), 0

    def head(self, name):
        self.touched.add(name)
        self.heads_asked += 1
        return super().head(name)


@pytest.fixture
def store():
    return Watched()


@pytest.fixture
def workspace(store, clock):
    with heedful.Workspace(store, max_open=2, idle_timeout=0, clock=clock) as opened:
        yield opened


def test_a_handle_survives_eviction_and_anothers_closing(workspace):
    held = workspace.open("a")
    workspace.open("a").close()
    for name in "bcd":
        workspace.open(name)
    held.remember("still here")
    assert (workspace.open_count(), workspace.list()) == (2, list("abcd"))
    assert (workspace.open("a").stats().facts, workspace.open("b").stats().facts) == (1, 0)
    assert (workspace.close_idle(), workspace.open_count()) == (2, 0)
    workspace.close()
    for call in held.stats, workspace.list:
        with refused("closed"):
            call()


def test_a_handle_used_at_once_asks_the_store_once_and_later_sees_what_is_new(workspace, store, clock):
    other = heedful.open(store, name="a", clock=clock)
    other.remember("first")
    before, handle = store.heads_asked, workspace.open("a", at_once=True)
    assert (len(handle.facts()), store.heads_asked - before) == (1, 1)
    other.remember("second")
    assert len(handle.facts()) == 2


@pytest.mark.parametrize("unload", [lambda w: [w.open(name) for name in "bc"], heedful.Workspace.close_idle])
def test_what_a_context_had_to_encode_is_not_encoded_again_after_unloading(workspace, unload, monkeypatch):
    read, vectors = [], MiniLM.vectors
    monkeypatch.setattr(MiniLM, "vectors", lambda self, texts: read.extend(texts) or vectors(self, texts))
    workspace.open("a").remember_many({"text": text} for text in ("plays judo", "is vegan", "has a cat"))
    first = workspace.open("a").context("what is for dinner?").rendered
    assert "is vegan" in read
    workspace.open("a").forget(2)
    unload(workspace)
    read.clear()
    assert workspace.open("a").context("what is for dinner?").rendered.splitlines() == [
        line for line in first.splitlines() if "cat" not in line
    ]
    assert read == ["what is for dinner?"]
    assert workspace.verify() == []


def test_opening_a_memory_does_not_wait_for_a_writer_to_the_one_that_it_unloads(workspace):
    busy = workspace.open("a")
    busy.remember("plays judo")
    busy.context("what is for dinner?")
    with ThreadPoolExecutor() as threads, busy._session.shared.writer.lock:
        threads.submit(lambda: [workspace.open(name) for name in "bc"]).result(timeout=3)


def test_an_unloaded_memory_is_freed_without_the_cycle_collector(workspace):
    with workspace.open("a") as memory:
        memory.remember("plays judo", entity="kim")
        memory.context("judo", user="kim")
        facts = weakref.ref(memory._session.replica.state.knowledge.facts)
    del memory
    gc.disable()
    try:
        workspace.close_idle()
        assert facts() is None
    finally:
        gc.enable()


def test_memories_are_found_by_description_or_owner(workspace):
    workspace.describe("sales", description="deals and prospects", owner="ann")
    workspace.describe("ops", description="outages", owner="bob", tags=["infra"])
    workspace.describe("ops", description="incidents")
    workspace.archive("sales")
    assert [entry.name for entry in workspace.find("deal")] == ["sales"]
    assert workspace.find("bob") == [heedful.Description("ops", "incidents", "bob", ("infra",))]
    assert workspace.find("outages") == []
    assert [(entry.name, entry.archived) for entry in workspace.entries()] == [
        ("ops", False),
        ("sales", True),
    ]
    with refused("not_found"):
        workspace.archive("nothing")


def test_deleting_erases_the_description_too(workspace, store):
    workspace.describe("a", description="confidential")
    held = workspace.open("a")
    assert (workspace.delete("a"), workspace.delete("a")) == (True, False)
    assert workspace.list() == workspace.entries() == []
    assert not any(
        b"confidential" in each.payload for name in store.heads() for each in store.read(name, 0, 99)
    )
    with refused("not_found"):
        held.stats()


def test_verify_reports_and_reindex_repairs(workspace, store):
    for name in "ab":
        workspace.describe(name, description="notes")
    store.drop("a")
    assert [problem.name for problem in workspace.verify()] == ["a"]
    store.drop("_catalog")
    assert [problem.name for problem in workspace.verify()] == ["b"]
    assert (workspace.reindex(), workspace.verify(), len(workspace.find("notes"))) == (1, [], 1)


def test_scanning_leaves_idle_memories_alone(workspace, store, clock):
    for name in "abc":
        workspace.open(name)
    heedful.open(store, name="b", clock=clock).observe("Met with Acme about their Series A.")
    assert workspace.scan() == {}
    store.touched.clear()
    assert (workspace.scan(), store.touched) == ({}, set())
    clock.advance(seconds=12)
    assert (list(workspace.scan()), store.touched) == (["b"], {"b"})


def test_migrating_carries_descriptions(workspace, store, tmp_path):
    workspace.describe("a", description="notes")
    assert heedful.migrate(store, tmp_path / "db") == ["a"]
    with heedful.Workspace(tmp_path / "db") as copy:
        assert copy.entries() == workspace.entries()
