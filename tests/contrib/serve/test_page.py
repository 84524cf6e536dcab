"""The page, behind a key."""

import pytest
from playwright.sync_api import expect

from heedful_contrib.keys import ROLES
from heedful_contrib.serve import Keys, create_app
from heedful_contrib.ui.actions import ACTIONS
from heedful_contrib.ui.views import VIEWS
from tests.support.browser import chromium, serving

MET = "Met with CardioNova about their Series A."
LEAST_ROLE = {"notice": "write", "set_policy": "admin"}  # Every other action is a reviewer's.


@pytest.fixture(autouse=True)
def memories(workspace):
    for name in "club-a", "club-b", "rival":
        workspace.open(name).notice(MET, actor="ann")


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_takes_its_role_and_those_above(caller, action):
    refused = [
        caller(role).send("POST", f"/ui/do/{action}?memory=club-a").status_code == 403 for role in ROLES
    ]
    least = ROLES.index(LEAST_ROLE.get(action, "review"))
    assert refused == [rank < least for rank in range(len(ROLES))]


@pytest.mark.parametrize("view", ["", "generation", *sorted(VIEWS.keys() - {"inbox"})])
def test_a_view_shows_nothing_of_other_memories(caller, view):
    def show(memory):
        response = caller("read", "club-*").send(
            "GET", f"/ui/{view}", params={"memory": memory, "name": "ann"}
        )
        return response.status_code, response.text

    status, own = show("club-a")
    assert status == 200 and "rival" not in own
    assert show("rival") == (403, show("absent")[1].replace("absent", "rival"))


def test_another_site_cannot_use_the_password_that_a_browser_keeps(client, admin):
    options = {"auth": ("", admin.secret), "data": {"id": 0}, "headers": {"Sec-Fetch-Site": "cross-site"}}
    assert client.post("/ui/do/approve?memory=club-a", **options).status_code == 403


def test_a_reviewer_signs_in_with_a_key_and_approves(workspace):
    secret = Keys(workspace).create("club-*", "review", user="cy")[0]
    with (
        serving(create_app(workspace)) as address,
        chromium() as browser,
        browser.new_context(http_credentials={"username": "cy", "password": secret}) as context,
    ):
        page = context.new_page()
        page.goto(address)
        page.get_by_role("button", name="Approve").first.click()
        expect(page.locator("#toast")).to_contain_text("Remembered as f0", timeout=20_000)
    assert workspace.open("club-a").get(0).source.approved_by == "cy"
