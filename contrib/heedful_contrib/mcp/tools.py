"""Each tool is a struct: its fields are the arguments, and its docstring is what the model reads."""

from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import asdict

import heedful

Id = Annotated[int, Meta(description="The fact's id: 12 for [f12].")]
Text = Annotated[str, Meta(description="One statement that makes sense alone.")]
Entity = Annotated[str | None, Meta(description="Whom or what it is about.")]
Key = Annotated[str | None, Meta(description="A slot that holds one value per entity, such as 'home'.")]
Time = Annotated[str | None, Meta(description="ISO 8601: 2026-03-01, or 2026-03-01T09:30:00Z.")]
RequestId = Annotated[str | None, Meta(description="Any unique text. With it, a repeated call writes once.")]


class Stored(msgspec.Struct, frozen=True):
    id: int
    similar: list[heedful.Similar]
    degraded: bool


class Forgotten(msgspec.Struct, frozen=True):
    forgotten: bool


class Linked(msgspec.Struct, frozen=True):
    id: int


class Unlinked(msgspec.Struct, frozen=True):
    unlinked: bool


class Versions(msgspec.Struct, frozen=True):
    facts: list[heedful.Fact]


class Suggestions(msgspec.Struct, frozen=True):
    suggestions: list[heedful.Suggestion]
    total: int


class Dismissed(msgspec.Struct, frozen=True):
    dismissed: bool


class Tool(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    verb: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "removes"]]
    returns: ClassVar[type]

    def run(self, memory: heedful.Memory) -> object:
        return getattr(memory, self.verb)(**asdict(self))


class Recall(Tool, frozen=True):
    """Find the stored facts that bear on a question. Call it before you answer, and read `rendered`.

    `valid_at` asks what was true at a time, and `known_at` what the memory believed then.
    """

    verb, effect, returns = "recall", "reads", heedful.Recall

    query: Annotated[str | None, Meta(description="Plain words. With none, the newest facts.")] = None
    entities: Annotated[list[str] | None, Meta(description="Also follow the links of these.")] = None
    about: Annotated[list[str] | None, Meta(description="Only the facts of these entities.")] = None
    tags: Annotated[list[str] | None, Meta(description="Only facts that have all of these.")] = None
    k: Annotated[int, Meta(description="The most facts to return.")] = 8
    token_budget: int | None = 512
    graph_depth: int | None = None
    explain: bool = False
    valid_at: Time = None
    known_at: Time = None
    as_of: Time = None
    recorded_between: Annotated[list[str] | None, Meta(description="Two times: start, end.")] = None
    closed: Annotated[bool, Meta(description="Also facts that are no longer true.")] = False


class History(Tool, frozen=True):
    """Every version of a fact, oldest first. There are none for an unknown or forgotten id."""

    verb, effect, returns = "history", "reads", Versions

    id: Id

    def run(self, memory: heedful.Memory) -> Versions:
        return Versions(memory.history(self.id))


class Inbox(Tool, frozen=True):
    """The suggestions that wait for a person's approval, best first. They are not facts."""

    verb, effect, returns = "inbox", "reads", Suggestions

    viewer: Annotated[str | None, Meta(description="Also this person's private suggestions.")] = None
    limit: Annotated[int, Meta(ge=1)] = 20
    offset: Annotated[int, Meta(ge=0)] = 0

    def run(self, memory: heedful.Memory) -> Suggestions:
        waiting = memory.inbox(self.viewer)
        return Suggestions(waiting[self.offset : self.offset + self.limit], len(waiting))


class _Statement(Tool, frozen=True):
    text: Text
    entity: Entity = None
    key: Key = None
    thread: Annotated[str | None, Meta(description="The conversation that it is one line of.")] = None
    tags: list[str] | None = None
    metadata: dict[str, str] | None = None
    valid_from: Time = None
    valid_to: Time = None
    request_id: RequestId = None


class Remember(_Statement, frozen=True):
    """Store a fact that will matter later. `similar` lists stored facts that it may repeat or contradict."""

    verb, effect, returns = "remember", "adds", Stored

    replace: Annotated[bool, Meta(description="Revise the fact that holds this entity's key.")] = False


