"""Every route of the JSON API, with the least role that may use it."""

import attrs

from heedful_contrib.keys import Role
from heedful_contrib.requests import inbox, people, read, replies, turns, write
from heedful_contrib.requests.base import Paged, Request

MEMORY = "/v1/memories/{name}"


class ListMemories(Paged, frozen=True, kw_only=True):
    """List the memories that this key reaches."""

    verb, effect, returns = "list_memories", "reads", replies.Names


class DeleteMemory(Request, frozen=True):
    """Erase a whole memory for good."""

    verb, effect, returns = "delete_memory", "removes", replies.Deleted


@attrs.frozen
class Route:
    method: str
    path: str
    request: type[Request]
    role: Role

    @property
    def has_body(self) -> bool:
        """Otherwise its arguments are in the query string."""
        return self.method == "POST"


ROUTES = (
    Route("POST", f"{MEMORY}/context", read.Context, "read"),
    Route("POST", f"{MEMORY}/recall", read.Recall, "read"),
    Route("POST", f"{MEMORY}/turns", turns.NoticeTurns, "write"),
    Route("POST", f"{MEMORY}/turns/queue", turns.ObserveTurns, "write"),
    Route("POST", f"{MEMORY}/facts", write.Remember, "write"),
    Route("POST", f"{MEMORY}/facts/batch", write.RememberMany, "write"),
    Route("GET", f"{MEMORY}/facts", read.Facts, "read"),
    Route("GET", f"{MEMORY}/facts/{{id}}", read.Get, "read"),
    Route("GET", f"{MEMORY}/facts/{{id}}/history", read.History, "read"),
    Route("POST", f"{MEMORY}/facts/{{id}}/revise", write.Revise, "write"),
    Route("POST", f"{MEMORY}/facts/{{id}}/correct", write.Correct, "write"),
    Route("POST", f"{MEMORY}/facts/{{id}}/end", write.End, "write"),
    Route("POST", f"{MEMORY}/facts/{{id}}/undo_end", write.UndoEnd, "write"),
    Route("DELETE", f"{MEMORY}/facts/{{id}}", write.Forget, "write"),
    Route("GET", f"{MEMORY}/edges", read.Edges, "read"),
    Route("POST", f"{MEMORY}/link", write.Link, "write"),
    Route("POST", f"{MEMORY}/unlink", write.Unlink, "write"),
    Route("GET", f"{MEMORY}/entities", read.Entities, "read"),
    Route("GET", f"{MEMORY}/stats", read.Stats, "read"),
    Route("POST", f"{MEMORY}/notice", inbox.Notice, "write"),
    Route("POST", f"{MEMORY}/propose", inbox.Propose, "write"),
    Route("GET", f"{MEMORY}/inbox", inbox.Inbox, "read"),
    Route("POST", f"{MEMORY}/inbox/{{id}}/approve", inbox.Approve, "review"),
    Route("POST", f"{MEMORY}/inbox/{{id}}/dismiss", inbox.Dismiss, "review"),
    Route("POST", f"{MEMORY}/held_about", people.HeldAbout, "admin"),
    Route("POST", f"{MEMORY}/erase", people.Erase, "admin"),
    Route("POST", f"{MEMORY}/opt_out", people.OptOut, "admin"),
    Route("POST", f"{MEMORY}/opt_in", people.OptIn, "admin"),
    Route("POST", f"{MEMORY}/alias", people.Alias, "admin"),
    Route("POST", f"{MEMORY}/unalias", people.Unalias, "admin"),
    Route("POST", f"{MEMORY}/forget_entity", people.ForgetEntity, "admin"),
    Route("POST", f"{MEMORY}/forget_actor", people.ForgetActor, "admin"),
    Route("POST", f"{MEMORY}/forget_source", people.ForgetSource, "admin"),
    Route("GET", "/v1/memories", ListMemories, "read"),
    Route("DELETE", MEMORY, DeleteMemory, "admin"),
)
ROLE_FOR = {route.request: route.role for route in ROUTES}
