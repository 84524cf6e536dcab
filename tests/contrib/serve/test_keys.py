from concurrent.futures import ThreadPoolExecutor

import pytest

import heedful
from heedful_contrib.keys import Keys
from tests.support.command import Command, eventually
from tests.support.errors import refused


def test_a_key_is_shown_once_then_listed_and_revoked(tmp_path):
    command = Command(tmp_path / "db")
    secret = command("keys", "create", "--memory", "team-*", "--role", "WRITE", "--user", "kim").strip()
    other = command.json("keys", "create", "--memory", "*", "--role", "read")
    listed = command.json("keys", "list")
    assert [(key["memory"], key["role"], key["user"]) for key in listed] == [
        ("team-*", "write", "kim"),
        ("*", "read", None),
    ]
    assert listed[0]["id"] in command("keys", "list")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"team-*" in stored and secret.removeprefix("heedful_").encode() not in stored
    command("keys", "revoke", secret)
    command("keys", "revoke", other["id"])
    assert command.json("keys", "list") == []
    assert "keys list" in command.refused("not_found", "keys", "revoke", other["id"])


@pytest.mark.parametrize(
    ("memory", "role", "user"),
    [("Team", "read", None), ("", "read", None), ("*", "root", None), ("*", "read", " ")],
)
def test_a_key_that_could_not_work_is_refused(workspace, memory, role, user):
    with refused("invalid_argument"):
        Keys(workspace).create(memory, role, user=user)


def test_a_key_that_was_just_found_is_trusted_only_until_its_revoking_returns(tmp_path):
    with heedful.Workspace(tmp_path / "db") as one, heedful.Workspace(tmp_path / "db") as other:
        keys, (secret, key) = Keys(one), Keys(other).create("*", "read")
        assert keys.found_lately(secret) is None
        eventually(lambda: keys.find(secret) == keys.found_lately(secret) == key)
        assert keys.found_lately(f"{secret}0") is None
        with ThreadPoolExecutor(1) as thread:
            revoking = thread.submit(Keys(other).revoke, key.id)
            while not revoking.done():
                keys.found_lately(secret) or keys.find(secret)
        assert revoking.result() and keys.found_lately(secret) is keys.find(secret) is None


def test_keys_travel_with_their_store_and_are_listed_as_no_memory(tmp_path):
    with heedful.Workspace(tmp_path / "first") as workspace:
        secret, key = Keys(workspace).create("*", "read")
        assert (workspace.list(), workspace.verify(), workspace.scan()) == ([], [], {})
    assert heedful.migrate(tmp_path / "first", tmp_path / "second") == []
    assert heedful.backup(tmp_path / "second", tmp_path / "backup") == []
    assert heedful.restore(tmp_path / "backup", tmp_path / "third") == []
    with heedful.Workspace(tmp_path / "third") as workspace:
        assert Keys(workspace).find(secret) == key
