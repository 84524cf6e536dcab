"""The requests that make suggestions, and those that decide them."""

from typing import Annotated, Literal

from msgspec import Meta

import heedful
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import (
    OF_A_FACT,
    Entity,
    Key,
    Limit,
    Paged,
    Request,
    RequestId,
    Text,
    Time,
    Visibility,
)

Actor = Annotated[str | None, Meta(description="Who said it.")]


class Notice(Request, frozen=True):
    """Show the memory a message, word for word. At most it becomes a suggestion for a person to review."""

    verb, effect, returns, caller_field = "notice", "adds", heedful.Outcome, "actor"

    text: str
    actor: Actor = None
    source_kind: str = "message"
    source_id: str | None = None
    event_kind: str | None = None
    visibility: Visibility = "room"
    at: Time = None
    thread: str | None = None
    request_id: RequestId = None


class Propose(Request, frozen=True):
    """Propose a fact. It waits in the inbox, and recall does not see it until a person approves it.

    If `status` is "suppressed", no suggestion was made, and `reason` says why.
    """

    verb, effect, returns, caller_field = "propose", "adds", heedful.Outcome, "actor"

    text: Text
    actor: Actor = None
    entity: Entity = None
    key: Key = None
    tags: list[str] | None = None
    at: Time = None
    source_kind: str = "proposal"
    source_id: str | None = None
    visibility: Visibility = "room"
    thread: str | None = None
    valid_to: Time = None
    request_id: RequestId = None


class Inbox(Paged, frozen=True, kw_only=True):
    """The suggestions that wait for a person's approval, best first. They are not facts."""

    verb, effect, returns, caller_field = "inbox", "reads", replies.Suggestions, "viewer"

    viewer: Annotated[str | None, Meta(description="Also this person's private suggestions.")] = None
    limit: Limit = 20


class _Decision(Request, frozen=True):
    caller_field = "by"

    id: Annotated[int, Meta(description="The suggestion's id, from the inbox.")]
    by: Annotated[str | None, Meta(description="The person who decided.")] = None
    request_id: RequestId = None


class Approve(_Decision, frozen=True):
    """Make a suggestion a fact, only when a person tells you to.

    Approving a private suggestion shares its text with everyone who uses this memory: say so first.
    """

    verb, effect, returns = "approve", "adds", heedful.Remembered

    text: Annotated[str | None, Meta(description="Other words for the fact.")] = None
    entity: Entity = None
    tags: list[str] | None = None
    revises: Annotated[int | None, OF_A_FACT, Meta(description="The id of the fact that it replaces.")] = None
    key: Key = None
    valid_from: Time = None
    valid_to: Time = None


class Dismiss(_Decision, frozen=True):
    """Close a suggestion and stop suggesting its subject, only when a person tells you to."""

    verb, effect, returns = "dismiss", "removes", replies.Dismissed

    scope: Annotated[
        Literal["entity", "statement"], Meta(description="Silence what it is about, or only these words.")
    ] = "entity"

    def run(self, memory: heedful.Memory) -> replies.Dismissed:
        self.call(memory)
        return replies.Dismissed(True)
