"""The tests that `run` has pytest collect."""

import os

import pytest

import heedful_conformance
from heedful_conformance.runner import URL_VARIABLE, is_shared, opener
from heedful_conformance.store_scope import OpenStore


class _AtURL:
    @pytest.fixture
    def open_store(self) -> OpenStore:
        return opener(os.environ[URL_VARIABLE])

    @pytest.fixture
    def shared_url(self) -> str | None:
        url = os.environ[URL_VARIABLE]
        return url if is_shared(url) else None


class TestStore(_AtURL, heedful_conformance.StoreSuite):
    pass


class TestBehaviour(_AtURL, heedful_conformance.BehaviourSuite):
    pass
