"""The block for a prompt: one line a fact or an edge, within a hard budget."""

import re
from bisect import bisect_right
from collections.abc import Callable
from datetime import datetime
from itertools import accumulate, takewhile
from numbers import Real

from heedful.checks import invalid
from heedful.facts.values import Edge, Fact

_HEADING = "## memory"
_BYTES_A_TOKEN = 4
# All that ends a line, drives a terminal or turns the text's direction round.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def fact_line(fact: Fact, now: datetime) -> str:
    subject = "" if fact.entity is None else f"{fact.entity}: "
    tags = " #" + " #".join(fact.tags) if fact.tags else ""
    return _inert(f"- [f{fact.id}] {subject}{fact.text} {_interval(fact, now)}{tags}")


def edge_lines(edges: list[Edge], now: datetime) -> list[str]:
    lines = [
        f"- links: {edge.src} —{edge.rel}→ {edge.dst}{f' {_interval(edge, now)}' if edge.valid_to else ''}"
        for edge in edges
    ]
    return lines if all(map(str.isprintable, lines)) else list(map(_inert, lines))


def _interval(row: Fact | Edge, now: datetime) -> str:
    start = row.valid_from.date().isoformat()
    if row.valid_to is None:
        return f"({start}; active)"
    return f"({start} → {row.valid_to.date().isoformat()}; {'closed' if row.valid_to <= now else 'active'})"


def _inert(line: str) -> str:
    return line if line.isprintable() else _CONTROLS.sub(" ", line)


class Block:
    """Lines under a heading. The whole, heading included, never has more than *budget* tokens."""

    def __init__(self, budget: int | None, count_tokens: Callable[[str], int] | None) -> None:
        self._budget, self._count_tokens = budget, count_tokens
        self._lines = [_HEADING]
        self._size = len(_HEADING)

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

    def fill(self, lines: list[str]) -> int:
        """`add` *lines* up to the first that does not fit, and say how many did."""
        if self._budget is None or self._count_tokens is not None:
            return len(list(takewhile(self.add, lines)))
        sizes = list(accumulate([1 + len(line.encode()) for line in lines], initial=self._size))
        count = bisect_right(sizes, self._budget * _BYTES_A_TOKEN, 1) - 1
        self._lines += lines[:count]
        self._size = sizes[count]
        return count

    def text(self) -> str:
        return "\n".join(self._lines) if len(self._lines) > 1 else ""

    def _count(self, count_tokens: Callable[[str], object], line: str) -> float:
        # Tokens do not add up line by line, so the counter sees the whole.
        try:
            tokens = count_tokens("\n".join([*self._lines, line]))
        except Exception as error:
            raise invalid(f"count_tokens raised {type(error).__name__}; it must take any text") from error
        if not isinstance(tokens, Real):
            raise invalid(f"count_tokens must return a number, not {type(tokens).__name__}")
        return float(tokens)
