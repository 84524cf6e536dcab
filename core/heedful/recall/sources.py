"""Gathers candidates from the four sources, with each source's score for each."""

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.knowledge import Knowledge
from heedful.ports import Ids, Mask
from heedful.recall import graph, semantic, temporal
from heedful.recall.dates import spans_named, without_dates
from heedful.recall.lexical import Lexical
from heedful.recall.question import Question
from heedful.recall.scores import NOTHING, Floats, Scored, union
from heedful.recall.threads import in_context
from heedful.settings import RecallSettings

# The graph and the dates do not know what is asked, so they multiply a fact's fit to the query, which
# is 1 for the best. These are the fits of a fact that only they found.
_GRAPH_ALONE = 0.05
_TIME_ALONE = 0.3
_DATE_WORDS_ALONE = 0.25  # The best fit, when "last" or "week" is all that any fact shares with the query.


@attrs.define(kw_only=True)
class Pool:
    """The candidates, and each source's score for each: 0 for a fact that it did not find."""

    ids: Ids
    scores: dict[str, Floats]
    edges: list[int] = attrs.Factory(list)
    cut: bool = False  # Whether a limit of the graph left facts out.
    listed: bool = False  # There was no query, so the scores only give the order of recording.


def weights(settings: RecallSettings) -> dict[str, float]:
    return {
        "lexical": settings.w_lex,
        "graph": settings.w_graph,
        "temporal": settings.w_time,
        "semantic": settings.w_vec,
    }


def gather(
    knowledge: Knowledge,
    question: Question,
    vector: NDArray[np.float32] | None,
    settings: RecallSettings,
    now: int,
) -> Pool:
    facts, query = knowledge.facts, question.query
    mask = facts.tagged(facts.mask(question.times, now), question.tags)
    if question.about is not None:
        mask = facts.about(mask, question.about)
    # One more than k, to tell whether more matched.
    limit = min(max(settings.candidates, question.k + 1), len(mask) + 1)
    if query is None and vector is None and not question.entities:
        listed = temporal.newest(mask, limit)
        return Pool(ids=listed.ids, scores={"temporal": listed.scores}, listed=True)

    reach = graph.explore(knowledge, question, settings, now) if settings.w_graph else None
    spans = spans_named(query, question.times.known or now) if query and settings.w_time else None
    period = temporal.Period(facts, spans, mask) if spans else None
    matches: dict[str, Scored] = {}
    if query and settings.w_lex:
        lexical = Lexical(knowledge, query, mask, limit)
        if lexical.cut:
            _look_further(lexical, reach, period, mask, question.k, settings)
        only_dates = period is not None and not lexical.matches_any(without_dates(query))
        matches["lexical"] = lexical.found(_DATE_WORDS_ALONE if only_dates else 1.0)
    if vector is not None and knowledge.space is not None and settings.w_vec:
        near = semantic.nearest(knowledge.space.index, vector, mask, limit, settings.min_cosine)
        matches["semantic"] = (
            semantic.discount(near, reach.strangers(near.ids)) if reach and reach.named else near
        )
    if facts.threads.numbers and settings.w_thread:
        matches = {name: in_context(knowledge, own, mask, settings.w_thread) for name, own in matches.items()}

    offers = [own.ids for own in matches.values()]
    if reach:
        offers.append(reach.candidates(mask, limit, enough=2 * question.k))
    if period:
        offers.append(period.candidates(limit))
    if len(offers) > 1:
        ids = union(offers)
        pool = Pool(ids=ids, scores={name: own.at(ids) for name, own in matches.items()})
    else:
        pool = Pool(
            ids=offers[0] if offers else NOTHING.ids,
            scores={name: own.scores for name, own in matches.items()},
        )
    if reach or period:
        weight = weights(settings)
        fit = sum(weight[name] * scores for name, scores in pool.scores.items())
        if reach:
            pool.scores["graph"] = reach.closeness(pool.ids) * (fit + _GRAPH_ALONE)
            pool.edges, pool.cut = reach.edges, reach.cut
        if period:
            pool.scores["temporal"] = period.nearness(pool.ids) * (fit + _TIME_ALONE)
    return pool


def _look_further(
    lexical: Lexical,
    reach: graph.Reach | None,
    period: temporal.Period | None,
    mask: Mask,
    k: int,
    settings: RecallSettings,
) -> None:
    """Find the facts that fit the query too little to be offered, but that another source would lift."""
    if reach:
        weight = settings.w_graph
        for rings, closeness in (reach.rings[:1], 1.0), (reach.rings[1:], settings.graph_decay):
            if rings and lexical.could_rise(
                1 + weight * closeness, k, lambda ids: 1 + weight * reach.closeness(ids)
            ):
                lexical.look_among(reach.among(rings, mask))
    if period:
        lexical.look_among(period.mask.copy())
