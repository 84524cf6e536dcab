"""The fixtures by which a suite is told of the store under test."""

from collections.abc import Iterator
from contextlib import closing

import pytest

from heedful.ports import StoreOptions
from heedful_conformance import store_files
from heedful_conformance.store_scope import BackUp, OpenStore, RawBytes, Scope


class OnAStore:
    @pytest.fixture
    def open_store(self) -> OpenStore:
        """A function of `StoreOptions` that returns a new handle on the same store at each call."""
        raise NotImplementedError("override the fixture `open_store`")

    @pytest.fixture
    def raw_bytes(self) -> RawBytes | None:
        """Optionally, a function that returns all that the backend holds, to search for erased bytes."""
        return None

    @pytest.fixture
    def back_up(self) -> BackUp | None:
        """Optionally, a function that backs up the named log, or more, and returns one that puts it back.

        Both run while handles are open, so they use what the backend offers for that.
        """
        return None

    @pytest.fixture
    def open_spare_store(self, open_store: OpenStore) -> OpenStore | None:
        """Like `open_store`, for a store on local files that the suite may damage.

        By default it is the store under test, if that is empty and in the system's temporary folder.
        """
        with closing(open_store(StoreOptions())) as store:
            return open_store if store_files.is_temporary(store.location) and not store.heads() else None

    @pytest.fixture
    def scope(self, open_store: OpenStore, raw_bytes: RawBytes | None) -> Iterator[Scope]:
        with closing(Scope(open_store, raw_bytes)) as scope:
            yield scope
