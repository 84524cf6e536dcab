import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

import heedful
from heedful_contrib.ui import create_app


@pytest.fixture
def workspace():
    with heedful.Workspace("memory://") as workspace:
        for name in "team-a", "team-b", "vault":
            workspace.open(name).remember(f"is kept in {name}", entity="Kim")
        yield workspace


@pytest.fixture
def client(workspace):
    def allows(request, memory, what):
        return memory.startswith("team-") and what != "set_policy"

    return TestClient(Starlette(routes=[Mount("/ui", create_app(workspace, allows=allows))]))


def test_each_address_reaches_its_own_memory(client, workspace):
    assert "is kept in team-a" in client.get("/ui/search").text
    page = client.get("/ui/search?memory=team-b").text
    assert "is kept in team-b" in page and "/ui/entity?memory=team-b&amp;name=Kim" in page
    client.post("/ui/do/dismiss_entity?memory=team-b", data={"name": "Acme"})
    assert [len(workspace.open(name).dismissals()) for name in ("team-a", "team-b")] == [0, 1]


def test_a_refusal_does_not_reveal_which_memories_exist(client):
    there, absent = (client.get(f"/ui/generation?memory={name}") for name in ("vault", "fault"))
    assert there.status_code == absent.status_code == 403
    assert there.text.replace("vault", "fault") == absent.text
    assert "vault" not in client.get("/ui/").text
    assert client.post("/ui/do/set_policy?memory=team-a", data={"mode": "off"}).status_code == 403


def test_the_page_creates_no_memory(client, workspace):
    assert client.get("/ui/?memory=team-c").status_code == 404
    assert client.post("/ui/do/notice?memory=team-c", data={"text": "hi"}).status_code == 404
    assert "team-c" not in workspace.list()
