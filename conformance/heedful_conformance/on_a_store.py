"""The fixtures by which a suite is told of the store under test."""

import pytest

from heedful_conformance.store_scope import OpenStore, RawBytes


class OnAStore:
    @pytest.fixture
    def open_store(self) -> OpenStore:
        """A function of `StoreOptions` that returns a new handle on the same store at each call."""
        raise NotImplementedError("override the fixture `open_store`")

    @pytest.fixture
    def raw_bytes(self) -> RawBytes | None:
        """Optionally, a function that returns all that the backend holds, to search for erased bytes."""
        return None
