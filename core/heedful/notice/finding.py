"""What a classifier reports about a text."""

from collections.abc import Collection
from typing import Literal, Protocol

import msgspec

SIGNALS = (
    "organization_candidate",
    "finance_signal",
    "person_or_interaction",
    "research_signal",
    "open_question_or_task",
    "source_url",
    "personal_fact",
    "decision",
)

Action = Literal["start_research_job", "create_coach_cue", "index_only", "ignore"]
_ACTIONS: tuple[tuple[float, Action], ...] = (
    (0.70, "start_research_job"),
    (0.50, "create_coach_cue"),
    (0.35, "index_only"),
)


class Mention(msgspec.Struct, frozen=True, kw_only=True):
    """A name at `text[start:end]`. Spellings of one entity share a *key*."""

    name: str
    key: str
    kind: str
    start: int
    end: int

    def __str__(self) -> str:
        return self.name


class Span(msgspec.Struct, frozen=True, kw_only=True):
    """The words at `text[start:end]` that made *signal* fire."""

    signal: str
    text: str
    start: int
    end: int


class Finding(msgspec.Struct, frozen=True, kw_only=True):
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


class Classifier(Protocol):
    """Amends or replaces the finding so far. The score and action are then worked out afresh."""

    @property
    def signals(self) -> Collection[str]:
        """The signals of its own that it may add."""

    def __call__(self, text: str, finding: Finding) -> Finding: ...


def rate(signals: Collection[str]) -> tuple[float, Action]:
    """The score and the advice that go with so many signals."""
    score = min(1.0, round(0.18 * (1 + len(signals)), 2))
    return score, next((action for floor, action in _ACTIONS if score >= floor), "ignore")
