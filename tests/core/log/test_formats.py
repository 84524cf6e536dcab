"""An entry is stamped with the oldest format that can read it."""

import io
import json

import pytest

import heedful
from heedful.log import formats
from heedful_adapters.stores.memory import InMemoryStore
from tests.core.log import released
from tests.support.clock import Clock


@pytest.fixture
def store():
    return InMemoryStore()


@pytest.fixture
def mem(store):
    with heedful.open(store, clock=Clock()) as memory:
        yield memory


def needed(mem, store):
    """The format of the log, and that of its dump."""
    mem.dump(dump := io.BytesIO())
    stamps = [json.loads(entry.skeleton)[0] for entry in store.read("default", 0, 10_000)]
    return max(stamps), json.loads(dump.getvalue().splitlines()[0])["format"]


def test_a_memory_that_uses_nothing_new_stays_in_the_first_format(mem, store):
    for number in range(len(released.CALLS)):
        released.call(mem, number)
    mem.notice("I'm allergic to peanuts.", actor="kim")
    mem.maintain()
    assert needed(mem, store) == (1, 1)


@pytest.mark.parametrize(
    "use",
    [
        lambda mem: mem.remember("the party", occurs_at="2026-07-01"),
        lambda mem: mem.alias("Bob", "Robert"),
        lambda mem: mem.opt_out("kim"),
        lambda mem: (mem.end(mem.remember("tea", valid_from="2020-01-01").id), mem.undo_end(0)),
    ],
)
def test_what_is_new_needs_the_second(mem, store, use):
    use(mem)
    assert needed(mem, store) == (2, 2)


def test_a_later_format_is_refused_and_left_as_it_is(mem, store, monkeypatch):
    mem.alias("Bob", "Robert")
    before = store.read("default", 0, 100)
    monkeypatch.setattr(formats, "NEWEST", 1)
    with pytest.raises(heedful.HeedfulError, match="upgrade heedful") as raised:
        heedful.open(store)
    assert (raised.value.code, store.read("default", 0, 100)) == ("newer_format", before)
