"""What a write asks of the store, and how long it makes others wait."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused

NO_SNAPSHOTS = {"maintenance": {"checkpoint_every": 0}}


class Locking(InMemoryStore):
    def __init__(self):
        super().__init__()
        self.calls, self.locked, self.entries_read = [], False, {True: 0, False: 0}

    @contextmanager
    def write_lock(self, name):
        self.calls.append("write_lock")
        self.locked = True
        try:
            yield
        finally:
            self.locked = False

    def head(self, name):
        self.calls.append("head")
        return super().head(name)

    def append(self, *arguments):
        self.calls.append("append")
        return super().append(*arguments)

    def read(self, *arguments):
        page = super().read(*arguments)
        self.entries_read[self.locked] += len(page)
        return page


@pytest.fixture
def store():
    return Locking()


def calls_of(store, write):
    store.calls.clear()
    write()
    return store.calls


def test_a_lone_writer_only_appends(store):
    mem = heedful.open(store)
    mem.remember("first")
    assert calls_of(store, lambda: mem.remember("second", request_id="r")) == ["append"]


def test_a_first_write_that_follows_the_opening_only_appends(store):
    heedful.open(store).remember("first")
    mem = heedful.open(store)
    assert calls_of(store, lambda: mem.remember("second")) == ["append"]


def test_writers_that_alternate_take_the_lock(store):
    one, other = heedful.open(store), heedful.open(store)
    assert [memory.remember("a fact").id for memory in (one, other) * 3] == list(range(6))
    assert calls_of(store, lambda: one.remember("a fact")) == ["write_lock", "head", "append"]


def test_an_outdated_state_never_gives_the_answer(store):
    one, other = heedful.open(store), heedful.open(store)
    one.remember("first")
    other.remember("second")
    assert one.revise(1, "refused at first, for there was no such fact").id == 2
    one.remember("alone again")
    other.remember("nothing to do at first")
    assert one.forget(4)


@pytest.mark.parametrize("snapshot", [False, True])
def test_a_lagging_writer_catches_up_outside_the_lock(store, snapshot):
    lagging, importer = (heedful.open(store, config=NO_SNAPSHOTS) for _ in range(2))
    importer.remember_many({"text": f"fact {n}"} for n in range(2000))
    if snapshot:
        importer.checkpoint()
    assert lagging.remember("late").id == 2000
    assert store.entries_read[True] < 10
    assert (store.entries_read[False] < 10) == snapshot


def test_threads_behind_a_stuck_write_all_give_up_after_one_time_out():
    stuck, release = threading.Event(), threading.Event()

    class Stuck(InMemoryStore):
        def append(self, name, expected, entries):
            if expected:
                stuck.set()
                release.wait(60)
            return super().append(name, expected, entries)

    def write(_):
        with refused("busy"):
            mem.remember("queued")

    mem = heedful.open(Stuck(), config={"database": {"timeout": 0.05}})
    with ThreadPoolExecutor(6) as threads:
        first = threads.submit(mem.remember, "first")
        assert stuck.wait(60)
        list(threads.map(write, range(5)))
        release.set()
        assert first.result().id == 0
    assert mem.stats().facts == 1


def test_a_slow_dump_blocks_no_other_call_and_shows_one_moment(mem):
    mem.remember("before")

    class Slow(io.BytesIO):
        def write(self, line):
            other_thread.submit(lambda: (mem.remember("during"), mem.recall("before"))).result(60)
            return super().write(line)

    with ThreadPoolExecutor(1) as other_thread:
        mem.dump(file := Slow())
    assert (b"before" in file.getvalue(), b"during" in file.getvalue()) == (True, False)


def test_a_writer_leaves_the_stores_lock_while_a_reader_has_the_state():
    reading, left = threading.Event(), threading.Event()

    class OneConnection(Locking):
        """A reader that is catching up gets no page until the writer has given the connection back."""

        @contextmanager
        def write_lock(self, name):
            with super().write_lock(name):
                yield
            if reading.is_set():
                left.set()

        def read(self, *arguments):
            if threading.current_thread() is not threading.main_thread():
                reading.set()
                assert left.wait(60)
            return super().read(*arguments)

    mem, other = (heedful.open(store) for store in [OneConnection()] * 2)
    other.remember("first")
    with ThreadPoolExecutor(1) as thread:
        reader = thread.submit(mem.facts)
        assert reading.wait(60)
        assert mem.remember("second").id == 1
        assert len(reader.result()) == 1


def test_a_stream_of_readers_does_not_starve_a_writer():
    connection, has_state = threading.Lock(), threading.Event()

    def clock():
        """A reader asks the time while it has the state, and here it then waits for the connection."""
        if threading.current_thread() is not threading.main_thread():
            has_state.set()
            with connection:
                pass
        return datetime.now(UTC)

    class OneConnection(Locking):
        @contextmanager
        def write_lock(self, name):
            with connection, super().write_lock(name):
                if self.calls.count("write_lock") < 8:
                    has_state.clear()
                    readers.submit(mem.facts)
                    has_state.wait(0.2)
                yield

    store = OneConnection()
    with ThreadPoolExecutor(1) as readers:
        mem = heedful.open(store, clock=clock)
        assert calls_of(store, lambda: mem.remember("first")).count("write_lock") <= 4
    assert len(mem.facts()) == 1
