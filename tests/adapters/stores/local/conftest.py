import pytest

from tests.support.local_stores import KINDS, Site


@pytest.fixture(params=KINDS)
def site(request, tmp_path):
    site = Site(request.param, tmp_path / "site")
    yield site
    site.close()
