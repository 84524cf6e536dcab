"""A recall from end to end: gather, fuse, boost, and fill the block."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.recall.block import Block, edge_line, fact_line
from heedful.recall.boosts import boosts
from heedful.recall.fusion import fuse
from heedful.recall.question import Question
from heedful.recall.ranking import Floats, best_first, ranks
from heedful.recall.sources import Pool, gather
from heedful.recall.values import Contribution, Explanation, Hit, Recall
from heedful.settings import RecallSettings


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
    hits, edges = [], []
    for hit in _hits(knowledge, question, pool, settings):
        if block.add(fact_line(hit, moment)):
            hits.append(hit)
            if len(hits) == question.k:
                break
    for edge in knowledge.edges.take(np.array(pool.edges), known) if pool.edges else ():
        if not block.add(edge_line(edge, moment)):
            break
        edges.append(edge)
    truncated = pool.cut or len(hits) < len(pool.ids) or len(edges) < len(pool.edges)
    return Recall(block.text(), hits, edges, truncated)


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
