"""What a memory asks of its connections: few round trips, and no more than one at a time."""

import threading
from contextlib import closing, nullcontext

import pytest

import heedful
from heedful_conformance.store_scope import race
from tests.support.postgres import pgbouncer, sql
from tests.support.round_trips import tapped


def test_an_uncontended_call_is_one_round_trip(url):
    with tapped(url) as wire, heedful.open(wire.url) as memory, heedful.open(url) as rival:
        calls = {
            "remember": lambda: memory.remember("likes tea", entity="kim"),
            "remember_many": lambda: memory.remember_many([{"text": "a"}, {"text": "b"}]),
            "notice": lambda: memory.notice("Met with CardioNova about their Series A.", actor="ann"),
            "forget": lambda: memory.forget(0),
            "recall": lambda: memory.recall("tea"),
        }
        memory.remember("first")
        assert {verb: wire.round_trips_of(call) for verb, call in calls.items()} == dict.fromkeys(calls, 1)
        rival.remember("comes between")
        after_a_race = [wire.round_trips_of(calls["remember"]) for _ in range(3)]
        assert after_a_race[0] > 1 == after_a_race[-1]


@pytest.mark.parametrize("pooled", [False, True])
def test_statements_are_prepared_only_on_a_direct_connection_and_keep_to_the_indexes(url, pooled):
    with (
        pgbouncer(url) if pooled else nullcontext(url) as address,
        closing(heedful.open_store(address)) as store,
    ):
        heedful.open(store).remember("likes tea")
        sql(url, "ANALYZE")  # The tables are now known to be tiny.
        for _ in range(40):
            store.head("default")
        query = store._database.query
        prepared = query("SELECT name FROM pg_prepared_statements")
        assert bool(prepared) != pooled
        assert query("SHOW enable_seqscan") == [("on" if pooled else "off",)]
        for (name,) in prepared:
            assert "Seq Scan" not in str(query(f"EXPLAIN EXECUTE {name} ('default')"))


def test_a_write_lands_on_a_connection_that_was_left_out_of_autocommit(url):
    with closing(heedful.open_store(url)) as store:
        memory = heedful.open(store)
        memory.remember("likes tea")
        with closing(store._database._engine.raw_connection()) as pooled:
            pooled.dbapi_connection.autocommit = False  # As SQLAlchemy before 2.0.20 leaves it.
        memory.remember("likes jam")
    with heedful.open(url) as memory:
        assert [fact.text for fact in memory.facts()] == ["likes tea", "likes jam"]


def test_threads_share_an_engine_of_one_connection_while_another_replica_writes(url):
    import sqlalchemy

    address = url.replace("postgresql", "postgresql+psycopg")
    engine = sqlalchemy.create_engine(address, pool_size=1, max_overflow=0, pool_timeout=10)
    done = threading.Event()
    with heedful.open(engine) as memory, heedful.open(url) as other:

        def write():
            try:
                for number in range(40):
                    other.remember(f"theirs {number}")
                    memory.remember(f"ours {number}")
            finally:
                done.set()

        def read():
            while not done.wait(0.001):
                memory.stats()

        race(write, read, read)
        memory.maintain()
        assert memory.stats().facts == 80
    engine.dispose()


def test_a_notice_in_one_round_trip_still_heeds_what_another_process_has_just_set(url):
    with heedful.open(url) as memory, heedful.open(url) as other:
        memory.opt_out("ann")
        memory.remember("It wrote last, so it bets that nobody else has.")
        other.opt_in("ann")
        assert memory.notice("Met with CardioNova about their Series A.", actor="ann").status == "noteworthy"
        memory.remember("And again.")
        other.opt_out("ann")
        assert memory.notice("Met with NeuroLink about their Series B.", actor="ann").reason == "opted_out"
