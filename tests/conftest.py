import os
import signal

import pytest

import heedful
from tests.support.clock import Clock

pytest_plugins = ["tests.support.servers"]

# The example plugin is a distribution of its own, which `nox -s plugin` installs and tests.
collect_ignore = ["example_plugin"]

# A shell's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _no_real_settings(tmp_path_factory):
    """Keep the tests, and the commands that they start, away from the developer's own memory."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in "HEEDFUL_DB", "HEEDFUL_CONFIG", "HEEDFUL_EMBEDDER_ENABLED":
            patch.delenv(name, raising=False)
        for name in "XDG_CONFIG_HOME", "XDG_DATA_HOME":
            patch.setenv(name, os.fspath(home / name))
        yield


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def mem(clock):
    with heedful.open("memory://", clock=clock) as memory:
        yield memory
