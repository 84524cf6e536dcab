"""A handle that stays open while its store is put back follows the log's new history."""

from contextlib import suppress

import pytest

import heedful
from tests.faults.harness import posix_only
from tests.support.errors import refused

pytestmark = posix_only


def texts(memory):
    return [fact.text for fact in memory.facts()]


def rewind(site, live, later):
    """Lose two facts that *live* wrote, and have another handle write *later* in their place."""
    live.remember("base")
    copy = site.back_up()
    live.remember("lost 1")
    live.remember("lost 2")
    live.checkpoint()
    site.restore(copy)
    with site.open() as other:
        for text in later:
            other.remember(text)


@pytest.mark.parametrize("written", [1, 2, 3], ids=["shorter", "as long", "longer"])
def test_reads_and_snapshots_follow_the_new_history(site, written):
    later = [f"later {number}" for number in range(written)]
    with site.open() as live:
        rewind(site, live, later)
        assert texts(live) == ["base", *later]
        live.checkpoint()
    with site.open() as fresh:
        assert texts(fresh) == ["base", *later]
        fresh.verify()


def test_the_first_write_after_a_restore_is_decided_on_the_new_history(site):
    with site.open() as live:
        rewind(site, live, ["later 1", "later 2"])
        assert live.revise(2, "revised").id == 3
        assert [fact.text for fact in live.history(3)] == ["later 2", "revised"]
        live.verify()


def test_a_pinned_handle_says_that_its_generation_is_gone(site):
    with site.open() as live:
        live.remember("base")
        copy = site.back_up()
        live.remember("lost")
        with site.open(pinned=True) as pinned:
            site.restore(copy)
            live.remember("later")
            with refused("conflict", "put back"):
                pinned.facts()
            assert pinned.refresh()
            assert texts(pinned) == ["base", "later"]


def test_a_promoted_standby_replaces_the_history(failover):
    with failover.open() as live:
        rewind(failover, live, ["later 1", "later 2"])
        with suppress(heedful.HeedfulError):  # Its connection died with the primary.
            live.stats()
        assert live.remember("newest").id == 3
        assert texts(live) == ["base", "later 1", "later 2", "newest"]
        live.verify()
