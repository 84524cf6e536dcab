import pytest


@pytest.fixture(autouse=True)
def _unpaced(monkeypatch):
    monkeypatch.setattr("heedful_adapters.stores.convex.pace.BYTES_A_SECOND", 1 << 40)
