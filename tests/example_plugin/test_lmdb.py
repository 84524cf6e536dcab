import pytest

from heedful_conformance import StoreSuite


class TestLMDBStore(StoreSuite):
    @pytest.fixture
    def open_store(self, tmp_path):
        from heedful_lmdb import open_store

        return lambda options: open_store(f"lmdb://{tmp_path}", options)

    @pytest.fixture
    def raw_bytes(self, tmp_path):
        return lambda: b"".join(file.read_bytes() for file in tmp_path.iterdir())
