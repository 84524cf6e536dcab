"""Work of several steps is cut off, or overtaken by another handle, between any two of them."""

import io
from contextlib import suppress
from itertools import count

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.faults.harness import dump_of, news_of
from tests.support.local_stores import code_of


class Died(BaseException):
    pass


class Scripted(InMemoryStore):
    """Calls *before* ahead of each change. Its batches are small, and it erases a position at a time."""

    max_batch = 6

    def before(self, operation):
        pass

    def die_after(self, changes):
        done = count()

        def before(operation):
            if next(done) >= changes:
                raise Died

        self.before = before

    def revive(self):
        del self.before

    def append(self, *arguments):
        self.before("append")
        return super().append(*arguments)

    def erase(self, name, log_id, payloads, entries):
        for step in [*(([], [at]) for at in reversed(entries)), *(([at], []) for at in payloads)]:
            self.before("erase")
            super().erase(name, log_id, *step)

    def save_snapshot(self, *arguments):
        self.before("save_snapshot")
        return super().save_snapshot(*arguments)

    def drop(self, name):
        self.before("drop")
        super().drop(name)

    def log_bytes(self):
        entries = self.read("default", 0, 10_000)
        return b"".join(entry.payload for entry in entries) + bytes(self.load_snapshot("default") or b"")


@pytest.fixture
def dump(mem):
    mem.remember_many([{"text": f"fact {n}", "vector": [1, n]} for n in range(9)])
    mem.link("ann", "hires", "bob", provenance=1)
    mem.forget(1)
    mem.notice(news_of("CardioNova"))
    mem.set_policy(max_jobs_per_day=1)
    return dump_of(mem)


def deaths(prepare, work):
    """The store and what *prepare* returned, after *work* died at its first change, its second, and so on."""
    for changes in count():
        store = Scripted()
        prepared = prepare(store)
        store.die_after(changes)
        with suppress(Died):
            work(store)
            assert changes > 3
            return
        store.revive()
        yield store, prepared


@pytest.mark.parametrize("cure", ["load", "maintain"])
def test_an_interrupted_load_shows_nothing_and_can_be_cured(dump, clock, cure):
    def prepare(store):
        watcher = heedful.open(store, clock=clock)
        watcher.set_policy(mode="off")
        return watcher, dump_of(watcher)

    for store, (watcher, empty) in deaths(prepare, lambda store: heedful.open(store).load(io.BytesIO(dump))):
        memory = heedful.open(store, clock=clock)
        if memory.stats().facts:  # It died at the closing checkpoint.
            assert dump_of(memory) == dump
            continue
        for handle in memory, watcher:
            assert (handle.recall().rendered, handle.inbox(), list(handle.changes())[1:]) == ("", [], [])
        memory.verify()
        if cure == "load":
            assert memory.load(io.BytesIO(dump))
        else:
            memory.maintain()
            assert b"fact 0" not in store.log_bytes()
        assert dump_of(watcher) == (dump if cure == "load" else empty)


def test_maintain_never_discards_a_load_that_was_acknowledged(dump):
    store = Scripted()
    heedful.open(store).load(io.BytesIO(dump))
    *rest, last = store.read("default", 0, 1000)
    store.drop("default")
    head = None
    for entry in rest:
        head = store.append("default", head, [entry])
    landed = []

    def finish_the_load(operation):
        store.revive()
        landed.append(store.append("default", head, [last]))

    store.before = finish_the_load
    heedful.open(store).maintain()
    assert landed[0] is not None
    assert heedful.open(store).stats().facts == 8


def test_anyone_can_finish_an_interrupted_erasure(clock):
    def prepare(store):
        memory = heedful.open(store, clock=clock)
        memory.remember("stays", entity="kim")
        memory.remember("zqxjkearlier")
        memory.forget(1)
        memory.maintain()
        laggard = heedful.open(store, clock=clock)
        memory.revise(memory.remember("zqxjkfirst", entity="zqxjkentity", vector=[1, 2]).id, "zqxjksecond")
        memory.notice(news_of("ZqxjkNova"))
        memory.dismiss(0)
        memory.forget_entity("ZqxjkNova")
        memory.notice("zqxjkchatter")
        memory.checkpoint()
        memory.forget(2, history=True)
        return laggard

    for store, laggard in deaths(prepare, lambda store: heedful.open(store, clock=clock).maintain()):
        successor = heedful.open(store, clock=clock)
        assert dump_of(laggard) == dump_of(successor)
        successor.verify()
        successor.maintain()
        laggard.checkpoint()
        assert b"zqxjk" not in store.log_bytes().lower()
        assert [fact.text for fact in heedful.open(store).export()] == ["stays"]
        assert laggard.remember("next").id == 4


def test_time_does_not_run_back_when_the_latest_record_is_swept_away(clock):
    store = InMemoryStore()
    memory = heedful.open(store, clock=clock)
    memory.dismiss_entity("Initech")
    latest = clock.advance(seconds=10)
    memory.undismiss("Initech")
    clock.advance(seconds=-5)
    memory.maintain()
    memory.verify()
    store.save_snapshot("default", store.head("default"), [b""])
    replayed = heedful.open(store, clock=clock)
    assert replayed.get(replayed.remember("a fact").id).recorded_at == latest


def test_a_pinned_handle_refreshes_across_a_sweep_that_came_before_the_forgetting():
    store = InMemoryStore()
    memory = heedful.open(store)
    memory.notice(news_of("CardioNova"), actor="ann")
    pinned = heedful.open(store, pinned=True)
    memory.notice("good morning")
    memory.maintain()
    memory.forget_actor("ann")
    assert pinned.inbox() == []
    assert pinned.refresh()
    assert dump_of(pinned) == dump_of(memory)


@pytest.mark.parametrize("pinned_while", ["pending", "open"])
def test_a_pinned_handle_drops_the_activity_that_a_forgotten_fact_later_came_from(clock, pinned_while):
    store, pins = InMemoryStore(), {}
    memory = heedful.open(store, clock=clock)
    memory.observe(news_of("CardioNova"), actor="ann")
    pins["pending"] = heedful.open(store, pinned=True)
    clock.advance(minutes=1)
    memory.scan()
    pins["open"] = heedful.open(store, pinned=True)
    memory.approve(0)
    memory.maintain()
    memory.forget(0)
    dump = dump_of(pins[pinned_while])
    assert b"CardioNova" not in dump
    assert heedful.open("memory://").load(io.BytesIO(dump))


def test_a_deleted_memory_is_not_brought_back_by_a_handle_that_lagged_behind():
    store = InMemoryStore()
    laggard = heedful.open(store)
    laggard.remember("zqxjksecret")
    heedful.Workspace(store).delete("default")
    assert code_of(laggard.checkpoint) == code_of(laggard.remember, "more") == "not_found"
    heedful.open(store).remember("a new life")
    laggard.checkpoint()
    assert [fact.text for fact in heedful.open(store).export()] == ["a new life"]
