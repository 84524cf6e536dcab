from functools import partial

import pytest

from heedful_adapters.stores.journal.store import JournalStore
from heedful_adapters.stores.memory import InMemoryStore
from heedful_adapters.stores.sqlite.store import SQLiteStore
from heedful_conformance import StoreSuite
from tests.support.files import bytes_under
from tests.support.local_stores import back_up_journal, back_up_sqlite


class TestInMemoryStore(StoreSuite):
    @pytest.fixture
    def open_store(self):
        store = InMemoryStore()
        return lambda options: store


class OnFiles(StoreSuite):
    @pytest.fixture
    def raw_bytes(self, tmp_path):
        return lambda: bytes_under(tmp_path)


class TestSQLiteStore(OnFiles):
    @pytest.fixture
    def open_store(self, tmp_path):
        return lambda options: SQLiteStore(str(tmp_path / "agent.db"), options)

    @pytest.fixture
    def back_up(self, tmp_path):
        return partial(back_up_sqlite, tmp_path / "agent.db")


class TestJournalStore(OnFiles):
    @pytest.fixture
    def open_store(self, tmp_path):
        return lambda options: JournalStore(f"journal://{tmp_path}", options)

    @pytest.fixture
    def back_up(self, tmp_path):
        return partial(back_up_journal, tmp_path)
