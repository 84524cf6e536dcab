import io

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.command import Command
from tests.support.errors import refused
from tests.support.postgres import new_database


def fill(store):
    with heedful.Workspace(store) as workspace:
        ann = workspace.open("ann")
        ann.revise(ann.remember("lives in Moscow", valid_from="2020-01-01").id, "lives in Berlin")
        ann.forget(ann.remember("zanzibar").id)
        workspace.open("bob").notice("I live in Lisbon.", actor="bob")
        workspace.describe("empty", "has only a description")
    return store


def contents(store):
    with heedful.Workspace(store) as workspace:
        memories = {name: workspace.open(name) for name in workspace.list()}
        return workspace.entries(), {
            name: (each.facts(closed=True), each.inbox()) for name, each in memories.items()
        }


@pytest.fixture
def file(tmp_path):
    heedful.backup(fill(InMemoryStore()), tmp_path / "backup")
    return tmp_path / "backup"


def test_the_commands_carry_a_store_from_one_backend_to_another(tmp_path, postgres_url):
    first, second, file = fill(new_database(postgres_url)), tmp_path / "db", tmp_path / "backup"
    assert Command(first).json("backup", file) == ["ann", "bob", "empty"]
    assert b"zanzibar" not in file.read_bytes()
    for _ in range(2):
        assert "3 memories" in Command(second)("restore", file)
    assert contents(second) == contents(first)


def test_memories_may_change_and_go_during_a_backup(tmp_path):
    db = fill(tmp_path / "db")

    class Meddling(io.BytesIO):
        def write(self, line):
            if line == b'{"memory":"ann"}\n':
                workspace.open("ann").remember("too late")
                workspace.open("bob").remember("in time")
                workspace.delete("empty")
            return super().write(line)

    with heedful.Workspace(db) as workspace:
        stream = Meddling()
        assert heedful.backup(db, stream) == ["ann", "bob"]
    (tmp_path / "backup").write_bytes(stream.getvalue())
    heedful.restore(tmp_path / "backup", copy := InMemoryStore())
    texts = {fact.text for facts, _ in contents(copy)[1].values() for fact in facts}
    assert texts == {"lives in Moscow", "lives in Berlin", "in time"}


def test_a_backup_with_any_line_missing_or_changed_restores_nothing(file):
    lines, store = file.read_bytes().splitlines(keepends=True), InMemoryStore()
    for number, line in enumerate(lines[1:], 1):
        for rest in [], lines[number + 1 :], [line.replace(b'":', b'x":', 1), *lines[number + 1 :]]:
            file.write_bytes(b"".join(lines[:number] + rest))
            with refused("corrupt"):
                heedful.restore(file, store)
    assert store.heads() == {}


def test_a_name_that_no_memory_can_have_is_refused(file):
    file.write_bytes(file.read_bytes().replace(b'{"memory":"ann"}', b'{"memory":"../ann"}'))
    with refused("corrupt", "cannot name a memory"):
        heedful.restore(file, InMemoryStore())


def test_a_backup_saved_again_on_windows_restores(file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert heedful.restore(file, InMemoryStore()) == ["ann", "bob", "empty"]


def test_a_restore_overwrites_nothing(file):
    heedful.open(store := InMemoryStore(), name="bob").remember("newer")
    with refused("conflict", "'bob'"):
        heedful.restore(file, store)
    assert list(store.heads()) == ["bob"]


def test_the_wrong_file_is_refused(mem, tmp_path):
    mem.dump(tmp_path / "dump")
    with refused("invalid_argument", "heedful load"):
        heedful.restore(tmp_path / "dump", tmp_path / "new")
    with refused("not_found"):
        heedful.restore(tmp_path / "none", tmp_path / "new")
    assert not (tmp_path / "new").exists()
    with refused("invalid_argument", "store"):
        heedful.backup(fill(tmp_path / "db"), tmp_path / "db")


def test_a_backup_replaces_only_a_backup(file, tmp_path):
    other = fill(tmp_path / "agent.db")
    before = contents(other)
    with refused("invalid_argument", "is not a backup"):
        heedful.backup(InMemoryStore(), other)
    with refused("invalid_argument", "does not begin as a backup"):
        heedful.restore(other, InMemoryStore())
    assert contents(other) == before
    (tmp_path / "empty").touch()
    for path in file, tmp_path / "empty":
        heedful.backup(other, path)
        assert heedful.restore(path, InMemoryStore()) == ["ann", "bob", "empty"]
