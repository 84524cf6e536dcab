"""All that one turn of a conversation needs, in one block."""

from collections.abc import Iterable
from itertools import islice

import attrs
import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.times import DAY
from heedful.ports import Ids, Mask
from heedful.recall import filters
from heedful.recall.block import Block
from heedful.recall.hits import hits_of, in_order
from heedful.recall.question import Question
from heedful.recall.ranking import Ranking, rank
from heedful.recall.repeats import distinct, statement
from heedful.recall.sources import Search
from heedful.recall.temporal import newest
from heedful.recall.values import Hit, Recall

ALWAYS = "always"

_SOON = 30 * DAY
_MOST_UPCOMING = 5
_MOST_QUOTATIONS = 4
_MOST_LISTED = 4096
_MOST_TOLD = 256
_SPARE = 8  # Some candidates may be too long, or shown already.
_SHORTEST_LINE = 5  # In tokens.
# The share of the budget that the block may have used by the end of each part.
_PROFILE, _UPCOMING, _BEFORE_QUOTATIONS = 0.5, 0.7, 0.85


@attrs.frozen(kw_only=True)
class Parts:
    """The candidates for each part of the block, best first. They need no lock."""

    profile: list[Hit]
    upcoming: list[Hit]
    fitting: Ranking
    quotations: list[Hit]


def collect(search: Search) -> Parts:
    question = search.question
    most = min(_MOST_LISTED, 1 + (question.token_budget or 2**62) // _SHORTEST_LINE)
    present = filters.passing(search.knowledge, attrs.evolve(question, turns=False), [], search.now)
    own = _of_user(search, present)
    profile = _listed(search, _profile(search, present, own), "profile", most)
    upcoming = _listed(search, _soon(search), "temporal", 2 * _MOST_UPCOMING)
    if search.asks_nothing:
        others = _listed(search, newest(own, _MOST_LISTED), "temporal", most + len(profile))
        fitting = Ranking(hits=others, edges=[], lines=search.lines)
        return Parts(profile=profile, upcoming=upcoming, fitting=fitting, quotations=[])

    wanted = max(question.k + _SPARE, search.settings.rerank_candidates) + len(profile)
    fitting = rank(_asking(search, fill=True, ahead=True))
    fitting = attrs.evolve(fitting, hits=filter(_Concerns(search), fitting.hits)).detached(wanted)
    quotations = []
    if question.turns and search.knowledge.facts.turn.values.any():
        # The graph finds all that the user ever said, however little it has to do with the query.
        turns = rank(_asking(search, facts=False)).detached(8 * _MOST_QUOTATIONS).hits
        quotations = [turn for turn in turns if turn.sources != ("graph",)]
    return Parts(profile=profile, upcoming=upcoming, fitting=fitting, quotations=quotations)


def compose(parts: Parts, question: Question) -> Recall:
    block = Block(budget=None, count_tokens=question.count_tokens, style=parts.fitting.lines)

    def add(title: str, hits: Iterable[Hit], most: int | None, share: float) -> None:
        shown = set(map(statement, block.hits))
        block.budget = None if question.token_budget is None else question.token_budget * share
        block.begin(title)
        block.add_hits((hit for hit in hits if statement(hit) not in shown), most)

    add("profile", parts.profile, None, _PROFILE)
    add("coming up", parts.upcoming, _MOST_UPCOMING, _UPCOMING)
    share = _BEFORE_QUOTATIONS if parts.quotations else 1
    add("memory", parts.fitting.hits, question.k if question.query else None, share)
    block.add_edges(parts.fitting.edges)
    said = {fact.text for fact in block.hits}
    add("said earlier", (turn for turn in parts.quotations if turn.text not in said), _MOST_QUOTATIONS, 1)
    return block.recall(cut=parts.fitting.cut)


def _asking(search: Search, *, facts: bool = True, fill: bool = False, ahead: bool = False) -> Search:
    question = attrs.evolve(search.question, facts=facts, turns=not facts, fill=fill, ahead=ahead)
    return attrs.evolve(search, question=question)


def _of_user(search: Search, mask: Mask) -> Mask:
    """The user's facts and those of no entity. With no user, all of *mask*."""
    facts, user = search.knowledge.facts, search.question.user
    return mask if user is None else facts.about(mask, [user]) | mask & (facts.entity.values == NONE)


def _profile(search: Search, present: Mask, own: Mask) -> Ids:
    """Oldest first, so that a new fact leaves the lines before it as they were."""
    facts = search.knowledge.facts
    always = facts.tagged(present, [ALWAYS])
    keyed = own & ~always & (facts.key.values != NONE)
    if search.question.user is not None:
        keyed &= facts.entity.values != NONE
    # The user may have told of another person's allergy. `_Concerns` keeps those that they did.
    told = np.flatnonzero(always & ~own & facts.sourced.values)[-_MOST_TOLD:]
    return np.concatenate((np.flatnonzero(always & own), np.flatnonzero(keyed), told))[:_MOST_LISTED]


def _soon(search: Search) -> Ids:
    question = attrs.evolve(search.question, upcoming=True)
    facts, moment = search.knowledge.facts, search.valid_at
    ids = filters.soonest(facts, filters.passing(search.knowledge, question, [], search.now), moment)
    return ids[filters.begins(facts, ids, moment) <= moment + _SOON][:_MOST_LISTED]


def _listed(search: Search, ids: Ids, source: str, most: int) -> list[Hit]:
    hits = filter(_Concerns(search), hits_of(search, in_order(ids, source)))
    return list(islice(distinct(hits), most))


@attrs.frozen
class _Concerns:
    """Whether a hit belongs in this user's block. What is another person's must fit the query to get in."""

    _search: Search

    def __call__(self, hit: Hit) -> bool:
        user = self._search.question.user
        if user is None or not {"lexical", "semantic", "graph"}.isdisjoint(hit.sources):
            return True
        people = [name for name in (hit.entity, hit.source and hit.source.actor) if name]
        return not people or any(self._search.knowledge.entities.aliases.same(user, name) for name in people)
