"""Fixtures for the stores that need a server. Importing this loads no driver.

Each server is shared by the whole test run, so a test keeps to memory names of its own.
"""

import importlib.util
import os
from contextlib import ExitStack, contextmanager

import pytest

from tests.support import convex, postgres
from tests.support.programs import NotInstalled


@contextmanager
def required(server, *modules):
    """Enter *server*. If it or one of *modules* is missing, skip; in CI, fail."""
    with ExitStack() as stack:
        try:
            if missing := [module for module in modules if not importlib.util.find_spec(module)]:
                raise NotInstalled(f'{", ".join(missing)} is missing: pip install ".[postgres,convex]"')
            started = stack.enter_context(server)
        except NotInstalled as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield started


@pytest.fixture(scope="session")
def postgres_url():
    with required(postgres.postgres(), "sqlalchemy", "psycopg") as url:
        yield url


@pytest.fixture(scope="session")
def pgbouncer_url(postgres_url):
    with required(postgres.pgbouncer(postgres.new_database(postgres_url))) as url:
        yield url


@pytest.fixture(scope="session")
def convex_url():
    """The deployment at $HEEDFUL_TEST_CONVEX_URL if that is set, else the bridge to convex-test."""
    with required(convex.deployment(), "convex") as url:
        yield url
