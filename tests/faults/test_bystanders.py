"""Opening, checking and copying a memory while another process writes to it and erases from it."""

import io
from itertools import count

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.faults.harness import Child, dump_of, news_of, posix_only, trials

KEPT = 50


@posix_only
@pytest.mark.parametrize("store", range(trials(1, 20)))
def test_erasure_under_way_is_never_taken_for_damage(place, store):
    """A store has few rounds, since the log grows during each and makes the next one slower."""

    def churn(tell):
        memory = place.open(config={"database": {"fsync": "on_snapshot"}})
        memory.remember_many([{"text": f"stays {n}", "tags": ["stays"]} for n in range(KEPT)])
        tell("ready")
        for lap in count():
            memory.notice(news_of("CardioNova"), source_id=str(lap))
            memory.remember("goes", vector=[1, lap], entity="passing")
            memory.forget_source(str(lap))
            memory.forget_entity("passing")
            memory.maintain()

    def whole(memory):
        assert len(memory.facts(tags=["stays"])) == KEPT
        return memory.stats().forgotten

    child, rounds = Child(churn), 0
    try:
        child.hear()
        with place.open() as laggard, place.open(pinned=True) as pinned:
            while rounds < 3 or whole(laggard) < 5:
                rounds += 1
                with place.open(read_only=True) as reader:
                    reader.verify()
                    assert list(reader.scrub(4096)) and list(reader.changes())
                    assert heedful.open("memory://").load(io.BytesIO(dump_of(reader)))
                for copy in heedful.migrate, heedful.recover:
                    copy(place.url, target := InMemoryStore())
                    whole(heedful.open(target))
                whole(pinned)
                pinned.refresh()
                laggard.checkpoint()
                laggard.maintain()
    finally:
        child.kill()
