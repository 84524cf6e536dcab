"""What a store promises when it is kept waiting, damaged, missing, or put back from a backup."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import pytest

from heedful import HeedfulError
from heedful.ports import LockingStore, StoreOptions
from heedful_conformance.on_a_store import OnAStore
from heedful_conformance.promises import explained
from heedful_conformance.store_files import contents_at
from heedful_conformance.store_scope import BackUp, OpenStore, Scope, entries, extend, read_all

Item = TypeVar("Item")

_NAME = "kit-spare"
_TIMEOUT = 0.2
_LONGEST_WAIT = 5.0  # Far above the time-out, so that a busy machine fails no store.


@explained
class FaultTests(OnAStore):
    def test_no_call_waits_past_the_timeout(self, scope: Scope) -> None:
        """Bound every wait by `options.timeout`, for a lock of yours or the driver's; then raise `busy`."""
        store, hasty, name = scope.open(), scope.open(timeout=_TIMEOUT), scope.name()
        head = extend(store, name, entries(1, 1))
        attempts: list[Future[None]] = []
        late: list[Future[None]] = []

        def write() -> None:
            try:
                if now := hasty.head(name):
                    hasty.append(name, now, entries(now.position + 1, 1))
            except HeedfulError as error:
                assert error.code in ("busy", "unavailable", "outcome_unknown"), error

        def stall() -> None:
            """Keep the first handle where it is, perhaps inside its lock, while the other writes."""
            if not late:
                attempts.append(pool.submit(write))
                late.extend(wait(attempts, _LONGEST_WAIT).not_done)

        with ThreadPoolExecutor(1) as pool:
            with suppress(HeedfulError):  # It may have lost its turn meanwhile.
                store.append(name, head, _Stalling(entries(2, 1), stall))
            store.save_snapshot(name, head, _Stalling([b"state"], stall))
            if isinstance(store, LockingStore):
                with store.write_lock(name):
                    stall()
        assert not late, f"with a time-out of {_TIMEOUT} s, a write still waited after {_LONGEST_WAIT} s"
        for attempt in attempts:
            attempt.result()

    def test_a_junk_file_is_corrupt_and_stays_as_it_is(self, open_spare_store: OpenStore | None) -> None:
        """Raise `corrupt` where the driver cannot make sense of a file, and write nothing to it. Keep
        `unavailable` for failures that may pass, since callers try those again."""
        with _written(open_spare_store) as (open_store, _, files):
            junk = {file: random.Random(0).randbytes(len(content)) for file, content in files.items()}
            _put(junk)
            with pytest.raises(HeedfulError) as failure, closing(open_store(StoreOptions())) as store:
                store.head(_NAME), store.read(_NAME, 0, 10)
            assert failure.value.code == "corrupt", f"junk gave `{failure.value.code}`: {failure.value}"
            largest = max(junk, key=lambda file: len(junk[file]))
            untouched = largest.read_bytes() == junk[largest]
            assert untouched, f"{largest} was changed"

    def test_a_read_only_handle_changes_no_stored_byte(self, open_spare_store: OpenStore | None) -> None:
        """With `options.read_only`, open the backend read-only, and run no set-up."""
        with _written(open_spare_store) as (open_store, location, files):
            with closing(open_store(StoreOptions(read_only=True))) as store:
                assert read_all(store, _NAME) == entries(1, 50)
            now = contents_at(location)
            assert [file for file, content in files.items() if now.get(file) != content] == []

    def test_without_create_a_missing_store_is_not_found_and_not_made(
        self, open_spare_store: OpenStore | None
    ) -> None:
        """Look for the store before the driver opens it, since most drivers create what they open."""
        with _written(open_spare_store) as (open_store, location, _):
            path = Path(location)
            aside = path.rename(path.with_name(f"aside-{path.name}"))
            try:
                with pytest.raises(HeedfulError) as failure:
                    open_store(StoreOptions(create=False)).close()
                assert (failure.value.code, path.exists()) == ("not_found", False)
            finally:
                if path.is_dir():
                    path.rename(aside.with_name(f"made-{path.name}"))
                aside.replace(path)

    def test_a_log_that_is_put_back_is_answered_from_as_it_was(
        self, scope: Scope, back_up: BackUp | None
    ) -> None:
        """Keep nothing of a log between calls, or check it each time: positions are used again."""
        if back_up is None:
            pytest.skip("the fixture `back_up` is not given")
        store, name = scope.open(), scope.name()
        head = extend(store, name, entries(1, 2))
        put_back = back_up(name)
        lost = extend(store, name, entries(3, 2, "lost"))
        assert (store.head(name), len(read_all(store, name))) == (lost, 4)
        put_back()
        other = scope.open()
        assert other.head(name) == head
        extend(other, name, entries(3, 2, "new"))
        assert read_all(store, name) == entries(1, 2) + entries(3, 2, "new")
        if lost.stamp:
            assert store.append(name, lost, entries(5, 1)) is None, "an append followed a lost history"
        assert extend(store, name, entries(5, 1)).position == 5


@contextmanager
def _written(open_store: OpenStore | None) -> Iterator[tuple[OpenStore, str, dict[Path, bytes]]]:
    """A closed store with one log, its location, and the files that the log went into."""
    if open_store is None:
        pytest.skip("there is no spare store on local files: see the fixture `open_spare_store`")
    with closing(open_store(StoreOptions())) as store:
        location = store.location
    before = contents_at(location)
    with closing(open_store(StoreOptions())) as store:
        extend(store, _NAME, entries(1, 50))
    files = {file: content for file, content in contents_at(location).items() if before.get(file) != content}
    try:
        if not files:
            pytest.skip("the store's `location` does not name the file or folder that it writes to")
        yield open_store, location, files
    finally:
        _put(files)
        with closing(open_store(StoreOptions())) as store:
            store.drop(_NAME)


def _put(contents: dict[Path, bytes]) -> None:
    for file, content in contents.items():
        file.write_bytes(content)


class _Stalling(list[Item]):
    """A list that calls *stall* whenever a loop over it begins."""

    def __init__(self, items: list[Item], stall: Callable[[], None]) -> None:
        super().__init__(items)
        self._stall = stall

    def __iter__(self) -> Iterator[Item]:
        self._stall()
        return super().__iter__()
