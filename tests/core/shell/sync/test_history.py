"""A handle notices that its log holds another history, however alike the two are."""

import copy

import pytest

import heedful
from heedful.log import codec
from heedful.shell.sync import commit
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused


class Rewindable:
    """Stands for a server whose data can be swapped. With *stamps* false, it predates them."""

    def __init__(self, *, stamps):
        self.data, self._stamps = InMemoryStore(), stamps
        self.location, self.max_batch = self.data.location, self.data.max_batch
        for method in "heads", "read", "erase", "save_snapshot", "load_snapshot", "drop", "close":
            setattr(self, method, lambda *arguments, method=method: getattr(self.data, method)(*arguments))

    def head(self, name):
        return self._shown(self.data.head(name))

    def append(self, name, expected, entries):
        return self._shown(self.data.append(name, self._shown(expected), entries))

    def backup(self):
        backup = InMemoryStore()
        backup._heads, backup._entries = copy.deepcopy((self.data._heads, self.data._entries))
        return backup

    def _shown(self, head):
        return (
            head if self._stamps else head and heedful.ports.Head(head.log_id, head.position, head.erasures)
        )


@pytest.fixture(params=[True, False], ids=["stamps", "no stamps"])
def store(request):
    return Rewindable(stamps=request.param)


def texts(memory):
    return [fact.text for fact in memory.facts()]


def batch(*texts):
    return [{"text": text} for text in texts]


def as_the_last_release_prepared(store, head, events):
    events[0].skeleton.commit = commit.os.urandom(8).hex()
    return codec.encode_entries(events, 0 if head is None else head.position)


@pytest.mark.parametrize("older_writers", [False, True])
def test_histories_that_end_in_the_same_event_are_told_apart(store, clock, monkeypatch, older_writers):
    if older_writers:
        monkeypatch.setattr(commit, "prepare", as_the_last_release_prepared)
    live = heedful.open(store, clock=clock)
    backup = store.backup()
    live.remember_many(batch("lost", "same"))
    live.checkpoint()
    lost_snapshot, store.data = store.load_snapshot("default"), backup
    heedful.open(store, clock=clock).remember_many(batch("kept", "same"))
    store.save_snapshot("default", store.head("default"), [lost_snapshot])
    assert texts(live) == texts(heedful.open(store, clock=clock)) == ["kept", "same"]


def test_a_rewind_is_noticed_after_the_entry_that_would_show_it_was_erased(store):
    live = heedful.open(store)
    backup = store.backup()
    live.remember("lost")
    store.data = backup
    other = heedful.open(store)
    other.notice("thanks")
    other.maintain()
    assert texts(live) == []
    assert live.remember("new").id == 0


def test_a_rewind_between_two_pages_is_noticed(store):
    live, writer = heedful.open(store), heedful.open(store)
    backup = store.backup()
    writer.remember_many(batch("lost 1", "lost 2", "lost 3"))
    lost, store.data = store.data, backup
    writer.remember_many(batch("kept 1", "kept 2", "kept 3"))
    store.data = lost

    def read_and_rewind(name, after, limit):
        page, store.data = store.data.read(name, after, min(limit, 2)), store.data if limit == 1 else backup
        return page

    store.read = read_and_rewind
    assert texts(live) == ["kept 1", "kept 2", "kept 3"]


def test_an_append_whose_reply_was_lost_in_a_failover_is_decided_again(store):
    live = heedful.open(store)
    standby = store.backup()
    live.remember("lost")

    def fail_over(*_):
        del store.append
        store.data = standby
        heedful.open(store).set_policy(mode="off")
        raise heedful.HeedfulError("outcome_unknown", "the server went away")

    store.append = fail_over
    assert live.remember("retried").id == 0
    live.verify()


def test_a_pinned_handle_outlasts_the_erasure_of_its_last_entry(store):
    live = heedful.open(store)
    live.remember_many(batch("kept", "forgotten"))
    live.observe("thanks")
    live.notice("thanks again")
    live.maintain()
    pinned = heedful.open(store, pinned=True)
    live.forget(1)
    live.maintain()
    assert texts(pinned) == ["kept"]


def test_a_pinned_handle_honours_forgetting_at_positions_that_were_used_again(store):
    live = heedful.open(store)
    live.remember("secret")
    pinned, backup = heedful.open(store, pinned=True), store.backup()
    live.remember_many(batch("lost 1", "lost 2"))
    assert texts(pinned) == ["secret"]
    store.data = backup
    live.forget(0)
    assert texts(pinned) == []
    store.drop("default")
    with refused("not_found"):
        pinned.facts()
