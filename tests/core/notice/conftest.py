import io
from contextlib import ExitStack

import pytest

import heedful
from tests.support.extractors import Verbatim


@pytest.fixture
def extractor():
    return Verbatim()


@pytest.fixture
def opened(tmp_path, clock, extractor):
    """Opens handles on one memory, and verifies it at the end."""
    handles = []
    with ExitStack() as stack:

        def open(**options):
            config = {"database": {"fsync": "on_snapshot"}} | options.pop("config", {})
            options = {
                "clock": clock,
                "extractor": extractor,
                "reviewer": "rules",
                "config": config,
            } | options
            handles.append(stack.enter_context(heedful.open(tmp_path / "a.db", **options)))
            return handles[-1]

        yield open
        handles[-1].verify()


@pytest.fixture
def agent(opened):
    return opened()


@pytest.fixture
def held():
    """All that a memory holds after maintenance, as text."""

    def dump(memory):
        memory.maintain()
        memory.dump(file := io.BytesIO())
        return file.getvalue().decode()

    return dump
