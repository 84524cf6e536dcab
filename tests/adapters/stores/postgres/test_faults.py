"""Postgres restarts, crashes and stalls. A write lands once, or its error says truly what happened."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import heedful
from heedful import HeedfulError
from heedful.ports import StoreOptions
from heedful_adapters.stores.postgres import open_store
from heedful_conformance.store_scope import entries, extend, read_all
from tests.support import postgres
from tests.support.local_stores import code_of
from tests.support.postgres import new_database, sql
from tests.support.servers import required


@pytest.fixture(scope="module")
def server():
    with required(postgres.server(), "sqlalchemy", "psycopg") as server:
        yield server


@pytest.fixture
def url(server):
    return new_database(server.url)


@pytest.fixture
def store(url):
    with closing(open_store(url, StoreOptions())) as store:
        extend(store, "log", entries(1, 1))
        yield store


def stall_next_write(url, seconds, *, at_commit=False):
    sql(
        url,
        f"""
        CREATE SEQUENCE stalls;
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN IF nextval('stalls') = 1 THEN PERFORM pg_sleep({seconds}); END IF; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON heedful_entries
            INITIALLY {"DEFERRED" if at_commit else "IMMEDIATE"} FOR EACH ROW EXECUTE FUNCTION stall();
        """,
    )


def withhold_replies_to_commits(server):
    """Until its next start, the server commits and then waits for a standby that never comes."""
    server.stop()
    server.start("-c synchronous_standby_names=absent")


def crash_during(server, wait_event, write):
    """Stop the server once *write* has come to *wait_event*, start it again, and return the future."""
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(write)
        while not sql(server.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = %s", [wait_event]):
            assert not outcome.done(), outcome.result()
            time.sleep(0.01)
        server.stop()
    server.start()
    return outcome


def test_it_reconnects_after_a_restart(server, store):
    server.stop()
    server.start()
    with store.write_lock("log"):
        extend(store, "log", entries(2, 1))
    head = store.head("log")
    server.stop()
    codes = code_of(store.append, "log", head, entries(3, 1)), code_of(store.head, "log")
    server.start()
    assert codes == ("unavailable", "unavailable")
    assert read_all(store, "log") == entries(1, 2)


def test_a_crash_before_the_commit_is_unavailable(server, url, store):
    stall_next_write(url, 60)

    def write():
        with store.write_lock("log"):
            extend(store, "log", entries(2, 5))

    assert crash_during(server, "PgSleep", write).exception().code == "unavailable"
    assert (store.head("log").position, read_all(store, "log")) == (1, entries(1, 1))


def test_a_crash_after_the_commit_is_outcome_unknown(server, store):
    head = store.head("log")
    withhold_replies_to_commits(server)
    outcome = crash_during(server, "SyncRep", lambda: store.append("log", head, entries(2, 5)))
    assert outcome.exception().code == "outcome_unknown"
    assert store.append("log", head, entries(2, 5)) is None
    assert read_all(store, "log") == entries(1, 6)


def test_a_repeat_waits_for_a_commit_that_is_still_under_way(url, store):
    head = store.head("log")
    stall_next_write(url, 3.5, at_commit=True)
    with closing(open_store(url, StoreOptions(timeout=0.2))) as hasty, pytest.raises(HeedfulError) as caught:
        hasty.append("log", head, entries(2, 1, "first"))
    assert caught.value.code == "outcome_unknown"
    assert store.append("log", head, entries(2, 1, "repeat")) is None
    assert read_all(store, "log", after=1) == entries(2, 1, "first")


def test_a_connection_lost_under_the_lock_is_unavailable(url, store):
    head = store.head("log")
    with pytest.raises(HeedfulError) as caught, store.write_lock("log"):
        sql(url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'")
        store.append("log", head, entries(2, 1))
    assert caught.value.code == "unavailable"
    assert store.append("log", head, entries(2, 1)) is not None


def test_a_stopped_writer_loses_the_lock_and_goes_on_safely_when_it_wakes(url, store):
    script = """
import os, signal, sys
from heedful.ports import Entry, StoreOptions
from heedful_adapters.stores.postgres import open_store
store = open_store(sys.argv[1], StoreOptions(timeout=2))
with store.write_lock("log"):
    head = store.head("log")
    os.kill(os.getpid(), signal.SIGSTOP)
    print(store.append("log", head, [Entry(2, b"late")]), store.head("log").position)
"""
    with subprocess.Popen([sys.executable, "-c", script, url], stdout=subprocess.PIPE, text=True) as writer:
        try:
            os.waitpid(writer.pid, os.WUNTRACED)
            with closing(open_store(url, StoreOptions(timeout=2))) as other, other.write_lock("log"):
                extend(other, "log", entries(2, 1))
        finally:
            writer.send_signal(signal.SIGCONT)
        assert writer.stdout.read() == "None 2\n"


def test_a_holder_that_is_only_slow_still_writes(url, store):
    with closing(open_store(url, StoreOptions(timeout=0.1))) as slow, slow.write_lock("log"):
        head = slow.head("log")
        time.sleep(1.2)
        assert slow.append("log", head, entries(2, 1)) == store.head("log") != head


@pytest.mark.parametrize(("wait_event", "texts"), [("PgSleep", ["first"]), ("SyncRep", ["first", "second"])])
def test_a_fact_written_as_the_server_stops_gets_a_true_error_and_lands_once(server, url, wait_event, texts):
    with heedful.open(url) as memory:
        memory.remember("first")
        if wait_event == "PgSleep":
            stall_next_write(url, 60)
        else:
            withhold_replies_to_commits(server)
        outcome = crash_during(server, wait_event, lambda: memory.remember("second", request_id="once"))
        landed = "second" in texts
        assert outcome.exception().code in (
            ["outcome_unknown"] if landed else ["outcome_unknown", "unavailable"]
        )
        assert sorted(fact.text for fact in memory.export()) == texts
        sql(url, "DROP FUNCTION IF EXISTS stall CASCADE")  # The crash has rewound its counter.
        assert memory.remember("second", request_id="once").id == 1
        assert memory.stats().facts == 2


def test_a_fact_whose_commit_outlasts_the_wait_is_written_once(url):
    with heedful.open(url, config={"database": {"timeout": 1.5}}) as memory:
        memory.remember("first")
        stall_next_write(url, 4.3, at_commit=True)
        assert memory.remember("second").id == 1
        assert memory.stats().facts == 2
