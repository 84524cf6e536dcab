import pytest

from tests.support.command import Command


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOGNAME", "ann")
    return Command(tmp_path / "memory.db")
