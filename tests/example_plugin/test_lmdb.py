from functools import partial

import pytest

from heedful_conformance import BehaviourSuite, StoreSuite


class OnLMDB:
    @pytest.fixture
    def open_store(self, tmp_path):
        from heedful_lmdb import open_store

        return lambda options: open_store(f"lmdb://{tmp_path}", options)

    @pytest.fixture
    def raw_bytes(self, tmp_path):
        return lambda: b"".join(file.read_bytes() for file in tmp_path.iterdir())

    @pytest.fixture
    def back_up(self, tmp_path):
        file = tmp_path / "logs-v1.mdb"
        return lambda name: partial(file.write_bytes, file.read_bytes())


class TestLMDBStore(OnLMDB, StoreSuite):
    pass


class TestLMDBBehaviour(OnLMDB, BehaviourSuite):
    histories = 3

    @pytest.fixture
    def shared_url(self, tmp_path):
        return f"lmdb://{tmp_path}"
