"""The graph source: the facts of the anchors, and of the entities that edges lead to."""

import re
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE
from heedful.facts.edges import EdgeTable
from heedful.facts.knowledge import Knowledge
from heedful.facts.table import FactTable
from heedful.ports import Ids, Mask
from heedful.recall import filters
from heedful.recall.dates import Span
from heedful.recall.question import Question
from heedful.recall.scores import NOTHING, Floats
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
    numbers = (number for name in (*question.entities, *named) for number in entities.numbers_of(name))
    anchors = list(dict.fromkeys(numbers))
    if not anchors:
        return None
    reach = Reach(
        facts=knowledge.facts,
        edge_table=knowledge.edges,
        settings=settings,
        rings=[anchors[: settings.graph_entities]],
        names=named,
    )
    if len(knowledge.edges):
        depth = settings.graph_depth if question.graph_depth is None else question.graph_depth
        reach.walk(depth, filters.valid(knowledge.edges, question.times, spans, now))
    return reach


def _shortest_first(lists: list[NDArray[np.int32]]) -> Ids:
    lists = sorted(lists, key=len)
    return np.concatenate(lists, dtype=np.intp)


@attrs.define(kw_only=True)
class Reach:
    """The entities by their distance from the anchors, in *rings*, and the *edges* that led there."""

    _facts: FactTable
    _edge_table: EdgeTable
    _settings: RecallSettings
    rings: list[list[int]]
    names: list[str]  # Those of the anchors that the query itself names, in its order.
    edges: list[int] = attrs.Factory(list)
    cut: bool = False  # Whether facts were left out.

    def walk(self, depth: int, usable: Mask) -> None:
        """Follow the *usable* edges, both ways, for up to *depth* hops."""
        most_entities, most_edges = self._settings.graph_entities, self._settings.graph_edges
        seen = set(self.rings[0])
        walked: dict[int, None] = {}
        while len(self.rings) <= depth and len(seen) < most_entities and len(walked) < most_edges:
            ids = self._edges_of(self.rings[-1], usable)[: 2 * most_edges]  # Each may come from both ends.
            ends = self._edge_table.src.values[ids].data, self._edge_table.dst.values[ids].data
            ring = []
            for id, src, dst in zip(ids.data, *ends, strict=True):  # Lazy, since the loop mostly ends early.
                far = dst if src in seen else src
                walked[id] = None
                if far not in seen:
                    same = self._facts.entities.same_as(far)
                    seen.update(same)
                    ring += same
                if len(seen) >= most_entities or len(walked) == most_edges:
                    break
            if not ring:
                break
            self.rings.append(ring)
        self.edges = list(walked)

    def candidates(self, mask: Mask, limit: int, enough: int) -> Ids:
        """The newest facts of each ring in turn, up to *limit*. No ring is begun once there are *enough*."""
        left = min(limit, self._settings.graph_facts)
        found: list[Ids] = [NOTHING.ids]
        for ring in self.rings:
            if enough <= 0 or self.cut:
                break
            ids = self._newest(ring, mask, left + 1)
            found.append(ids[:left])
            self.cut = len(ids) > left
            left, enough = left - len(ids), enough - len(ids)
        return np.concatenate(found)

    def of_anchors(self, mask: Mask, count: int) -> Ids:
        """The anchors' newest facts."""
        return self._newest(self.rings[0], mask, count)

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
        for hops, ring in enumerate(self.rings):
            by_entity.put(ring, self._settings.graph_decay**hops)
        return by_entity

    def _edges_of(self, ring: list[int], usable: Mask) -> Ids:
        """Each entity's edges, newest first. A hub comes last, so that it does not crowd out the rest."""
        postings = [self._edge_table.by_entity[entity][::-1] for entity in ring]
        ids = _shortest_first(postings)
        if np.count_nonzero(usable[ids]) < len(ids):
            return _shortest_first([own[usable.take(own)] for own in postings])
        return ids

    def _newest(self, ring: list[int], mask: Mask, count: int) -> Ids:
        postings = [self._facts.by_entity[entity] for entity in ring]
        ids = np.concatenate([own[-count:] for own in postings], dtype=np.intp)
        passing = mask[ids]
        if np.count_nonzero(passing) < len(ids):  # What is filtered out may hide older facts.
            ids = np.concatenate(postings, dtype=np.intp)
            ids = ids[mask[ids]]
        ids.sort()
        return ids[::-1][:count]
