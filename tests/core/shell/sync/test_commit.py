"""A write lands exactly once."""

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore


@pytest.mark.parametrize("lands", [True, False])
def test_a_lost_reply_ends_in_exactly_one_write(lands):
    class Flaky(InMemoryStore):
        silent = False

        def append(self, *arguments):
            if not self.silent:
                return super().append(*arguments)
            self.silent = False
            if lands:
                super().append(*arguments)
            raise heedful.HeedfulError("outcome_unknown", "no reply")

    store = Flaky()
    mem = heedful.open(store)
    store.silent = True
    assert mem.remember("once").id == 0
    assert heedful.open(store).stats().facts == 1
