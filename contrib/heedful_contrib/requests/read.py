"""The requests that read facts and edges."""

from typing import Annotated

from msgspec import Meta

import heedful
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import (
    LONGEST_PAGE,
    Entity,
    FactId,
    Key,
    Limit,
    Paged,
    Request,
    Time,
    Vector,
)

Tags = Annotated[list[str] | None, Meta(description="Only facts that have all of these.")]
Between = Annotated[list[str] | None, Meta(description="Two times: start, end.")]
Metadata = Annotated[dict[str, str] | None, Meta(description="Only facts that have all of these values.")]
Upcoming = Annotated[bool, Meta(description="Only facts and events that have yet to begin.")]
Turns = Annotated[bool, Meta(description="Also quote what was said, where turns were kept.")]
Zone = Annotated[str | None, Meta(description="The user's time zone, such as 'Europe/Lisbon'.")]
Closed = Annotated[bool, Meta(description="Also what is no longer true.")]


class Context(Request, frozen=True):
    """All that you need before you answer: the user's standing facts, what is coming up, and what fits."""

    verb, effect, returns, caller_field = "context", "reads", heedful.Recall, "user"

    query: Annotated[str | None, Meta(description="What the user just said. With none, their profile.")] = (
        None
    )
    user: Annotated[str | None, Meta(description="The entity whom 'I' and 'my' mean.")] = None
    token_budget: int | None = 512
    k: Annotated[int, Meta(description="The most facts that fit the query.")] = 32
    tags: Tags = None
    metadata: Metadata = None
    turns: Turns = True
    vector: Vector = None
    explain: bool = False
    valid_at: Time = None
    known_at: Time = None
    timezone: Zone = None


class Recall(Request, frozen=True):
    """Find the stored facts that bear on a question.

    `valid_at` asks what was true at a time, and `known_at` what the memory believed then.
    """

    verb, effect, returns = "recall", "reads", heedful.Recall

    query: Annotated[str | None, Meta(description="Plain words. With none, the newest facts.")] = None
    entities: Annotated[list[str] | None, Meta(description="Also follow the links of these.")] = None
    about: Annotated[list[str] | None, Meta(description="Only the facts of these entities.")] = None
    tags: Tags = None
    metadata: Metadata = None
    upcoming: Upcoming = False
    turns: Turns = False
    fill: Annotated[bool, Meta(description="Fill `k` with the nearest facts, however weak.")] = False
    k: Annotated[int, Meta(description="The most facts to return.")] = 8
    token_budget: int | None = 512
    graph_depth: int | None = None
    vector: Vector = None
    explain: bool = False
    valid_at: Time = None
    known_at: Time = None
    as_of: Time = None
    recorded_between: Between = None
    closed: Closed = False
    timezone: Zone = None


class Get(Request, frozen=True):
    """One fact."""

    verb, effect, returns = "get", "reads", heedful.Fact

    id: FactId

    def run(self, memory: heedful.Memory) -> heedful.Fact:
        if (fact := memory.get(self.id)) is None:
            raise heedful.HeedfulError("not_found", f"there is no fact {self.id}, or it was forgotten")
        return fact


class History(Paged, frozen=True, kw_only=True):
    """Every version of a fact, oldest first. There are none for an unknown or forgotten id."""

    verb, effect, returns = "history", "reads", replies.Versions

    id: FactId
    limit: Limit = LONGEST_PAGE

    def run(self, memory: heedful.Memory) -> replies.Versions:
        return replies.Versions(*self.page(memory.history(self.id)))


class _Listing(Paged, frozen=True, kw_only=True):
    entity: Entity = None
    valid_at: Time = None
    known_at: Time = None
    as_of: Time = None
    recorded_between: Between = None
    closed: Closed = False


class Facts(_Listing, frozen=True, kw_only=True):
    """List exactly the facts that match, oldest first, with no ranking. Use it to see all about an entity."""

    verb, effect, returns = "facts", "reads", replies.Facts

    key: Key = None
    thread: str | None = None
    tags: Tags = None
    metadata: Metadata = None
    upcoming: Upcoming = False
    corrected: Annotated[bool, Meta(description="Also the facts that were corrected.")] = False
    limit: Limit = 50


class Edges(_Listing, frozen=True, kw_only=True):
    """List the links that match, with `entity` at either end, oldest first."""

    verb, effect, returns = "edges", "reads", replies.Edges


class Entities(Paged, frozen=True, kw_only=True):
    """List the entities of all facts and links, in alphabetical order."""

    verb, effect, returns = "entities", "reads", replies.Names

    containing: Annotated[str, Meta(description="Only those with these letters in a name.")] = ""


class Stats(Request, frozen=True):
    """The memory in numbers."""

    verb, effect, returns = "stats", "reads", heedful.Stats
