"""The first half of a recall: gather candidates, score them, and make them hits in order."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial, reduce
from itertools import compress

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.edges import EdgeTable
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.facts.values import Edge
from heedful.recall.boosts import boosts
from heedful.recall.fusion import fuse
from heedful.recall.question import Question
from heedful.recall.scores import Floats, best_first, ranks
from heedful.recall.sources import Pool, gather
from heedful.recall.values import Contribution, Explanation, Hit
from heedful.settings import RecallSettings

_EDGES_AT_ONCE = 36  # About as many as fit in the default budget.


@attrs.frozen(kw_only=True)
class Ranking:
    """The *hits*, best first, and the *edges*, nearest first, as they stood at *moment*.

    Both are read from the state as they are asked for, so the state lock must be held until `detached`.
    """

    hits: Iterable[Hit]
    edges: Iterable[Edge]
    moment: datetime
    matched: int  # How many facts and edges were found.
    cut: bool  # Whether a limit left out others.

    def detached(self) -> "Ranking":
        """A copy that needs no lock."""
        return attrs.evolve(self, hits=list(self.hits), edges=list(self.edges))


def rank(
    knowledge: Knowledge,
    question: Question,
    vector: NDArray[np.float32] | None,
    settings: RecallSettings,
    now: int,
) -> Ranking:
    """*vector* is the query's, of unit length and of the memory's dimension."""
    pool = gather(knowledge, question, vector, settings, now)
    known = question.times.known
    return Ranking(
        hits=_hits(knowledge, question, pool, settings),
        edges=_edges(knowledge.edges, pool.edges, known),
        moment=to_datetime(now if known is None else min(known, now)),
        matched=len(pool.ids) + len(pool.edges),
        cut=pool.cut,
    )


def _edges(table: EdgeTable, ids: list[int], known: int | None) -> Iterator[Edge]:
    for start in range(0, len(ids), _EDGES_AT_ONCE):
        yield from table.take(np.array(ids[start : start + _EDGES_AT_ONCE]), known)


def _hits(knowledge: Knowledge, question: Question, pool: Pool, settings: RecallSettings) -> Iterator[Hit]:
    """The candidates, best first, made a few at a time as they are asked for."""
    if not len(pool.ids):
        return
    if pool.listed:
        parts, factors = pool.scores, {}
    else:
        parts, factors = fuse(pool, settings), boosts(knowledge, question.query, pool.ids, settings)
    scores = reduce(np.multiply, factors.values(), reduce(np.add, parts.values()))
    places = {name: ranks(pool.ids, own) for name, own in pool.scores.items()} if question.explain else None
    order, step = best_first(pool.ids, scores), min(max(question.k, 8), 64)
    for start in range(0, len(order), step):
        rows = order[start : start + step]
        sources = _sources(parts, rows)
        columns: list[Iterable[object]] = [scores[rows].tolist(), sources]
        if places is not None:
            columns.append(map(partial(_explain, places, parts, factors), rows.tolist(), sources))
        yield from knowledge.facts.build(Hit, pool.ids[rows], question.times.known, *columns)


def _sources(parts: dict[str, Floats], rows: NDArray[np.intp]) -> list[tuple[str, ...]]:
    if len(parts) == 1:
        return [tuple(parts)] * len(rows)
    shares = zip(*[part[rows].tolist() for part in parts.values()], strict=True)
    return [tuple(compress(parts, own)) for own in shares]


def _explain(
    places: dict[str, NDArray[np.intp]],
    parts: dict[str, Floats],
    factors: dict[str, Floats],
    row: int,
    sources: tuple[str, ...],
) -> Explanation:
    total = sum(parts[name].item(row) for name in sources)
    return Explanation(
        {name: Contribution(places[name].item(row), parts[name].item(row) / total) for name in sources},
        {name: factor.item(row) for name, factor in factors.items()},
    )
