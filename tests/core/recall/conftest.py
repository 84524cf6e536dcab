from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

import heedful


@pytest.fixture
def open_memory():
    """Opens an empty memory with the given recall settings. Its clock stands on Wednesday 11 March 2026."""
    with ExitStack() as stack:

        def open_(url="memory://", **settings):
            now = datetime(2026, 3, 11, 15, tzinfo=UTC)
            return stack.enter_context(heedful.open(url, config={"recall": settings}, clock=lambda: now))

        yield open_


@pytest.fixture(params=["learned", "sum"])
def memory(open_memory, request):
    return open_memory(fusion=request.param)
