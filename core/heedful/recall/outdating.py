"""Links a statement to the later one that may outdate it.

A link is worked out when it is needed, so it goes when either end does. Only a rejection is stored.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from heedful.facts import decide
from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.log.events import Event
from heedful.log.records import OutdatingRecord
from heedful.log.tables import Tables
from heedful.ports import Mask
from heedful.recall import statements
from heedful.recall.link_scores import LinkScores
from heedful.recall.link_search import LinkSearch
from heedful.recall.scores import union
from heedful.recall.search import Search
from heedful.recall.statements import ALL_ENCODED, NEWEST

LEAST = 0.2
_MOST_CIRCLES = 64


class _Circle(NamedTuple):
    """Where links are sought: among those whom a *speaker* has told of, of one *subject*, or everywhere."""

    speaker: int = 0
    subject: int = NONE


class Links:
    """The links among the rows of *mask*."""

    def __init__(self, search: Search, mask: Mask) -> None:
        self._knowledge, self._tables = search.knowledge, search.tables
        self._audience = search.question.audience
        self._mask = statements.spoken(search.knowledge, mask)
        self._are_few = statements.are_few(self._mask)
        self._searches: dict[_Circle, LinkSearch] = {}
        self._whole: dict[_Circle, tuple[LinkScores, set[int]]] = {}  # Those that are scored whole.

    def later(self, ids: Sequence[int], least: float = LEAST) -> dict[int, tuple[int, float]]:
        """For each of *ids* that has a link, the later statement and the link's score."""
        circles = {_Circle(): list(ids)} if self._are_few and ids else self._by_circle(ids)
        links = {}
        for circle, own in circles.items():
            scores = self._scores(circle, own, least)
            for id in own:
                for score, later in sorted(scores.of(id), reverse=True):
                    if score >= least and self._is_new(later, id):
                        links[id] = later, score
                        break
        return links

    def _is_new(self, later: int, id: int) -> bool:
        """Whether *later* came after *id* was last said again, or was found to outlast a statement."""
        tables, facts = self._tables, self._knowledge.facts
        again = (tables.sources.rows[each] for each in tables.sources.find(id))
        affirmed = [source.turn for source in again if source.ends is None and source.turn is not None]
        if (rejection := tables.outdatings.rows.get(id)) is not None:
            affirmed.append(rejection.rejected)
        said, messages = facts.said_at.values, facts.activity.values
        return all(
            (said[later], later) > (said[each], each) and not messages[later] == messages[each] != NONE
            for each in affirmed
        )

    def _by_circle(self, ids: Sequence[int]) -> dict[_Circle, list[int]]:
        facts, circles = self._knowledge.facts, defaultdict(list)
        for id in ids:
            speaker = facts.speaker.values.item(id)
            circles[_Circle(speaker) if speaker else _Circle(subject=facts.entity.values.item(id))].append(id)
        return circles

    def _scores(self, circle: _Circle, own: list[int], least: float) -> LinkScores:
        """Those of all the circle if it is small, and else only those of *own*."""
        if circle in self._whole and self._whole[circle][1].issuperset(own):
            return self._whole[circle][0]
        knowledge, search, ids = self._knowledge, self._search(circle), np.array(own)
        if (size := np.count_nonzero(search.members)) > ALL_ENCODED:
            return search.scores(ids, least)
        pool = search.members.nonzero()[0] if self._are_few else search.pool(ids)
        if len(pool) < size:
            return search.among(ids, union([ids, pool]), least)
        scores = knowledge.derived(_Circles).of((self._audience, circle))
        # A few outside the mask stay, since one that was asked for is apt to be asked for again.
        pool = union([pool, ids, scores.ids[~self._mask[scores.ids]][-NEWEST:]])
        scores.update(knowledge, pool, self._mask)
        self._whole[circle] = scores, set(pool.tolist())
        return scores

    def _search(self, circle: _Circle) -> LinkSearch:
        if circle not in self._searches:
            members = self._mask if circle == _Circle() else self._mask & self._members(circle)
            self._searches[circle] = LinkSearch(self._knowledge, self._mask, members)
        return self._searches[circle]

    def _members(self, circle: _Circle) -> Mask:
        facts, subjects = self._knowledge.facts, {circle.subject}
        if circle.speaker:
            subjects = set(facts.entity.values[facts.speaker.values == circle.speaker].tolist())
        names = [each for subject in subjects - {NONE} for each in self._knowledge.entities.same_as(subject)]
        members: Mask = facts.of(self._mask, names) | (facts.entity.values == NONE)
        return members


@attrs.define
class _Circles:
    """The scores of the circles that were last asked for, which the next turn only adds to."""

    _scores: dict[Hashable, LinkScores] = attrs.Factory(dict)

    def of(self, key: Hashable) -> LinkScores:
        scores = self._scores[key] = self._scores.pop(key) if key in self._scores else LinkScores()
        if len(self._scores) > _MOST_CIRCLES:
            del self._scores[next(iter(self._scores))]
        return scores


def confirm(knowledge: Knowledge, id: int, later: int, now: int) -> list[Event]:
    """End fact *id* when the statement *later* was said."""
    facts = knowledge.facts
    at = max(facts.said_at.values.item(later), facts.valid_from.values.item(id))
    return decide.end(knowledge, id, at, now)


def reject(tables: Tables, id: int, later: int, now: int) -> list[Event]:
    """Record that fact *id* still held when *later* was said."""
    return [tables.outdatings.put_event(id, OutdatingRecord(later), now)]
