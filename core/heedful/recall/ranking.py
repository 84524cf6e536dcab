"""The first half of a recall: gather candidates, score them, and make them hits in order."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

import msgspec
import numpy as np
from msgspec.structs import replace

from heedful.facts.values import Edge
from heedful.ports import Ids
from heedful.recall import filters
from heedful.recall.boosts import ASKS_WHEN
from heedful.recall.excerpts import Sought, Span
from heedful.recall.fusion import fuse
from heedful.recall.hits import hits_of, in_order
from heedful.recall.lines import Lines
from heedful.recall.repeats import echoes_last, statement
from heedful.recall.scores import Pool
from heedful.recall.search import Search
from heedful.recall.sources import Found, gather
from heedful.recall.temporal import newest
from heedful.recall.values import Hit

_WIDER, _WIDEST = 8, 8192


class Ranking(msgspec.Struct, frozen=True, kw_only=True):
    """The *hits*, best first, and the *edges*, nearest first, as they stood at *moment*.

    Both are read from the state as they are asked for, so the state lock must be held until `detached`.
    """

    hits: Iterable[Hit]
    edges: Iterable[Edge]
    lines: Lines
    sought: Sought
    spans: Callable[[Hit], Sequence[Span]]  # The marks on a kept turn.
    cut: bool = False  # Whether a limit of the graph left facts out.

    def detached(self, most: int) -> "Ranking":
        """A copy that needs no lock, with the *most* best hits."""
        hits = list(islice(self.hits, min(most, 2**62)))
        spans = {hit.id: self.spans(hit) for hit in hits}
        return replace(self, hits=hits, edges=list(self.edges), spans=lambda hit: spans[hit.id])


def rank(search: Search) -> Ranking:
    known = search.question.times.known
    # One more than k, to tell whether more matched.
    found = gather(search, max(search.settings.candidates, search.question.k + 1))
    hits = _distinct_hits(search, found)
    return Ranking(
        hits=echoes_last(hits) if search.question.turns else hits,
        edges=found.reach.walk.edges(known) if found.reach else (),
        lines=search.lines,
        sought=Sought(search.knowledge.analyzer, found.terms),
        spans=lambda hit: search.spans(hit.id),
        cut=bool(found.reach and found.reach.cut),
    )


def _distinct_hits(search: Search, found: Found) -> Iterator[Hit]:
    """Where copies take up half of what a source offers, they may hide other facts, so it looks further."""
    firsts: dict[Hashable, int] = {}
    dated = bool(found.period or ASKS_WHEN.match(search.question.query or ""))
    while True:
        copies = 0
        for hit in _hits(search, found):
            if (said := statement(hit, dated)) not in firsts:
                firsts[said] = hit.id
                yield hit
            elif firsts[said] != hit.id:
                copies += 1
                if 2 * copies > found.limit and found.limit < min(len(found.mask), _WIDEST):
                    break
        else:
            return
        found = gather(search, _WIDER * found.limit)


def _hits(search: Search, found: Found) -> Iterator[Hit]:
    if search.asks_nothing:
        yield from hits_of(search, in_order(_listed(search, found), "temporal"))
        return
    pool = _scored(search, found)
    yield from hits_of(search, pool)
    if search.question.fill:
        weakest = pool.scores.min(initial=1.0)
        yield from hits_of(search, in_order(_filling(search, found), "fill", weakest / 2))


def _scored(search: Search, found: Found) -> Pool:
    if search.settings.fusion == "learned" and search.question.query:
        from heedful.recall.learned.score import score  # Imported late, to keep opening quick.

        return score(search, found) or fuse(search, found)
    return fuse(search, found)


def _filling(search: Search, found: Found) -> Ids:
    """The nearest facts by their vectors, however far, and then the newest."""
    ids, space = newest(found.mask, found.limit), search.knowledge.space
    if search.vector is None or space is None:
        return ids
    return np.concatenate((space.index.search(search.vector, found.mask, found.limit)[0], ids))


def _listed(search: Search, found: Found) -> Ids:
    """What is yet to begin is listed soonest first, and all else newest first."""
    if not search.question.upcoming:
        return newest(found.mask, found.limit)
    return filters.soonest(search.knowledge.facts, found.mask, search.valid_at)[: found.limit]
