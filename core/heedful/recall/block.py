"""The block for a prompt: lines under headings, within a hard budget."""

from collections.abc import Callable, Iterable
from numbers import Real

import attrs

from heedful.checks import invalid
from heedful.facts.values import Edge
from heedful.recall.lines import Lines, inert
from heedful.recall.values import Hit, Recall

_BYTES_A_TOKEN = 4


@attrs.define(kw_only=True)
class Block:
    """The whole, headings included, never has more than *budget* tokens. The budget may be raised."""

    budget: float | None
    _count_tokens: Callable[[str], int] | None
    _style: Lines
    hits: list[Hit] = attrs.field(init=False, factory=list)
    _edges: list[Edge] = attrs.field(init=False, factory=list)
    _lines: list[str] = attrs.field(init=False, factory=list)
    _size: int = attrs.field(init=False, default=-1)  # In bytes. The first line has no break before it.
    _heading: str = attrs.field(init=False, default="")  # One that waits for its first line.
    _truncated: bool = attrs.field(init=False, default=False)

    def begin(self, title: str) -> None:
        """Put the next lines under a heading, which appears only if one of them fits."""
        self._heading = f"## {inert(title)}\n"

    def add_hits(self, hits: Iterable[Hit], most: int | None = None) -> None:
        """A hit that does not fit is skipped, since a later one may be shorter."""
        count = 0
        for hit in hits:
            if count == most:
                self._truncated = True
                return
            if self._add(self._style.fact(hit)):
                self.hits.append(hit)
                count += 1

    def add_edges(self, edges: Iterable[Edge]) -> None:
        """Add *edges* up to the first that does not fit."""
        for edge in edges:
            if not self._add(self._style.edge(edge)):
                return
            self._edges.append(edge)

    def recall(self, *, cut: bool) -> Recall:
        return Recall("\n".join(self._lines), self.hits, self._edges, cut or self._truncated)

    def _add(self, line: str) -> bool:
        line = self._heading + line
        size = self._size + 1 + len(line.encode())
        if self.budget is not None:
            counter = self._count_tokens
            tokens = size / _BYTES_A_TOKEN if counter is None else self._count(counter, line)
            if not tokens <= self.budget:
                self._truncated = True
                return False
        self._lines.append(line)
        self._size, self._heading = size, ""
        return True

    def _count(self, count_tokens: Callable[[str], object], line: str) -> float:
        # A tokenizer may merge across lines, so it is given the whole block.
        try:
            tokens = count_tokens("\n".join([*self._lines, line]))
        except Exception as error:
            raise invalid(f"count_tokens raised {type(error).__name__}; it must take any text") from error
        if not isinstance(tokens, Real):
            raise invalid(f"count_tokens must return a number, not {type(tokens).__name__}")
        return float(tokens)
