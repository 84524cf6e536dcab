"""A recall from end to end: gather, fuse, boost, and fill the block."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial, reduce
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from heedful.facts.edges import EdgeTable
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.facts.values import Edge
from heedful.recall.block import Block, edge_lines, fact_line
from heedful.recall.boosts import boosts
from heedful.recall.fusion import fuse
from heedful.recall.question import Question
from heedful.recall.ranking import Floats, best_first, ranks
from heedful.recall.sources import Pool, gather
from heedful.recall.values import Contribution, Explanation, Hit, Recall
from heedful.settings import RecallSettings

_EDGES_AT_ONCE = 36  # About as many as the default budget has room for.


def answer(
    knowledge: Knowledge,
    question: Question,
    vector: NDArray[np.float32] | None,
    settings: RecallSettings,
    now: int,
) -> Recall:
    """*vector* is the query's, of unit length and of the memory's dimension."""
    pool = gather(knowledge, question, vector, settings, now)
    known = question.times.known
    moment = to_datetime(now if known is None else min(known, now))
    block = Block(question.token_budget, question.count_tokens)
    hits = []
    for hit in _hits(knowledge, question, pool, settings):
        if block.add(fact_line(hit, moment)):
            hits.append(hit)
            if len(hits) == question.k:
                break
    edges = _edges_that_fit(knowledge.edges, pool.edges, known, block, moment)
    truncated = pool.cut or len(hits) < len(pool.ids) or len(edges) < len(pool.edges)
    return Recall(block.text(), hits, edges, truncated)


def _edges_that_fit(
    table: EdgeTable, ids: list[int], known: int | None, block: Block, moment: datetime
) -> list[Edge]:
    fitted: list[Edge] = []
    for start in range(0, len(ids), _EDGES_AT_ONCE):
        edges = table.take(np.array(ids[start : start + _EDGES_AT_ONCE]), known)
        count = block.fill(edge_lines(edges, moment))
        fitted += edges[:count]
        if count < len(edges):
            break
    return fitted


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
        columns = [
            *knowledge.facts.fields(pool.ids[rows], question.times.known),
            scores[rows].tolist(),
            sources,
        ]
        if places is not None:
            columns.append(map(partial(_explain, places, parts, factors), rows.tolist(), sources))
        yield from map(Hit, *columns)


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
