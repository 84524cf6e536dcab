"""The review page, held to the caller's key."""

from starlette.applications import Starlette
from starlette.requests import Request

import heedful
from heedful_contrib import ui
from heedful_contrib.keys import Role
from heedful_contrib.ui.views import VIEWS

_DECISIONS = "approve", "dismiss", "reopen", "research", "dismiss_entity", "undismiss", "take_back"
_WRITES = "notice", "remember", "correct", "revise", "end", "undo_end", "always", "forget"
_ROLES: dict[str, Role] = {
    **dict.fromkeys(VIEWS, "read"),
    "held": "admin",
    **dict.fromkeys(_WRITES, "write"),
    **dict.fromkeys(_DECISIONS, "review"),
}


def create_page(workspace: heedful.Workspace) -> Starlette:
    return ui.create_app(workspace, user=lambda request: request.auth.user, allows=_allows)


def _allows(request: Request, memory: str, what: str) -> bool:
    """An action that is not listed, such as changing the policy, is an admin's."""
    return bool(request.auth.reaches(memory) and request.auth.has_role(_ROLES.get(what, "admin")))
