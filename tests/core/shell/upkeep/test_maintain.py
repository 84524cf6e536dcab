"""`maintain` does what is owed, and no more."""

import tracemalloc

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore


class Watched(InMemoryStore):
    def __init__(self):
        super().__init__()
        self.written, self.opened = [], set()

    def append(self, name, *arguments):
        self.written.append(name)
        return super().append(name, *arguments)

    def erase(self, name, *arguments):
        self.written.append(name)
        return super().erase(name, *arguments)

    def save_snapshot(self, name, *arguments):
        self.written.append(name)
        return super().save_snapshot(name, *arguments)

    def head(self, name):
        self.opened.add(name)
        return super().head(name)

    def holds(self, word):
        return any(word in entry.payload for name in self.heads() for entry in self.read(name, 0, 10_000))


@pytest.fixture
def store():
    return Watched()


@pytest.fixture
def workspace(store, clock):
    with heedful.Workspace(store, clock=clock) as opened:
        yield opened


@pytest.mark.parametrize("mode", ["auto", "compact", "full"])
def test_with_nothing_to_do_it_writes_nothing(store, mode):
    mem, older = heedful.open(store), heedful.open(store)
    mem.remember_many([{"text": "kept", "vector": [1, 0]}, {"text": "forgotten"}])
    mem.forget(1)
    mem.notice("thanks")
    mem.maintain(mode)
    store.written.clear()
    for handle in mem, older, heedful.open(store):
        handle.maintain(mode)
    assert store.written == []


def test_every_handle_gives_back_the_ram_of_what_was_erased(db):
    def in_use():
        return tracemalloc.get_traced_memory()[0]

    with heedful.open(db) as mem, heedful.open(db) as other:
        tracemalloc.start()
        for _ in range(3):
            mem.remember_many([{"text": "x" * 8000, "entity": "hub"}] * 200)
            other.stats()
        before = in_use()
        mem.forget_entity("hub")
        mem.maintain()
        other.stats()
        after = in_use()
        tracemalloc.stop()
    assert after < before / 5


def test_a_workspace_erases_wherever_that_is_owed(workspace, store):
    forgetful = workspace.open("forgetful")
    forgetful.forget(forgetful.remember("xyzzy").id)
    workspace.open("chatty").notice("thanks plugh")
    workspace.open("tidy").remember("kept")
    workspace.describe("tidy", "plover")
    workspace.describe("tidy", "described anew")
    workspace.open("idle").remember("kept")
    erased = {name: done.erased for name, done in workspace.maintain().items()}
    assert erased == {"chatty": 0, "forgetful": 1, "tidy": 0}
    assert [word for word in (b"xyzzy", b"plugh", b"plover", b"kept") if store.holds(word)] == [b"kept"]


def test_a_workspace_opens_only_what_changed_or_has_come_due(workspace, store, clock):
    for name in "abc":
        workspace.open(name).remember("a fact")
    approving = workspace.open("approving")
    approving.approve(approving.propose("likes tea").suggestion.id)
    workspace.maintain()
    heedful.open(store, name="b", clock=clock).forget(0)
    store.opened.clear()
    assert list(workspace.maintain()) == ["b"]
    assert workspace.scan() == {}
    clock.advance(days=2)
    assert list(workspace.maintain()) == ["approving"]
    assert store.opened - {"_catalog"} == {"b", "approving"}


def test_a_workspace_finishes_an_erasure_that_was_interrupted(workspace, store):
    def away(*_):
        raise heedful.HeedfulError("unavailable", "the store is away")

    memory = workspace.open("kim")
    memory.forget(memory.remember("xyzzy").id)
    store.erase = away
    with pytest.raises(heedful.HeedfulError):
        workspace.maintain()
    del store.erase
    assert (list(workspace.maintain()), store.holds(b"xyzzy")) == (["kim"], False)


def test_a_damaged_memory_holds_up_no_other(workspace, store):
    store.append("damaged", None, [heedful.ports.Entry(1, b"junk")])
    memory = workspace.open("sound")
    memory.forget(memory.remember("xyzzy").id)
    with pytest.warns(heedful.HeedfulWarning, match="'damaged' was not maintained"):
        assert list(workspace.maintain()) == ["sound"]
