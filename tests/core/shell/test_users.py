import asyncio

import pytest

import heedful
from tests.support.errors import refused

IDS = ["auth0|5f7c8ec7", "auth0-5f7c8ec7", "sam@example.com", "Sam@example.com", "sam", "sam ", "../sam"]
IDS += ["Jos\u00e9", "Jose\u0301", "李", "\0", "x" * 5000, "x" * 5001, "default"]


def test_no_two_ids_share_a_memory(tmp_path):
    with heedful.Workspace(tmp_path / "db") as workspace:
        for number, id in enumerate(IDS):
            workspace.for_user(id).remember(str(number))
    with heedful.Workspace(tmp_path / "db") as workspace:
        held = [[fact.text for fact in workspace.for_user(id, create=False).facts()] for id in IDS]
        assert held == [[str(number)] for number in range(len(IDS))]


def test_a_users_memory_has_the_documented_name_in_async_code_too():
    async def name():
        async with await heedful.open_workspace_async("memory://") as workspace:
            return (await workspace.for_user("abc")).name

    assert asyncio.run(name()) == "user-ba7816bf8f01cfea414140de5dae2223b00361a3"


@pytest.mark.parametrize("id", ["", " ", None, 42, b"sam"])
def test_a_missing_id_gets_no_memory_to_share(id):
    with heedful.Workspace("memory://") as workspace, refused("invalid_argument", "the user's id"):
        workspace.for_user(id)


def test_a_reserved_memory_is_out_of_ordinary_reach(tmp_path):
    with heedful.Workspace(tmp_path / "db") as workspace:
        name = workspace.reserved("notes").name
        assert workspace.list() == []
        for reach in workspace.open, workspace.delete, lambda name: heedful.open(tmp_path / "db", name=name):
            with refused("invalid_name"):
                reach(name)
