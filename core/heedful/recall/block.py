"""The block for a prompt: one line a fact or an edge, within a hard budget."""

import re
from collections.abc import Callable
from datetime import datetime
from numbers import Real

import attrs

from heedful.checks import invalid
from heedful.facts.values import Edge, Fact

_HEADING = "## memory"
_BYTES_A_TOKEN = 4
# Line breaks, terminal control codes and overrides of the text's direction.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def fact_line(fact: Fact, now: datetime) -> str:
    subject = "" if fact.entity is None else f"{fact.entity}: "
    tags = " #" + " #".join(fact.tags) if fact.tags else ""
    return _inert(f"- [f{fact.id}] {subject}{fact.text} {_interval(fact, now)}{tags}")


def edge_line(edge: Edge, now: datetime) -> str:
    interval = f" {_interval(edge, now)}" if edge.valid_to else ""
    return _inert(f"- links: {edge.src} —{edge.rel}→ {edge.dst}{interval}")


def _interval(row: Fact | Edge, now: datetime) -> str:
    start = row.valid_from.date().isoformat()
    if row.valid_to is None:
        return f"({start}; active)"
    return f"({start} → {row.valid_to.date().isoformat()}; {'closed' if row.valid_to <= now else 'active'})"


def _inert(line: str) -> str:
    return line if line.isprintable() else _CONTROLS.sub(" ", line)


@attrs.define(kw_only=True)
class Block:
    """Lines under a heading. The whole, heading included, never has more than *budget* tokens."""

    _budget: int | None
    _count_tokens: Callable[[str], int] | None
    _lines: list[str] = attrs.field(init=False, factory=lambda: [_HEADING])
    _size: int = attrs.field(init=False, default=len(_HEADING))  # In bytes.

    def add(self, line: str) -> bool:
        """Add *line* if it fits, and say whether it did."""
        size = self._size + 1 + len(line.encode())
        if self._budget is not None:
            tokens = (
                size / _BYTES_A_TOKEN if self._count_tokens is None else self._count(self._count_tokens, line)
            )
            if not tokens <= self._budget:
                return False
        self._lines.append(line)
        self._size = size
        return True

    def text(self) -> str:
        return "\n".join(self._lines) if len(self._lines) > 1 else ""

    def _count(self, count_tokens: Callable[[str], object], line: str) -> float:
        # A tokenizer may merge across lines, so it is given the whole block.
        try:
            tokens = count_tokens("\n".join([*self._lines, line]))
        except Exception as error:
            raise invalid(f"count_tokens raised {type(error).__name__}; it must take any text") from error
        if not isinstance(tokens, Real):
            raise invalid(f"count_tokens must return a number, not {type(tokens).__name__}")
        return float(tokens)
