"""Scores how likely it is that a statement outdates each one that was said before it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import DAY, FOREVER
from heedful.ports import Ids, Mask
from heedful.recall import statements
from heedful.recall.scores import Floats, among

WEAKEST = 0.0  # No link has a lower score.
# A link's score is the cosine, plus these shares of: the topics and the words in common; the logarithm of
# the probability that the later one tells of a change; and its likeness to the earlier statement that it
# is most like, since it seldom outdates two.
_TOPIC, _WORDS, _CHANGE, _RIVAL = 0.3, 0.2, 0.07, -0.5
_NO_FACT = -0.1  # For a later turn in which no fact was found.
_SAME_TALK = -0.2  # For one of the same thread and day, which mostly goes on from the earlier one.
_OF_A_LIST = 0.6  # One that is more like three earlier statements than this is likelier one more beside them.
_TRIED, _AT_ONCE = 4, 64

Link = tuple[float, int]  # A score, and the later statement.


class LinkScores:
    """The links among some statements, which are kept in the order in which they were said.

    What a statement outdates depends only on those before it. So after a turn, only the new ones are scored.
    Links with less than the *least* score are left out.
    """

    def __init__(self, least: float = WEAKEST) -> None:
        self._least = least
        self.ids: Ids = np.empty(0, np.intp)
        self._table: Ids = np.empty((9, 0), np.int64)  # All that the scores depend on, in a column each.
        self._links: dict[int, list[Link]] = defaultdict(list)

    def of(self, id: int) -> Sequence[Link]:
        """The later statements that may outdate *id*."""
        return self._links.get(id, ())

    def update(self, knowledge: Knowledge, ids: Ids, mask: Mask, only: tuple[Ids, Ids] | None = None) -> None:
        """Score the ascending *ids*, or *only* the links from some to some others.

        One outside *mask* outdates nothing.
        """
        table = _table(knowledge, ids, mask)
        both = min(table.shape[1], len(self.ids))
        changed = (table[:, :both] != self._table[:, :both]).any(axis=0).nonzero()[0]
        first = changed.item(0) if len(changed) else both
        read, (*_, is_turn, may_outdate) = statements.read(knowledge, table[0]), table
        if outdated := set(self.ids[first:].tolist()):
            for links in self._links.values():
                links[:] = [link for link in links if link[1] not in outdated]
        self.ids, self._table = table[0], table
        change = _CHANGE * read.change + _NO_FACT * is_turn
        places = first + may_outdate[first:].nonzero()[0]
        if only is not None:
            is_earlier, is_later = (among(ids, each)[ids.searchsorted(read.ids)] for each in only)
            places = _likeliest(read, is_earlier.nonzero()[0], places[is_later[places]], change, self._least)
        for start in range(0, len(places), _AT_ONCE):
            own = places[start : start + _AT_ONCE]
            scores = _scores(table[:, : own[-1] + 1], read, own) + change[own, None]
            for row, earlier in np.argwhere(scores >= self._least).tolist():
                link = scores.item(row, earlier), self.ids.item(own[row])
                self._links[self.ids.item(earlier)].append(link)


def _table(knowledge: Knowledge, ids: Ids, mask: Mask) -> Ids:
    facts, entities = knowledge.facts, knowledge.entities
    # A turn is spoken for by its facts, and a passing state outdates nothing.
    ids = ids[~among(ids, facts.origin.values[ids[mask[ids]]])]
    ids = ids[facts.said_at.values[ids].argsort(kind="stable")]
    subjects, is_turn, counts = facts.entity.values[ids], facts.turn.values[ids], mask[ids]
    if entities.aliases:
        subjects = np.array([each if each == NONE else min(entities.same_as(each)) for each in subjects])
    said = (column.values[ids] for column in (facts.said_at, facts.activity, facts.thread, facts.speaker))
    may_outdate = counts & (is_turn | (facts.valid_to.values[ids] == FOREVER))
    return np.array([ids, *said, subjects, counts, is_turn, may_outdate], np.int64)


def _likeliest(read: statements.Statements, earlier: Ids, later: Ids, change: Floats, least: float) -> Ids:
    """Of the places *later*, the few that are likeliest to outdate each of those *earlier*."""
    likeness = read.take(earlier).likeness(read.take(later), _TOPIC, _WORDS)
    # No rival is less like a statement than the earlier one is, so no score is higher than this.
    most = np.where(later > earlier[:, None], (1 + _RIVAL) * likeness + change[later], -np.inf)
    last_tried = np.sort(most, axis=1)[:, -_TRIED:].min(axis=1, keepdims=True, initial=np.inf)
    tried: Ids = later[(most >= np.maximum(last_tried, least)).any(axis=0)]
    return tried


def _scores(table: Ids, read: statements.Statements, places: Ids) -> Floats:
    """A row for the statement at each of *places*, with how well it answers to each one before it."""
    _, times, messages, threads, speakers, subjects, counts, *_ = table
    _, time, message, thread, speaker, subject, *_ = table[:, places, None]
    is_earlier = (np.arange(len(times)) < places[:, None]) & ((messages != message) | (message == NONE))
    is_related = (subjects == subject) | (np.minimum(subjects, subject) == NONE)
    may_link = is_earlier & (is_related | (speakers == speaker) & (speaker != 0))
    likeness = read.take(places).likeness(read.take(slice(len(times))), _TOPIC, _WORDS)
    rivals = np.sort(likeness * (may_link & counts), axis=1)
    crowd = np.maximum(rivals[:, -3:-2].sum(axis=1, keepdims=True) - _OF_A_LIST, 0)
    is_same_talk = (threads == thread) & (thread != NONE) & (time - times < DAY)
    scores = likeness + _SAME_TALK * is_same_talk + _RIVAL * (np.maximum(rivals[:, -1:], likeness) + crowd)
    return np.where(may_link, scores, -np.inf)
