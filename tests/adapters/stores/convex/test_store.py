"""The Convex store: the conformance suite, Convex's limits, and the files that users deploy.

These run against a real deployment when $HEEDFUL_TEST_CONVEX_URL and $CONVEX_DEPLOY_KEY are set.
"""

import os
import random
import secrets
from contextlib import closing
from functools import partial

import pytest

from heedful import HeedfulError, HeedfulWarning
from heedful.ports import Entry, StoreOptions
from heedful_adapters.stores.convex import open_store, write_functions
from heedful_conformance.store import StoreSuite
from heedful_conformance.store_scope import entries, erased, extend, read_all, snapshot_of
from tests.support import convex
from tests.support.programs import run
from tests.support.servers import required


class TestConvex(StoreSuite):
    histories = 5

    @pytest.fixture
    def open_store(self, convex_url):
        return partial(open_store, convex_url)

    @pytest.fixture
    def raw_bytes(self, convex_url):
        return None if convex.IS_REAL else partial(convex.stored_bytes, convex_url)

    @pytest.fixture
    def back_up(self, convex_url):
        return None if convex.IS_REAL else partial(convex.back_up, convex_url)


@pytest.fixture
def store(convex_url):
    with closing(open_store(convex_url, StoreOptions())) as store:
        yield store


@pytest.fixture
def name(store):
    name = f"test-{secrets.token_hex(6)}"
    yield name
    store.drop(name)


def test_the_largest_batch_is_read_in_pages_and_erased_in_rounds(store, name):
    batch = entries(1, store.max_batch)
    head = extend(store, name, batch)
    assert len(store.read(name, 0, len(batch))) < len(batch)
    payloads, removed = range(1, 2500), range(2400, len(batch))
    store.erase(name, head.log_id, payloads, removed)
    assert read_all(store, name, limit=len(batch)) == erased(batch, payloads, removed)


def test_scattered_positions_are_erased_in_rounds(store, name):
    head = extend(store, name, entries(1, 1100))
    store.erase(name, head.log_id, [], range(1, 1100, 2))
    assert read_all(store, name) == entries(1, 1100)[1::2]


def test_more_bytes_than_a_transaction_reads_are_read_and_erased(store, name):
    text = "a🦆".encode() * 400_000
    batch = [Entry(position, text[:600_000], text, text[:1_500_000]) for position in range(1, 7)]
    for entry in batch:
        head = extend(store, name, [entry])
    kept = read_all(store, name) == batch  # Apart, or pytest would print a huge diff.
    store.erase(name, head.log_id, [1, 2, 3, 4], [5])
    emptied = read_all(store, name) == erased(batch, [1, 2, 3, 4], [5])
    assert kept and emptied


def test_too_many_bytes_at_once_is_limit_exceeded(store, name):
    with pytest.raises(HeedfulError) as caught:
        store.append(name, None, [Entry(position, b"x" * 3_000_000) for position in (1, 2, 3)])
    assert (caught.value.code, store.head(name)) == ("limit_exceeded", None)


def test_a_snapshot_may_be_larger_than_a_transaction(store, name):
    head = extend(store, name, entries(1, 1))
    for content in (random.Random(0).randbytes(17 << 20), b""):
        assert store.save_snapshot(name, head, [content])
        kept = snapshot_of(store, name) == content
        assert kept


def test_the_official_client_can_call_the_functions_but_only_with_the_key(convex_url, store, name):
    from convex.http_client import ConvexHttpClient

    extend(store, name, entries(1, 2))
    client = ConvexHttpClient(convex_url.removeprefix("convex+"))
    with pytest.raises(Exception, match="401|Could not find public function|Server Error"):
        client.query("heedful:head", {"memory": name})
    client.set_admin_auth(os.environ["CONVEX_DEPLOY_KEY"])
    assert client.query("heedful:head", {"memory": name})["position"] == 2


def test_the_functions_pass_strict_tsc_and_are_all_internal():
    with required(convex.project()) as folder:
        checks = "--noEmit --strict --noUncheckedIndexedAccess --noUnusedLocals --skipLibCheck"
        target = "--target esnext --module esnext --moduleResolution bundler --lib es2021,dom"
        tools = folder / "node_modules/.bin"
        run(tools / "tsc", *checks.split(), *target.split(), *folder.glob("convex/*.ts"), cwd=folder)
        run(
            tools / "esbuild",
            "convex/heedful.ts",
            "--bundle",
            "--platform=node",
            "--outfile=f.cjs",
            cwd=folder,
        )
        visibilities = "[...new Set(Object.values(require('./f.cjs')).map((f) => f.isInternal))].join()"
        assert run("node", "-p", visibilities, cwd=folder).strip() == "true"


def test_writing_the_functions_twice_writes_them_once(tmp_path):
    written = write_functions(tmp_path / "convex")
    assert [path.name for path in written] == ["heedful.ts", "heedfulTables.ts", "schema.ts"]
    written[0].write_bytes(written[0].read_bytes().replace(b"\n", b"\r\n"))
    assert write_functions(tmp_path / "convex") == []


@pytest.mark.parametrize("schema", ["schema.ts", "schema.js"])
def test_the_users_schema_is_left_alone(tmp_path, schema):
    (tmp_path / schema).write_text("// theirs")
    with pytest.warns(HeedfulWarning, match=r"\.\.\.heedfulTables"):
        write_functions(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.glob("schema.*")] == [(schema, "// theirs")]


def test_an_edited_file_is_a_conflict_and_nothing_is_written(tmp_path):
    (tmp_path / "heedfulTables.ts").write_text("// edited")
    with pytest.raises(HeedfulError, match="heedfulTables.ts") as caught:
        write_functions(tmp_path)
    assert caught.value.code == "conflict"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["// edited"]


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path):
    (tmp_path / "convex").touch()
    with pytest.raises(HeedfulError, match="Cannot write to"):
        write_functions(tmp_path / "convex")
