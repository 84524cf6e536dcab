"""The Postgres store on a real server: the conformance suite, URLs, engines and set-up."""

import os
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from heedful import HeedfulError
from heedful.ports import Entry, StoreOptions
from heedful_adapters.stores.postgres import heedful_store_for, open_store
from heedful_conformance.store import StoreSuite
from heedful_conformance.store_scope import entries, extend, race, read_all
from tests.support.postgres import back_up, new_database, socket_folder, sql, stored_bytes

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = %s ORDER BY 1"


def opened(url, **options):
    return closing(open_store(url, StoreOptions(**options)))


def refusal(url, **options):
    with pytest.raises(HeedfulError) as caught:
        open_store(url, StoreOptions(**options))
    return caught.value


@pytest.fixture
def engine(url):
    import sqlalchemy

    engine = sqlalchemy.create_engine(
        url.replace("postgresql", "postgresql+psycopg"), isolation_level="SERIALIZABLE"
    )
    yield engine
    engine.dispose()


class TestPostgres(StoreSuite):
    histories = 8

    @pytest.fixture
    def store_url(self, postgres_url):
        return postgres_url

    @pytest.fixture
    def open_store(self, store_url):
        return partial(open_store, store_url)

    @pytest.fixture
    def raw_bytes(self, store_url):
        return partial(stored_bytes, store_url)

    @pytest.fixture
    def back_up(self, store_url):
        return partial(back_up, store_url)


class TestBehindPgbouncer(TestPostgres):
    histories = 5

    @pytest.fixture
    def store_url(self, pgbouncer_url):
        return pgbouncer_url

    @pytest.fixture
    def back_up(self):
        return None  # pg_dump leaves its settings on a pooled connection.


def test_an_engine_is_borrowed_and_handed_back_as_it_was(engine):
    store = heedful_store_for(engine, StoreOptions())
    pool = engine.pool

    def write():
        for _ in range(10):
            with store.write_lock("log"):
                extend(store, "log", entries(len(read_all(store, "log")) + 1, 1))

    race(write, write, write)
    assert read_all(store, "log") == entries(1, 30)
    store.close()
    assert engine.pool is pool and pool.checkedout() == 0 and pool.checkedin() > 0
    with engine.connect() as connection:
        settings = "SELECT current_setting('transaction_isolation'), current_setting('lock_timeout')"
        assert connection.exec_driver_sql(settings).one() == ("serializable", "0")


def test_appends_that_race_an_erasure_land_where_the_default_level_is_strict(url):
    strict = f"{url}&options=-cdefault_transaction_isolation%3Dserializable"
    with opened(strict) as store:
        head = extend(store, "log", entries(1, 2))
        race(
            lambda: [extend(store, "log", entries(n, 1)) for n in range(3, 30)],
            lambda: [store.erase("log", head.log_id, [], [1]) for _ in range(15)],
        )
        assert read_all(store, "log") == entries(2, 28)


def test_an_engine_for_another_database_is_refused(postgres_url):
    import sqlalchemy

    with pytest.raises(HeedfulError, match="is for sqlite"):
        heedful_store_for(sqlalchemy.create_engine("sqlite://"), StoreOptions())


