import pytest

from heedful_adapters.stores.journal.store import JournalStore
from heedful_adapters.stores.memory import InMemoryStore
from heedful_adapters.stores.sqlite.store import SQLiteStore
from heedful_conformance import StoreSuite
from tests.support.files import bytes_under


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


class TestJournalStore(OnFiles):
    @pytest.fixture
    def open_store(self, tmp_path):
        return lambda options: JournalStore(f"journal://{tmp_path}", options)
