"""What one memory offers for a block."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import attrs
import numpy as np
from msgspec.structs import replace

from heedful.facts.columns import NONE
from heedful.facts.values import Edge
from heedful.recall.boosts import ASKS_WHEN
from heedful.recall.context import fit, profile
from heedful.recall.context.entries import Entries, Entry
from heedful.recall.context.restatements import worded_once
from heedful.recall.excerpts import Sought
from heedful.recall.hits import hits_at, in_order
from heedful.recall.lines import Lines
from heedful.recall.question import Question
from heedful.recall.scores import Pool, best_first
from heedful.recall.search import Search
from heedful.recall.sources import Found
from heedful.recall.temporal import newest
from heedful.recall.values import Hit

MOST_UPCOMING = 5
_MOST_EDGES = 8
_MOST_LISTED = 1024
_SHORTEST_LINE = 8  # In tokens.
_MARGINS = {512: 0.35, 2048: 0.5}  # By the budget: a hit is good if its fit is within this of the best,
_BEST = 0.8  # or of this, so that one which repeats the query hides no others.


@attrs.frozen(kw_only=True)
class Offer:
    """The entries for each part of the block, the most important first. They need no lock.

    The scores of *fitting* compare with those of any other memory's offer for the same query.
    """

    safety: list[Entry]
    profile: list[Entry]
    upcoming: list[Entry]
    fitting: list[Entry]
    edges: list[Edge]
    sought: Sought
    lines: Lines
    cut: bool  # Whether good hits were left out.


def least_good(best: float, question: Question) -> float:
    """The least score that is worth a line, beside a hit with the score *best*."""
    (small, narrow), (large, wide) = _MARGINS.items()
    budget = min(max(question.token_budget or large, small), large)
    margin = narrow + (wide - narrow) * (budget - small) / (large - small)
    return min(best, math.exp(_BEST)) * math.exp(-margin)


def gather(search: Search, spare: int = 0) -> Offer:
    """At least *spare* hits are offered if so many fit at all, for a reranker to choose from.

    Raises `Unencoded` if the encoder must first read some rows.
    """
    question, entries = search.question, Entries(search)
    most = min(_MOST_LISTED, 1 + (question.token_budget or 2**62) // _SHORTEST_LINE)
    fits = None if search.asks_nothing else fit.scored(search, entries.present)
    safety, others = profile.profile(entries)
    unasked = worded_once(_listed(search, [*safety[:most], *others[:most]], "profile"), ())
    soon = (id for id in profile.soon(entries)[:most].tolist() if id not in safety and id not in others)
    unasked += worded_once(_listed(search, soon, "temporal"), unasked)[:MOST_UPCOMING]
    if fits is None:
        most += len(unasked)
        hits = _listed(search, newest(profile.of_user(search, entries.live), most + 1), "temporal")
        hits, edges, terms = worded_once(hits, unasked), [], {}
    else:
        pool, found = fits
        most = max(spare, min(most, question.k) + len(unasked))
        dated = bool(found.period or ASKS_WHEN.match(question.query or ""))
        hits = worded_once(_fitting(entries, pool, unasked, spare, 2 * most), unasked, dated)
        edges, terms = list(islice(_edges(search, found, hits), _MOST_EDGES)), found.terms
    fixed = entries.of(unasked, asked_for=False)
    return Offer(
        safety=[entry for entry in fixed if entry[0].hit.id in safety],
        profile=[entry for entry in fixed if entry[0].hit.id in others],
        upcoming=[entry for entry in fixed if entry[0].hit.sources == ("temporal",)],
        fitting=entries.of(hits[:most], asked_for=True),
        edges=edges,
        sought=Sought(search.knowledge.analyzer, terms),
        lines=search.lines,
        cut=len(hits) > most,
    )


def _listed(search: Search, ids: Iterable[int], source: str) -> list[Hit]:
    pool = in_order(np.fromiter(ids, np.intp), source)
    return hits_at(search, pool, np.arange(len(pool.ids)))


def _fitting(entries: Entries, pool: Pool, unasked: Sequence[Hit], least: int, most: int) -> list[Hit]:
    """The good hits, best first. Of a turn and the facts that were found in it, only one side is shown."""
    search = entries.search
    origins, is_turn = search.knowledge.facts.origin.values, search.knowledge.facts.turn.values
    good = int(np.count_nonzero(pool.scores >= least_good(pool.scores.max(initial=0), search.question)))
    ids, rows = pool.ids.copy(), []
    whole: set[int] = set()  # The turns that are shown,
    in_part: set[int] = set()  # and those of which a fact is.
    in_profile = {origins.item(hit.id) for hit in unasked}
    for row in best_first(pool.ids, pool.scores)[: min(max(good, 2 * least), most)].tolist():
        id = ids.item(row)
        turn = id if is_turn[id] else origins.item(id)
        if turn in whole or (id == turn and turn in in_part):
            continue
        if turn not in in_part and turn not in in_profile:
            ids[row] = id = entries.shown_as(id)
        elif id == turn and not entries.tells_more(turn):
            continue
        (whole if id == turn else in_part).add(turn)
        rows.append(row)
    return hits_at(search, replace(pool, ids=ids), np.array(rows, np.intp))


def _edges(search: Search, found: Found, hits: Sequence[Hit]) -> Iterator[Edge]:
    """The edges of those whom the query or a hit names. A noticed one would only repeat its fact."""
    if found.reach is None:
        return
    facts, same, user = search.knowledge.facts, search.knowledge.entities.aliases.same, search.question.user
    names = {*found.reach.names, *(hit.entity for hit in hits if hit.entity)}
    names = {name for name in names if not (user and same(user, name))}
    for edge in found.reach.walk.edges(search.question.times.known):
        ground = NONE if edge.provenance is None else edge.provenance
        if ground != NONE and (facts.activity.values[ground] != NONE or not found.mask[ground]):
            continue
        is_named = any(same(name, end) for name in names for end in (edge.src, edge.dst))
        if is_named or found.terms.keys() & search.knowledge.analyzer.document(edge.rel):
            yield edge