def test_other_targets_are_passed_over_without_loading_a_driver():
    script = (
        "import sys; from heedful_adapters.stores import convex, postgres;"
        "assert postgres.heedful_store_for(object(), None) is None;"
        "assert not {'sqlalchemy', 'psycopg', 'convex', 'requests'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_many_may_set_up_the_schema_at_once(url):
    for store in race(*[partial(open_store, url, StoreOptions())] * 8):
        store.close()
    assert sql(url, "TABLE heedful_layout") == [(1,)]


def test_it_lives_beside_other_tables_in_the_schema_that_search_path_names(url):
    sql(url, "CREATE SCHEMA agent CREATE TABLE orders (id integer)")
    with opened(f"{url}&options=-csearch_path%3Dagent") as store:
        extend(store, "log", [Entry(1, b'{"kind":"fact"}', '{"text":"鸭"}'.encode())])
    assert sql(url, TABLES, ["public"]) == []
    assert [table for (table,) in sql(url, TABLES, ["agent"]) if "heedful_" not in table] == ["orders"]
    readable = "SELECT memory, skeleton, payload::json ->> 'text' FROM agent.heedful_entries"
    assert sql(url, readable) == [("log", '{"kind":"fact"}', "鸭")]


@pytest.mark.parametrize("options", [{"create": False}, {"read_only": True}])
def test_opening_without_leave_to_create_makes_nothing(url, options):
    assert refusal(url, **options).code == "not_found"
    assert sql(url, TABLES, ["public"]) == []


def test_a_role_that_may_only_select_can_read(url):
    with opened(url) as store:
        head = extend(store, "log", entries(1, 1))
    role = f"reader_{head.log_id}"
    sql(url, f"CREATE ROLE {role} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    for read_only, code in ((True, "read_only"), (False, "config")):
        with opened(f"{url}&user={role}", read_only=read_only) as store:
            assert read_all(store, "log") == entries(1, 1)
            with pytest.raises(HeedfulError) as caught:
                store.append("log", head, entries(2, 1))
            assert caught.value.code == code


def test_a_newer_layout_is_refused_and_left_untouched(url):
    with opened(url) as store:
        extend(store, "log", entries(1, 1))
    sql(url, "UPDATE heedful_layout SET version = 2")
    before = stored_bytes(url)
    assert refusal(url).code == "newer_format"
    assert stored_bytes(url) == before


def test_a_database_that_cannot_serve_is_refused_with_the_cause(url):
    latin = refusal(new_database(url, "ENCODING 'LATIN1' TEMPLATE template0"))
    assert latin.code == "config" and "LATIN1" in latin.message
    absent = refusal(f"{url}&dbname=absent")
    assert absent.code == "not_found" and "createdb" in absent.message
    sql(url, "CREATE TABLE heedful_entries (theirs text)")
    assert refusal(url).code == "config"
    assert sql(url, TABLES, ["public"]) == [("heedful_entries",)]


def test_urls_that_only_libpq_takes(postgres_url, tmp_path, monkeypatch):
    socket, dead = (str(path).replace("/", "%2F") for path in (socket_folder(postgres_url), tmp_path))
    for name, value in {"PGHOST": socket_folder(postgres_url), "PGUSER": "heedful", "PGPORT": 5432}.items():
        monkeypatch.setenv(name, str(value))
    for url in (
        f"postgres://heedful@{socket}/postgres",
        f"postgresql://{dead}:5432,{socket}:5432/postgres?target_session_attrs=read-write",
        "postgresql:///postgres",
    ):
        with opened(url) as store:
            assert (store.location, store.head("absent")) == (url, None)


@pytest.mark.parametrize(
    ("rest", "code"),
    [
        ("ann:hunter2@/db?host={dead}", "unavailable"),
        ("ann@/db?host={dead}&password=hunter2&sslpassword=hunter2&%70assword=hunter2", "unavailable"),
        ("ann:%hunter2@/db?host={dead}", "config"),
        ("ann:x@hunter2@/db?host={dead}", "config"),
        ("ann:1/hunter2@/db?host={dead}", "config"),
        ("ann:hunter2@/db?host={dead}&colour=red", "config"),
        ("ann:hunter2@/db?host={dead}&connect_timeout=soon", "unavailable"),
    ],
)
def test_no_error_shows_a_password(postgres_url, tmp_path, rest, code):
    error = refusal("postgresql://" + rest.format(dead=tmp_path))
    assert (error.code, error.__cause__) == (code, None)
    assert "hunter2" not in error.message


def test_analyze_keeps_no_sample_of_an_entry(url):
    with opened(url) as store:
        extend(store, "log", entries(1, 50))
    sql(url, "ANALYZE")
    sampled = sql(url, "SELECT attname FROM pg_stats WHERE tablename = 'heedful_entries' ORDER BY 1")
    assert sampled == [("memory",), ("position",)]


def test_a_page_of_large_entries_is_short(url):
    batch = [Entry(position, b"s", b"x" * 4_000_000) for position in range(1, 12)]
    with opened(url) as store:
        extend(store, "log", batch)
        assert 1 < len(store.read("log", 0, 100)) < len(batch) == len(read_all(store, "log"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_connections_alone(url):
    others = (
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'heedful'"
    )
    with opened(url) as store:
        extend(store, "log", entries(1, 1))
        [parents] = sql(url, others)
        if not (child := os.fork()):
            try:
                extend(store, "log", entries(2, 1))
                os._exit(len(sql(url, others)))
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
        assert read_all(store, "log") == entries(1, 2) and parents in sql(url, others)


def test_a_forked_child_does_not_keep_a_dead_parents_lock_alive(url):
    script = """
import os, sys
from heedful.ports import StoreOptions
from heedful_adapters.stores.postgres import open_store
with open_store(sys.argv[1], StoreOptions(timeout=600)).write_lock("log"):
    if not os.fork():
        os.read(0, 1)
    os._exit(0)
"""
    with subprocess.Popen([sys.executable, "-c", script, url], stdin=subprocess.PIPE) as parent:
        assert parent.wait() == 0
        with opened(url, timeout=5) as store:
            assert extend(store, "log", entries(1, 1)).position == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_makes_its_own_connections_on_a_borrowed_engine(engine):
    def backend():
        return store._database.query("SELECT pg_backend_pid()")

    store = heedful_store_for(engine, StoreOptions())
    parents = backend()
    if not (child := os.fork()):
        try:
            os._exit(backend() == parents)
        finally:
            os._exit(2)
    assert (os.waitpid(child, 0)[1], backend()) == (0, parents)
