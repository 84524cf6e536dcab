"""Asks the four sources for candidates."""

import attrs

from heedful.ports import Ids, Mask
from heedful.recall import filters, graph, semantic, temporal
from heedful.recall.dates import spans_named
from heedful.recall.lexical import Lexical
from heedful.recall.scores import Scored
from heedful.recall.search import Search
from heedful.settings import RecallSettings


@attrs.define(kw_only=True)
class Found:
    """What each source found among the facts of *mask*. A source that is off or does not apply is None."""

    mask: Mask
    limit: int  # How many facts a source offers.
    lexical: Lexical | None = None
    near: Scored | None = None
    reach: graph.Reach | None = None
    period: temporal.Period | None = None
    other_names: list[str] = attrs.Factory(list)  # The aliases of those whom the query names.
    offers: list[Ids] = attrs.Factory(list)  # The facts that the graph and the dates offer.

    @property
    def terms(self) -> dict[str, float]:
        """The query's terms, stop words aside."""
        return self.lexical.terms if self.lexical else {}


def gather(search: Search, limit: int, present: Mask | None = None) -> Found:
    """*present* is what passes the filters when the query names no date, if the caller knows that."""
    knowledge, question, settings = search.knowledge, search.question, search.settings
    query, times = question.query, question.times
    spans = spans_named(query, times.known or search.now, search.zone) if query and settings.w_time else []
    mask = filters.passing(search, spans) if spans or present is None else present
    found = Found(mask=mask, limit=min(limit, len(mask) + 1))
    if settings.w_graph and (reach := graph.explore(knowledge, question, spans, settings, search.now)):
        found.reach = reach
        found.offers.append(reach.candidates(mask, found.limit, enough=2 * question.k))
    if spans:
        found.period = temporal.Period(knowledge.facts, spans, mask)
        found.offers.append(found.period.candidates(found.limit))
    if query and settings.w_lex:
        found.other_names = knowledge.entities.other_names(query)
        found.lexical = Lexical(knowledge, " ".join((query, *found.other_names)), mask, found.limit)
        if found.offers and found.lexical.cut:
            _look_further(found.lexical, found, question.k, settings)
    if search.vector is not None and knowledge.space is not None and settings.w_vec:
        index = knowledge.space.index
        found.near = semantic.nearest(index, search.vector, mask, found.limit, settings.min_cosine)
    return found


def _look_further(lexical: Lexical, found: Found, k: int, settings: RecallSettings) -> None:
    """Find the facts that fit the query too little to be offered, but that another source would lift."""
    if reach := found.reach:
        weight = settings.w_graph
        for rings, closeness in (reach.walk.rings[:1], 1.0), (reach.walk.rings[1:], settings.graph_decay):
            if rings and lexical.could_rise(
                1 + weight * closeness, k, lambda ids: 1 + weight * reach.closeness(ids)
            ):
                lexical.look_among(reach.among(rings, found.mask))
    if found.period:
        lexical.look_among(found.period.mask.copy())
