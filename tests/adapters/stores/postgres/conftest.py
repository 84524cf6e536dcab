import pytest

from tests.support.postgres import new_database


@pytest.fixture
def url(postgres_url):
    return new_database(postgres_url)
