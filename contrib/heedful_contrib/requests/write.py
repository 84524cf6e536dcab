"""The requests that change facts and edges."""

from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import asdict

import heedful
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import (
    OF_A_FACT,
    Entity,
    FactId,
    Key,
    Request,
    RequestId,
    Text,
    Time,
    Vector,
    Wrapped,
)


class NewFact(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: Text
    entity: Entity = None
    key: Key = None
    thread: Annotated[str | None, Meta(description="The conversation that it is one line of.")] = None
    tags: list[str] | None = None
    metadata: dict[str, str] | None = None
    valid_from: Time = None
    valid_to: Time = None
    occurs_at: Annotated[str | None, Meta(description="When the event that it tells of takes place.")] = None
    vector: Vector = None


class Remember(NewFact, Request, frozen=True):
    """Store a fact that will matter later. `similar` lists stored facts that it may repeat or contradict."""

    verb, effect, returns = "remember", "adds", heedful.Remembered

    replace: Annotated[bool, Meta(description="Revise the fact that holds this entity's key.")] = False
    request_id: RequestId = None


class RememberMany(Request, frozen=True):
    """Store all of these facts, or none."""

    verb, effect, returns = "remember_many", "adds", replies.Batch

    items: list[NewFact]
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> replies.Batch:
        stored = memory.remember_many(map(asdict, self.items), request_id=self.request_id)
        return replies.Batch([each.id for each in stored])


class Revise(NewFact, Request, frozen=True, kw_only=True):
    """The world changed: close a fact at `valid_from` (default now), and store its successor.

    The old fact stays in the history. Fields that you leave out are inherited.
    """

    verb, effect, returns = "revise", "adds", heedful.Remembered

    id: FactId
    request_id: RequestId = None


class Correct(Revise, frozen=True, kw_only=True):
    """The fact was wrong from the start: put the right words in its place, for the same period.

    Fields that you leave out are inherited. If it was true and then changed, use revise.
    """

    verb = "correct"


class End(Request, frozen=True):
    """A fact stopped being true, now or `at` that time, and nothing replaces it. It stays in the history."""

    verb, effect, returns = "end", "adds", replies.Ended

    id: FactId
    at: Time = None
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> replies.Ended:
        self.call(memory)
        return replies.Ended(True)


class UndoEnd(Wrapped, frozen=True):
    """Take back the last `end` of a fact."""

    verb, effect, returns = "undo_end", "adds", replies.Undone

    id: FactId
    request_id: RequestId = None


class Forget(Wrapped, frozen=True):
    """Remove a fact from every answer, past ones too. It cannot be undone. For a change, use revise."""

    verb, effect, returns = "forget", "removes", replies.Forgotten

    id: FactId
    history: Annotated[bool, Meta(description="Also its other versions.")] = False
    request_id: RequestId = None


class _Ends(Wrapped, frozen=True):
    src: str
    rel: Annotated[str, Meta(description="The relation, such as 'works_at'.")]
    dst: str
    request_id: RequestId = None


class Link(_Ends, frozen=True):
    """Link two entities, so that recall about one finds facts about the other."""

    verb, effect, returns = "link", "adds", replies.Linked

    provenance: Annotated[int | None, OF_A_FACT, Meta(description="The id of the fact that says so.")] = None
    valid_from: Time = None


class Unlink(_Ends, frozen=True):
    """End a link. Questions about the past still see it."""

    verb, effect, returns = "unlink", "removes", replies.Unlinked
