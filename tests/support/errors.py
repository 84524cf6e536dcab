from contextlib import contextmanager

import pytest

from heedful import HeedfulError


@contextmanager
def refused(code, match=None):
    with pytest.raises(HeedfulError, match=match) as raised:
        yield
    assert raised.value.code == code, raised.value
