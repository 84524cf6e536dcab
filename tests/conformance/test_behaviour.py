"""The product's behaviour on each of the five stores. Choose one by its name, as in `-k postgres`."""

from functools import partial

import pytest

from heedful_conformance import BehaviourSuite
from heedful_conformance.runner import is_shared, opener
from tests.support import postgres
from tests.support.files import bytes_under


class AtURL(BehaviourSuite):
    @pytest.fixture
    def open_store(self, url):
        return opener(url)

    @pytest.fixture
    def shared_url(self, url):
        return url if is_shared(url) else None


class OnFiles(AtURL):
    histories = 6

    @pytest.fixture
    def raw_bytes(self, tmp_path):
        return partial(bytes_under, tmp_path)


class TestMemoryBehaviour(AtURL):
    histories = 40

    @pytest.fixture
    def url(self):
        return "memory://"


class TestSQLiteBehaviour(OnFiles):
    @pytest.fixture
    def url(self, tmp_path):
        return str(tmp_path / "agent.db")


class TestJournalBehaviour(OnFiles):
    @pytest.fixture
    def url(self, tmp_path):
        return f"journal://{tmp_path}"


class TestPostgresBehaviour(AtURL):
    histories = 3

    @pytest.fixture
    def url(self, postgres_url):
        return postgres_url

    @pytest.fixture
    def raw_bytes(self, url):
        return partial(postgres.stored_bytes, url)


class TestConvexBehaviour(AtURL):
    histories = 2

    @pytest.fixture
    def url(self, convex_url):
        return convex_url