class Propose(Tool, frozen=True):
    """Propose a fact. It waits in the inbox, and recall does not see it until a person approves it.

    If `status` is "suppressed", no suggestion was made, and `reason` says why.
    """

    verb, effect, returns = "remember", "adds", heedful.Outcome

    text: Text
    entity: Entity = None
    key: Key = None
    tags: list[str] | None = None
    valid_from: Time = None
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> heedful.Outcome:
        fields = asdict(self)
        return memory.propose(at=fields.pop("valid_from"), **fields)


class Revise(_Statement, frozen=True, kw_only=True):
    """The world changed: close a fact at `valid_from` (default now), and store its successor.

    The old fact stays in the history. Fields that you leave out are inherited.
    """

    verb, effect, returns = "revise", "adds", Stored

    id: Id


class Forget(Tool, frozen=True):
    """Remove a fact from every answer, past ones too. It cannot be undone. For a change, use revise."""

    verb, effect, returns = "forget", "removes", Forgotten

    id: Id
    history: Annotated[bool, Meta(description="Also its other versions.")] = False
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> Forgotten:
        return Forgotten(memory.forget(**asdict(self)))


class _Ends(Tool, frozen=True):
    src: str
    rel: Annotated[str, Meta(description="The relation, such as 'works_at'.")]
    dst: str
    request_id: RequestId = None


class Link(_Ends, frozen=True):
    """Link two entities, so that recall about one finds facts about the other."""

    verb, effect, returns = "link", "adds", Linked

    provenance: Annotated[int | None, Meta(description="The id of the fact that says so.")] = None
    valid_from: Time = None

    def run(self, memory: heedful.Memory) -> Linked:
        return Linked(memory.link(**asdict(self)))


class Unlink(_Ends, frozen=True):
    """End a link. Questions about the past still see it."""

    verb, effect, returns = "unlink", "removes", Unlinked

    def run(self, memory: heedful.Memory) -> Unlinked:
        return Unlinked(memory.unlink(**asdict(self)))


class Notice(Tool, frozen=True):
    """Show the memory a message, word for word. At most it becomes a suggestion for a person to review."""

    verb, effect, returns = "notice", "adds", heedful.Outcome

    text: str
    actor: Annotated[str | None, Meta(description="Who said it.")] = None
    source_kind: str = "message"
    source_id: str | None = None
    event_kind: str | None = None
    visibility: Literal["private", "room", "public"] = "room"
    at: Time = None
    thread: str | None = None
    request_id: RequestId = None


class _Decision(Tool, frozen=True):
    id: Annotated[int, Meta(description="The suggestion's id, from the inbox.")]
    by: Annotated[str | None, Meta(description="The person who decided.")] = None
    request_id: RequestId = None


class Approve(_Decision, frozen=True):
    """Make a suggestion a fact, only when a person tells you to.

    Approving a private suggestion shares its text with everyone who uses this memory: say so first.
    """

    verb, effect, returns = "approve", "adds", Stored

    text: Annotated[str | None, Meta(description="Other words for the fact.")] = None
    entity: Entity = None
    tags: list[str] | None = None
    revises: Annotated[int | None, Meta(description="The id of the fact that it replaces.")] = None


class Dismiss(_Decision, frozen=True):
    """Close a suggestion and stop suggesting its subject, only when a person tells you to."""

    verb, effect, returns = "dismiss", "removes", Dismissed

    def run(self, memory: heedful.Memory) -> Dismissed:
        memory.dismiss(**asdict(self))
        return Dismissed(True)


def offered(allow_approve: bool, review: bool, read_only: bool) -> list[type[Tool]]:
    reads: list[type[Tool]] = [Recall, History, Inbox]
    if read_only:
        return reads
    if review:  # `approve` is left out, or the agent could approve its own proposals.
        return [Propose, *reads]
    tools: list[type[Tool]] = [Remember, *reads, Revise, Forget, Link, Unlink, Notice]
    return [*tools, Approve, Dismiss] if allow_approve else tools
