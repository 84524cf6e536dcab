"""What the verbs of upkeep take and return."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from heedful.results import Result

Mode = Literal["auto", "compact", "reindex-text", "optimize-vectors", "reembed", "encode", "full"]
Progress = Callable[[int, int], object]


class Maintained(Result, frozen=True, kw_only=True):
    """How many payloads were *erased*, spent log entries *removed*, and facts *embedded*."""

    erased: int
    removed: int
    embedded: int


class Scrubbed(Result, frozen=True):
    """How far a scrub has come. Bytes erased since they were written count as checked."""

    done_bytes: int
    total_bytes: int


class Stats(Result, frozen=True, kw_only=True):
    """*facts* counts all that are not forgotten; *live_facts* and *edges*, those valid now.

    *suggestions* counts the open ones that are not private, less those still *waiting* for the quota or a
    reviewer. *pending* activity and turns are next due at *next_due*.
    *turns* counts the kept turns, which are not among the facts.
    """

    facts: int
    live_facts: int
    forgotten: int
    edges: int
    entities: int
    tags: int
    vectors: int
    model: str | None
    dim: int | None
    pending: int
    next_due: datetime | None
    suggestions: int
    jobs: int
    generation: int
    turns: int = 0
    waiting: int = 0
