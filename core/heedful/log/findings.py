"""What a classifier found in a text. Records hold these classes, so they are the stored format too."""

from typing import Literal

from heedful.results import Result

Action = Literal["start_research_job", "create_coach_cue", "index_only", "ignore"]


class Mention(Result, frozen=True, kw_only=True):
    """A name at `text[start:end]`. Spellings of one entity share a *key*."""

    name: str
    key: str
    kind: str
    start: int
    end: int

    def __str__(self) -> str:
        return self.name


class Span(Result, frozen=True, kw_only=True):
    """The words at `text[start:end]` that made *signal* fire."""

    signal: str
    text: str
    start: int
    end: int


class Finding(Result, frozen=True, kw_only=True):
    """The names and signals in a text.

    *statement* is the part of the text worth keeping, and *key* the slot that it fills, if that is plain.
    """

    entities: tuple[Mention, ...]
    signals: tuple[str, ...]
    evidence: tuple[Span, ...]
    score: float
    action: Action
    version: str
    statement: str = ""
    key: str | None = None
