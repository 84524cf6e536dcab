"""Asks the four sources for candidates."""

from datetime import UTC, tzinfo

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.ports import Ids, Mask
from heedful.recall import filters, graph, semantic, temporal
from heedful.recall.dates import spans_named
from heedful.recall.lexical import Lexical
from heedful.recall.lines import Lines
from heedful.recall.question import Question
from heedful.recall.scores import Scored
from heedful.settings import RecallSettings


@attrs.frozen(kw_only=True)
class Search:
    """One question put to one memory. *vector* is the query's, of unit length and the memory's dimension."""

    knowledge: Knowledge
    question: Question
    vector: NDArray[np.float32] | None
    settings: RecallSettings
    now: int
    zone: tzinfo = UTC

    @property
    def valid_at(self) -> int:
        return self.now if self.question.times.valid is None else self.question.times.valid

    @property
    def lines(self) -> Lines:
        times = self.question.times
        now = to_datetime(self.now if times.known is None else min(times.known, self.now))
        valid_at = now if times.valid is None else to_datetime(times.valid)
        return Lines(now=now, valid_at=valid_at, zone=self.zone)

    @property
    def asks_nothing(self) -> bool:
        return self.question.query is None and self.vector is None and not self.question.entities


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


def gather(search: Search, limit: int) -> Found:
    knowledge, question, settings = search.knowledge, search.question, search.settings
    query, times = question.query, question.times
    spans = spans_named(query, times.known or search.now, search.zone) if query and settings.w_time else []
    mask = filters.passing(knowledge, question, spans, search.now)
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
        if found.lexical.cut:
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
