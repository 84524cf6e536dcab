"""The promises of `MemoryStore`, a test each. A test's docstring is shown when it fails."""

import random
import secrets
from collections.abc import Iterator, Sequence
from functools import partial
from threading import Event
from typing import Any

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from heedful import HeedfulError
from heedful.ports import Entry, Head, MemoryStore
from heedful_conformance.promises import explained
from heedful_conformance.store_abilities import AbilityTests
from heedful_conformance.store_faults import FaultTests
from heedful_conformance.store_model import StoreMachine
from heedful_conformance.store_scope import (
    Scope,
    entries,
    erased,
    extend,
    race,
    read_all,
    snapshot_of,
)


@explained
class StoreSuite(FaultTests, AbilityTests):
    """Subclass it under a name that starts with `Test`, and override the fixture `open_store`.

    It writes only to logs with a random prefix, and drops them, so it may run on a live backend.
    """

    histories = 15
    """How many random histories the state machine tries."""

    # Opening and closing

    def test_it_is_a_memory_store_with_a_location(self, scope: Scope) -> None:
        """Give the store every member of `heedful.ports.MemoryStore`, `location` and `max_batch` too."""
        store = scope.open()
        assert isinstance(store, MemoryStore)
        assert isinstance(store.location, str) and store.location

    def test_closing_twice_is_fine_and_leaves_other_handles_open(self, scope: Scope) -> None:
        """In `close`, release only what this handle holds, and do nothing the second time."""
        store, other, name = scope.open(), scope.open(), scope.name()
        head = extend(store, name, entries(1, 1))
        store.close()
        store.close()
        assert other.head(name) == head

    def test_a_read_only_handle_sees_later_appends(self, scope: Scope) -> None:
        """Let a read-only handle open beside a writer, and ask the backend afresh at each call."""
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 1))
        store.save_snapshot(name, head, [b"state"])
        reader = scope.open(read_only=True)
        assert (reader.head(name), snapshot_of(reader, name)) == (head, b"state")
        head = extend(store, name, entries(2, 1))
        assert (reader.head(name), read_all(reader, name)) == (head, entries(1, 2))

    # Heads and names

    def test_no_log_has_no_head_entries_or_snapshot(self, scope: Scope) -> None:
        """For an unknown name, return None from `head` and `load_snapshot`, and no entries from `read`."""
        store, name = scope.open(), scope.name()
        assert (store.head(name), list(store.read(name, 0, 10)), store.load_snapshot(name)) == (
            None,
            [],
            None,
        )
        assert name not in store.heads()

    def test_head_has_every_append_that_returned_before(self, scope: Scope) -> None:
        """Read the head from the backend at each call: other handles and processes append too."""
        store, other, name = scope.open(), scope.open(), scope.name()
        assert other.head(name) is None
        for first in (1, 3, 5):
            head = extend(store, name, entries(first, 2))
            assert head.position == first + 1
            assert store.head(name) == other.head(name) == head

    def test_heads_has_the_head_of_every_log(self, scope: Scope) -> None:
        """List every log, each with the same `Head` that `head` gives."""
        store = scope.open()
        written = {scope.name(str(n)): extend(store, scope.name(str(n)), entries(1, n)) for n in (2, 1, 3)}
        assert {name: head for name, head in scope.open().heads().items() if scope.prefix in name} == written

    def test_logs_never_see_each_other(self, scope: Scope) -> None:
        """Match a name exactly and whole, not by prefix, by `LIKE` or cut short."""
        store = scope.open()
        longest = "a" * (63 - len(scope.prefix))
        names = [scope.name(ending) for ending in ("a", "a-1", "a_1", "a1", longest + "a", longest + "b")]
        names += [scope.name("a", start=start) for start in "_0"]
        for name in names:
            assert store.head(name) is None
            assert store.save_snapshot(name, extend(store, name, entries(1, 3, name)), [name.encode()])
        heads = store.heads()
        store.erase(names[2], heads[names[2]].log_id, [1], [2])
        store.drop(names[0])
        for name in (names[1], *names[3:]):
            assert store.head(name) == heads[name]
            assert (read_all(store, name), snapshot_of(store, name)) == (entries(1, 3, name), name.encode())

    def test_a_log_made_again_has_another_id(self, scope: Scope) -> None:
        """Choose `log_id` at random whenever an append creates a log, and compare it in `append`."""
        store, other, name = scope.open(), scope.open(), scope.name()
        old = extend(store, name, entries(1, 2, "old"))
        assert read_all(other, name) == entries(1, 2, "old")
        store.drop(name)
        new = extend(store, name, entries(1, 2, "new"))
        assert new.log_id != old.log_id
        assert other.append(name, old, entries(3, 1)) is None
        assert (other.head(name), read_all(other, name)) == (new, entries(1, 2, "new"))

    # Appending and reading

    def test_the_three_parts_are_kept_exactly(self, scope: Scope) -> None:
        """Keep each part as bytes or plain text, never as parsed JSON, and return `bytes`."""
        texts = [
            " a\r\n\t ",
            '{"b": 1.0, "a": 1e2, "a": "\\u0000"}',
            "e\u0301 é 鸭 🦆 \ufeff\uffff",
            "'; --%s\\",
            "007",
        ]
        batch = [Entry(n, text.encode(), text.encode(), bytes(range(256))) for n, text in enumerate(texts, 1)]
        batch += [Entry(6, b"bare"), Entry(7, b"s", b"", b"\0\0"), Entry(8, b"s", b"null")]
        extend(scope.open(), scope.name(), batch)
        found = read_all(scope.open(), scope.name())
        assert found == batch
        assert {type(part) for e in found for part in (e.skeleton, e.payload, e.vector)} == {bytes}

    def test_the_parts_may_reach_4_mib(self, scope: Scope) -> None:
        """Use a type with no lower limit, or split a large entry and join it again in `read`."""
        text = "a鸭".encode() * (2**20 - 2048)
        batch = [Entry(1, b"s", text, bytes(8191)), Entry(2, text), Entry(3, b"small")]
        store = scope.open()
        for entry in batch:
            extend(store, scope.name(), [entry])
        kept = read_all(scope.open(), scope.name()) == batch  # Apart, or pytest would print a 4 MiB diff.
        assert kept

    def test_an_append_is_durable(self, scope: Scope) -> None:
        """Commit before `append` returns."""
        store, name = scope.open(), scope.name()
        extend(store, name, entries(1, 3))
        head = extend(store, name, entries(4, 1))
        store.close()
        store = scope.open()
        assert (store.head(name), read_all(store, name)) == (head, entries(1, 4))

    def test_an_append_stores_all_of_a_large_batch(self, scope: Scope) -> None:
        """Write the whole batch in one transaction, or lower `max_batch`."""
        store, name = scope.open(), scope.name()
        batch = entries(1, min(store.max_batch, 2500))
        assert extend(store, name, batch).position == len(batch)
        assert read_all(scope.open(), name, limit=10_000) == batch

    def test_more_than_max_batch_is_limit_exceeded(self, scope: Scope) -> None:
        """Check `len(entries)` first, and raise `limit_exceeded` before anything is written."""
        store, name = scope.open(), scope.name()
        with pytest.raises(HeedfulError) as refusal:
            store.append(name, None, _LazyEntries(store.max_batch + 1))
        assert (refusal.value.code, store.head(name)) == ("limit_exceeded", None)

    def test_an_append_at_another_head_stores_nothing(self, scope: Scope) -> None:
        """Return None unless `heedful.ports.as_expected(head, expected)`."""
        store, name = scope.open(), scope.name()
        assert store.append(name, Head("unknown", 1), entries(2, 1)) is None
        assert store.head(name) is None
        old = extend(store, name, entries(1, 2))
        head = extend(store, name, entries(3, 1))
        for expected in (None, old, Head(head.log_id, 4), Head("unknown", 3)):
            assert (
                store.append(name, expected, entries(expected.position + 1 if expected else 1, 4, "late"))
                is None
            )
        assert (store.head(name), read_all(store, name)) == (head, entries(1, 3))

    def test_an_append_does_not_compare_erasures(self, scope: Scope) -> None:
        """Compare heads with `as_expected`, not `==`, and return the stored count of erasures."""
        store, name = scope.open(), scope.name()
        old = extend(store, name, entries(1, 2))
        scope.open().erase(name, old.log_id, [1], [])
        new = store.append(name, old, entries(3, 1))
        assert new is not None and new == store.head(name)
        assert new.position == 3 and new.erasures > old.erasures

    def test_read_gives_entries_in_order_with_none_missed(self, scope: Scope) -> None:
        """Return entries whose position is above `after`, by position, and at most `limit` of them."""
        store, name = scope.open(), scope.name()
        for first, count in ((1, 1), (2, 9), (11, 4)):
            extend(store, name, entries(first, count))
        for after, limit in ((0, 1), (0, 4), (1, 100), (5, 3), (10, 2), (13, 1), (14, 5), (99, 5)):
            assert read_all(store, name, after, limit) == entries(1, 14)[after:]

    def test_a_page_is_empty_only_at_the_end(self, scope: Scope) -> None:
        """Let `limit` count entries, not positions: an erasure leaves gaps."""
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 40))
        store.erase(name, head.log_id, [], range(2, 40))
        assert [entry.position for entry in read_all(store, name, limit=2)] == [1, 40]

    # Erasing and dropping

    def test_erase_empties_and_removes_and_other_entries_keep_their_positions(self, scope: Scope) -> None:
        """Empty payload and vector at `payloads`, delete `entries`, and renumber nothing."""
        store, other, name = scope.open(), scope.open(), scope.name()
        head = extend(store, name, entries(1, 8))
        assert read_all(other, name) == entries(1, 8)
        for _ in range(2):  # It may be repeated.
            store.erase(name, head.log_id, [2, 5, 7], [1, 4, 5])
            assert read_all(other, name) == erased(entries(1, 8), [2, 7], [1, 4, 5])
        assert extend(other, name, entries(9, 1)).position == 9
        assert read_all(store, name, 7) == entries(8, 2)

    def test_erasures_grows_and_the_snapshot_goes_with_every_erase(self, scope: Scope) -> None:
        """Raise `erasures` and delete the snapshot in every `erase`, even one with no positions."""
        store, other, name = scope.open(), scope.open(), scope.name()
        before = extend(store, name, entries(1, 3))
        for payloads, removed in (([1], []), ([], [2]), ([], [])):
            assert other.save_snapshot(name, before, [b"state"])
            store.erase(name, before.log_id, payloads, removed)
            after = other.head(name)
            assert after is not None and after.erasures > before.erasures
            assert (after.log_id, after.position, other.load_snapshot(name)) == (before.log_id, 3, None)
            before = after

    def test_erase_does_nothing_if_the_id_differs(self, scope: Scope) -> None:
        """Compare `log_id` first, in the same transaction."""
        store, name = scope.open(), scope.name()
        store.erase(name, "unknown", [1], [])
        assert store.head(name) is None
        head = extend(store, name, entries(1, 3))
        store.save_snapshot(name, head, [b"state"])
        store.erase(name, "unknown", [1], [2])
        assert (store.head(name), read_all(store, name), snapshot_of(store, name)) == (
            head,
            entries(1, 3),
            b"state",
        )

    def test_no_copy_of_what_was_erased_or_dropped_remains(self, scope: Scope) -> None:
        """Most engines keep deleted bytes in free pages or a write-ahead log. End `erase` and `drop` by
        overwriting those, or by swapping in a compact copy."""
        if scope.raw_bytes is None:
            pytest.skip("the fixture `raw_bytes` is not given")
        store, other, name = scope.open(), scope.open(), scope.name()
        payload, vector, whole, snapshot, kept = [secrets.token_hex(12).encode() for _ in range(5)]
        erasable = {"an emptied payload": payload, "an emptied vector": vector, "a removed entry": whole}
        marks = {**erasable, "the snapshot": snapshot, "an entry that was not erased": kept}

        def found(raw: bytes) -> list[str]:
            return [what for what, mark in marks.items() if mark in raw]

        extend(store, name, [Entry(1, b"s", payload * 300, vector), Entry(2, whole, whole, whole)])
        head = extend(store, name, [Entry(3, kept, kept), *entries(4, 60)])
        other.save_snapshot(name, head, [snapshot])
        if not {"an emptied payload", "an entry that was not erased"} <= set(found(scope.raw_bytes())):
            pytest.fail("`raw_bytes` is blind: it must show stored text as it is, with no compression")
        store.erase(name, head.log_id, [1], [2])
        if left := [what for what in found(scope.raw_bytes()) if marks[what] != kept]:
            pytest.fail(f"after `erase`, the backend still holds {' and '.join(left)}")
        other.save_snapshot(name, extend(other, name, entries(64, 1)), [snapshot])
        store.drop(name)
        if left := found(scope.raw_bytes()):
            pytest.fail(f"after `drop`, the backend still holds {' and '.join(left)}")

    def test_drop_removes_the_log_and_its_snapshot(self, scope: Scope) -> None:
        """Delete the head, the entries and the snapshot, and do nothing if there are none."""
        store, other, name = scope.open(), scope.open(), scope.name()
        other.save_snapshot(name, extend(other, name, entries(1, 3)), [b"state"])
        for _ in range(2):
            store.drop(name)
            assert (other.head(name), read_all(other, name), other.load_snapshot(name)) == (None, [], None)
            assert name not in other.heads()
        extend(other, name, entries(1, 1, "new"))
        assert (read_all(store, name), store.load_snapshot(name)) == (entries(1, 1, "new"), None)

    # Snapshots

    def test_a_snapshot_is_replaced_by_the_joined_chunks(self, scope: Scope) -> None:
        """Join the chunks, which may be memoryviews, return True, and ignore `head.position`."""
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 1))
        extend(store, name, entries(2, 1))  # A later append does not make the head too old.
        large = random.Random(0).randbytes(2_500_000)
        for content in (large, b"small"):
            chunks: list[bytes | memoryview] = [content[:3], b"", memoryview(content)[3:]]
            assert store.save_snapshot(name, head, iter(chunks)) is True
            kept = snapshot_of(scope.open(), name) == content
            assert kept

    def test_a_snapshot_is_saved_whole_or_not_at_all(self, scope: Scope) -> None:
        """Put the new snapshot in place in one step, only after the last chunk has come."""
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 1))
        store.save_snapshot(name, head, [b"old"])

        def interrupted() -> Iterator[bytes]:
            yield bytes(1_500_000)
            raise _Interrupted

        with pytest.raises((_Interrupted, HeedfulError)):
            store.save_snapshot(name, head, interrupted())
        assert snapshot_of(store, name) == b"old"

    def test_a_snapshot_from_before_an_erasure_or_a_drop_is_refused(self, scope: Scope) -> None:
        """Return False unless the log's id and `erasures` are still those of `head`."""
        store, other, name = scope.open(), scope.open(), scope.name()
        head = extend(store, name, entries(1, 2))
        for change in (
            lambda: other.erase(name, head.log_id, [1], []),
            lambda: other.drop(name),
            lambda: extend(other, name, entries(1, 2)),
        ):
            change()
            assert store.save_snapshot(name, head, [b"stale"]) is False
            assert store.load_snapshot(name) is None

    def test_a_snapshot_overtaken_by_an_erasure_is_not_kept(self, scope: Scope) -> None:
        """Check `erasures` after the last chunk has come, in the step that stores the snapshot."""
        store, other, name = scope.open(), scope.open(), scope.name()
        head = extend(store, name, entries(1, 2))
        mark, begun, done = secrets.token_hex(12).encode(), Event(), Event()

        def slow_chunks() -> Iterator[bytes]:
            yield mark * 1000
            begun.set()
            done.wait(1)  # Bounded, since a store may make the erasure wait for the save.
            yield mark

        def erase() -> None:
            begun.wait(5)
            other.erase(name, head.log_id, [1], [])
            done.set()

        race(lambda: store.save_snapshot(name, head, slow_chunks()), erase)
        assert store.load_snapshot(name) is None
        assert scope.raw_bytes is None or scope.raw_bytes().count(mark) == 0

    def test_a_snapshot_view_stays_valid(self, scope: Scope) -> None:
        """Return a `memoryview` of bytes of its own, not of the driver's buffer."""
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 2))
        store.save_snapshot(name, head, [b"first" * 2000])
        view = store.load_snapshot(name)
        store.save_snapshot(name, head, [b"other" * 2000])
        store.erase(name, head.log_id, [1], [])
        store.drop(name)
        store.close()
        assert isinstance(view, memoryview) and bytes(view) == b"first" * 2000

    # Races

    def test_of_racing_appends_at_one_head_exactly_one_lands(self, scope: Scope) -> None:
        """Check the head and write in one atomic step, and return None, not an error, to the losers."""
        stores, name = [scope.open(), scope.open()] * 2, scope.name()
        log: list[Entry] = []
        for _ in range(8):
            head = stores[0].head(name)
            batches = [entries(len(log) + 1, 2, f"writer {n}") for n in range(len(stores))]
            heads = race(*(partial(s.append, name, head, b) for s, b in zip(stores, batches, strict=True)))
            winners = [batch for batch, new in zip(batches, heads, strict=True) if new]
            assert len(winners) == 1
            log += winners[0]
        assert read_all(stores[1], name) == log

    def test_a_reader_never_sees_part_of_an_append(self, scope: Scope) -> None:
        """Commit the entries and the head together."""
        store, other, name, done = scope.open(), scope.open(), scope.name(), Event()

        def write() -> None:
            try:
                for first in range(1, 200, 20):
                    extend(store, name, entries(first, 20))
            finally:
                done.set()

        def follow(reader: MemoryStore) -> None:
            while not done.wait(0.0002):
                head = reader.head(name)
                seen = read_all(reader, name)
                assert seen == entries(1, len(seen)) and len(seen) % 20 == 0
                assert head is None or (head.position % 20 == 0 and head.position <= len(seen))

        race(write, partial(follow, store), partial(follow, other))

    def test_an_erasure_loses_no_racing_append(self, scope: Scope) -> None:
        """In `erase`, exclude appends, and do not write back a head that was read before."""
        store, other, name = scope.open(), scope.open(), scope.name()
        head = extend(store, name, entries(1, 6))

        def erase() -> None:
            for n in range(1, 6):
                other.erase(name, head.log_id, [n], [])

        race(lambda: [extend(store, name, entries(n, 1)) for n in range(7, 27)], erase)
        assert read_all(store, name) == erased(entries(1, 26), range(1, 6), [])

    def test_any_history_matches_a_model(self, scope: Scope) -> None:
        """Mend the other failures first. Otherwise repeat the steps that are listed above."""
        run_state_machine_as_test(
            lambda: StoreMachine(scope),  # type: ignore[arg-type]
            settings=settings(
                max_examples=self.histories,
                stateful_step_count=25,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[
                    Phase.generate
                ],  # Shrinking takes minutes on a live backend, and histories are short.
                suppress_health_check=list(HealthCheck),
            ),
        )


class _Interrupted(Exception):
    pass


class _LazyEntries(Sequence[Entry]):
    """A batch that may be too large to build."""

    def __init__(self, count: int) -> None:
        self._positions = range(1, count + 1)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        picked = self._positions[index]
        return [Entry(n, b"s") for n in picked] if isinstance(picked, range) else Entry(picked, b"s")
