"""Finds the links of a few statements, in a circle that has too many to score them all."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from xxhash import xxh3_64_intdigest

from heedful.facts.columns import NONE
from heedful.facts.encodings import clipped
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import EARLIEST
from heedful.ports import Ids, Mask
from heedful.recall import statements
from heedful.recall.link_scores import LinkScores
from heedful.recall.scores import NOTHING, union
from heedful.recall.statements import ALL_ENCODED, ALL_UNENCODED, NEWEST, chosen
from heedful.recall.temporal import newest
from heedful.text.words import STOP_WEIGHT

_LATEST, _NEAREST, _BY_WORDS = 256, 32, 2
_MOST_CACHED = 4096


class LinkSearch:
    """Among the *members* of one circle. *mask* is all the statements that count."""

    def __init__(self, knowledge: Knowledge, mask: Mask, members: Mask) -> None:
        self._knowledge, self._mask, self.members = knowledge, mask, members

    def scores(self, ids: Ids, least: float) -> LinkScores:
        """One that few statements follow is first compared with just those, which mostly rules out a link."""
        is_recent = (self._knowledge.facts.said_at.values[ids] > self._since) | self._load[ids]
        recent, old = ids[is_recent], ids[~is_recent]
        first = self.among(recent, self._latest, least) if len(recent) else LinkScores()
        links = [own for own in map(first.of, recent.tolist()) if own]
        if not (links or len(old)):
            return first
        # Those scores are too high if the later statement is more like some other earlier one.
        rivals = self._nearest(self.members, union([np.array([max(own)[1] for own in links], np.intp)]))
        later = np.array([id for own in links for _, id in own], np.intp)
        return self.among(ids, union([later, ids, self.pool(old)]) if len(old) else later, least, rivals)

    def among(self, ids: Ids, later: Ids, least: float, rivals: Sequence[Ids] = ()) -> LinkScores:
        """The links from *ids* to those *later*."""
        scores = LinkScores(least)
        scores.update(self._knowledge, union([ids, later, *rivals]), self._mask, (ids, later))
        return scores

    def pool(self, ids: Ids) -> Ids:
        """The newest members, and those that are like *ids*. If they are few, it is all of them."""
        knowledge, members, stored = self._knowledge, self.members, self._stored

        def nearest(mask: Mask) -> list[Ids]:
            return [newest(mask, NEWEST), *self._nearest(mask, ids)]

        def by_words(mask: Mask) -> list[Ids]:
            digest = xxh3_64_intdigest(np.packbits(mask).tobytes().rstrip(b"\0"))
            alike = (knowledge.derived(_ByWords).of(knowledge, id, mask, digest) for id in ids.tolist())
            return [statements.newest_unencoded(knowledge, self._mask, mask), *alike]

        # To encode is slow, so in a large memory not even a small circle is encoded whole.
        unencoded = chosen(self._mask & ~stored, ALL_UNENCODED, by_words) if (members & ~stored).any() else []
        pool = union([*chosen(members & stored, ALL_ENCODED, nearest), *unencoded])
        own: Ids = pool[members[pool]]
        return own

    @cached_property
    def _stored(self) -> Mask:
        return self._knowledge.encodings.held()

    @cached_property
    def _since(self) -> int:
        """Few members were said after this time, and fewer still that are not encoded."""
        said, stored = self._knowledge.facts.said_at.values, self._stored
        times = said[self.members & stored], said[self.members & ~stored]
        return max(map(_nth_latest, times, (_LATEST, NEWEST)))

    @cached_property
    def _load(self) -> Mask:
        """The facts that a program wrote at that time, if they are so many that their order says nothing."""
        facts = self._knowledge.facts
        load: Mask = self.members & (facts.said_at.values == self._since) & (facts.activity.values == NONE)
        return load if np.count_nonzero(load) > statements.LARGE else np.zeros_like(load)

    @cached_property
    def _latest(self) -> Ids:
        """The members since that time, and the newest. One of a large load must tell of a change to count."""
        knowledge = self._knowledge
        later = np.flatnonzero(self.members & (knowledge.facts.said_at.values > self._since))
        last = statements.read(knowledge, newest(self.members, NEWEST))
        return union([later, last.ids[~self._load[last.ids] | (np.exp(last.change) > 0.5)]])

    def _nearest(self, mask: Mask, ids: Ids) -> list[Ids]:
        vectors = statements.read(self._knowledge, ids).vectors
        return [self._knowledge.encodings.nearest(each, mask, _NEAREST) for each in vectors]


def _nth_latest(times: Ids, n: int) -> int:
    # This kind of sort is quick on what is nearly in order.
    return int(np.sort(times, kind="stable")[-n]) if len(times) >= n else EARLIEST


@attrs.define
class _ByWords:
    """The later rows that share most words with a row. It is a cache, since a turn adds no unencoded ones."""

    _found: dict[tuple[int, int], Ids] = attrs.Factory(dict)

    def of(self, knowledge: Knowledge, id: int, mask: Mask, digest: int) -> Ids:
        if len(self._found) > _MOST_CACHED:
            self._found = {}
        if (id, digest) not in self._found:
            later = mask.copy()
            later[: id + 1] = False
            if (entity := knowledge.facts.entity.values.item(id)) != NONE:
                later = knowledge.facts.of(later, knowledge.entities.same_as(entity))
            terms = knowledge.analyzer.query(clipped(knowledge.facts.body(id).text)) if later.any() else {}
            terms = {term: weight for term, weight in terms.items() if weight > STOP_WEIGHT}
            self._found[id, digest] = (
                knowledge.text_index.search(terms, later, _BY_WORDS)[0] if terms else NOTHING.ids
            )
        return self._found[id, digest]
