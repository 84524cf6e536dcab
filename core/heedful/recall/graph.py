"""The graph source: the facts of the anchors, and of the entities that edges lead to."""

import re
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.facts.table import FactTable
from heedful.ports import Ids, Mask
from heedful.recall import filters
from heedful.recall.dates import Span
from heedful.recall.question import Question
from heedful.recall.scores import NOTHING, Floats
from heedful.recall.walks import Walk, Walks
from heedful.settings import RecallSettings

_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|mine|myself|we|our)\b", re.IGNORECASE)


def explore(
    knowledge: Knowledge, question: Question, spans: Sequence[Span], settings: RecallSettings, now: int
) -> "Reach | None":
    """Walk out from the entities that were passed or that the query names, if any is known."""
    entities = knowledge.entities
    named = entities.named_in(question.query) if question.query else []
    if question.user and (not named or _FIRST_PERSON.search(question.query or "")):
        named.append(question.user)
    if not (named or question.entities):
        return None
    numbers = (number for name in (*question.entities, *named) for number in entities.numbers_of(name))
    anchors = list(dict.fromkeys(numbers))
    if not anchors:
        return None
    depth = settings.graph_depth if question.graph_depth is None else question.graph_depth
    usable = knowledge.edges.audience.limit(
        filters.valid(knowledge.edges, question.times, spans, now), question.audience
    )
    walk = knowledge.derived(Walks).of(knowledge, anchors[: settings.graph_entities], depth, usable, settings)
    return Reach(facts=knowledge.facts, settings=settings, walk=walk, names=named)


@attrs.define(kw_only=True)
class Reach:
    """The facts of the entities that a *walk* reached."""

    _facts: FactTable
    _settings: RecallSettings
    walk: Walk
    names: list[str]  # Those of the anchors that the query itself names, in its order.
    cut: bool = False  # Whether facts were left out.

    def candidates(self, mask: Mask, limit: int, enough: int) -> Ids:
        """The newest facts of each ring in turn, up to *limit*. No ring is begun once there are *enough*."""
        left = min(limit, self._settings.graph_facts)
        found: list[Ids] = [NOTHING.ids]
        for ring in self.walk.rings:
            if enough <= 0 or self.cut:
                break
            ids = self._newest(ring, mask, left + 1)
            found.append(ids[:left])
            self.cut = len(ids) > left
            left, enough = left - len(ids), enough - len(ids)
        return np.concatenate(found)

    def of_anchors(self, mask: Mask, count: int) -> Ids:
        """The anchors' newest facts."""
        return self._newest(self.walk.rings[0], mask, count)

    def among(self, rings: Sequence[list[int]], mask: Mask) -> Mask:
        """*mask*, less the facts of the entities that are in none of *rings*."""
        return self._facts.of(mask, [entity for ring in rings for entity in ring])

    def closeness(self, ids: Ids) -> Floats:
        """1 for an anchor's fact, less for each hop, and 0 out of reach."""
        return self._closeness.take(self._facts.entity.values[ids])

    def strangers(self, ids: Ids) -> Mask:
        """Which of *ids* are facts of an entity that is out of reach."""
        found: Mask = (self.closeness(ids) == 0) & (self._facts.entity.values[ids] != NONE)
        return found

    @cached_property
    def _closeness(self) -> Floats:
        by_entity = np.zeros(len(self._facts.entities.names) + 1)  # The last is for NONE, which is -1.
        for hops, ring in enumerate(self.walk.rings):
            by_entity.put(ring, self._settings.graph_decay**hops)
        return by_entity

    def _newest(self, ring: list[int], mask: Mask, count: int) -> Ids:
        postings = [self._facts.by_entity[entity] for entity in ring]
        ids = np.concatenate([own[-count:] for own in postings], dtype=np.intp)
        passing = mask[ids]
        if np.count_nonzero(passing) < len(ids):  # What is filtered out may hide older facts.
            ids = np.concatenate(postings, dtype=np.intp)
            ids = ids[mask[ids]]
        ids.sort()
        return ids[::-1][:count]
