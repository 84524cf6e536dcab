"""The product's behaviour on each of the five stores. Choose one by its name, as in `-k postgres`."""

from functools import partial

import pytest

from heedful.ports import StoreOptions
from heedful_conformance import BehaviourSuite
from heedful_conformance.runner import is_shared, opener
from tests.support import convex, postgres
from tests.support.files import bytes_under
from tests.support.local_stores import back_up_journal, back_up_sqlite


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

    @pytest.fixture
    def raw_bytes(self, open_store):
        return lambda: repr(vars(open_store(StoreOptions()))).encode()


class TestSQLiteBehaviour(OnFiles):
    @pytest.fixture
    def url(self, tmp_path):
        return str(tmp_path / "agent.db")

    @pytest.fixture
    def back_up(self, url):
        return partial(back_up_sqlite, url)


class TestJournalBehaviour(OnFiles):
    @pytest.fixture
    def url(self, tmp_path):
        return f"journal://{tmp_path}"

    @pytest.fixture
    def back_up(self, tmp_path):
        return partial(back_up_journal, tmp_path)


class TestPostgresBehaviour(AtURL):
    histories = 3

    @pytest.fixture
    def url(self, postgres_url):
        return postgres_url

    @pytest.fixture
    def raw_bytes(self, url):
        return partial(postgres.stored_bytes, url)

    @pytest.fixture
    def back_up(self, url):
        return partial(postgres.back_up, url)


class TestConvexBehaviour(AtURL):
    histories = 2

    @pytest.fixture
    def url(self, convex_url):
        return convex_url

    @pytest.fixture
    def raw_bytes(self, url):
        return None if convex.IS_REAL else partial(convex.stored_bytes, url)

    @pytest.fixture
    def back_up(self, url):
        return None if convex.IS_REAL else partial(convex.back_up, url)
