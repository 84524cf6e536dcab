"""What a key may do. HTTP and MCP both carry out their requests here."""

from collections.abc import Sequence

import heedful
from heedful_contrib.keys import ROLES, Key
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import Request, Role
from heedful_contrib.requests.read import Context, Recall
from heedful_contrib.serve.routes import ACROSS, DeleteMemory, ListMemories


def require(key: Key, name: str | None, role: Role) -> None:
    """The store is not asked, so the answer cannot show whether the memory exists."""
    if name is not None and not key.allows(name):
        named = ", ".join(grant.memory for grant in key.grants)
        raise heedful.HeedfulError("policy_refused", f"this key reaches only the memories named {named}")
    if not key.allows(name, role):
        has = next(each for each in reversed(ROLES) if key.allows(name, each))
        raise heedful.HeedfulError("policy_refused", f"this needs the role {role}, and the key has {has}")


def run(
    workspace: heedful.Workspace, key: Key, names: Sequence[str], request: Request, *, by_model: bool = False
) -> object:
    """`context` and `recall` read all of the memories *names*. Any other request is the first one's."""
    names = request.memories if isinstance(request, ACROSS) else names
    is_across = isinstance(request, ACROSS) or (len(names) > 1 and isinstance(request, Context | Recall))
    require(key, None, request.role)
    for name in names if is_across else names[:1]:
        require(key, name, request.role)
    if isinstance(request, ListMemories):
        return request.reply([each for each in workspace.list() if key.allows(each)])
    if isinstance(request, DeleteMemory):
        return replies.Deleted(workspace.delete(names[0]))
    with workspace.scopes(names) if is_across else _open(workspace, names[0], request) as memory:
        request = request.masked(memory) if by_model else request
        return request.run(key.limit(memory)) if key.user is None else request.run_as(key.user, memory)


def _open(workspace: heedful.Workspace, name: str, request: Request) -> heedful.Memory:
    """Only a request that stores something new makes a memory. To any other, a missing memory is empty.

    So a new user's first `context` is no error, and a key that only reads cannot fill the store.
    """
    creates = request.creates()
    try:
        return workspace.open(name, create=creates, at_once=True)
    except heedful.HeedfulError as error:
        if creates or error.code != "not_found":
            raise
        return heedful.open("memory://", config={})
