"""Walking the edges out from some entities."""

from collections.abc import Hashable, Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.edges import EdgeTable
from heedful.facts.knowledge import Knowledge
from heedful.facts.values import Edge
from heedful.ports import Ids, Mask
from heedful.settings import RecallSettings

_EDGES_AT_ONCE = 36  # About as many as fit in the default budget.
_MOST_WALKS = 512


@attrs.define(kw_only=True)
class Walk:
    """The entities by their distance from the anchors, in *rings*, and the edges that led there."""

    rings: list[list[int]]
    _ids: list[int]
    _table: EdgeTable
    _made: list[Edge] = attrs.field(init=False, factory=list)  # The first edges, as they stand now.

    def edges(self, known: int | None) -> Iterator[Edge]:
        """The edges as they stood at *known*, nearest first, made a few at a time as they are asked for."""
        made = self._made if known is None else []
        for start in range(0, len(self._ids), _EDGES_AT_ONCE):
            if start == len(made):
                made += self._table.take(self._ids[start : start + _EDGES_AT_ONCE], known)
            yield from made[start : start + _EDGES_AT_ONCE]


@attrs.define
class Walks:
    """A cache for one memory, whose recalls mostly begin at the same few entities."""

    _graph: Hashable = None  # All else that a walk depends on.
    _walks: dict[Hashable, Walk] = attrs.Factory(dict)

    def of(
        self, knowledge: Knowledge, anchors: list[int], depth: int, usable: Mask, settings: RecallSettings
    ) -> Walk:
        entities, limits = knowledge.entities, (settings.graph_entities, settings.graph_edges)
        names = entities.aliases.changes, len(entities.names) if entities.aliases else 0
        graph = usable.tobytes(), len(knowledge.edges.closing_id.values), names, limits
        if graph != self._graph or len(self._walks) >= _MOST_WALKS:
            self._graph, self._walks = graph, {}
        if (key := (*anchors, depth)) not in self._walks:
            self._walks[key] = _walk(knowledge.edges, anchors, depth, usable, *limits)
        return self._walks[key]


def _walk(
    table: EdgeTable, anchors: list[int], depth: int, usable: Mask, most_entities: int, most_edges: int
) -> Walk:
    """Follow the *usable* edges, both ways, for up to *depth* hops."""
    rings, seen, has_aliases = [anchors], set(anchors), bool(table.entities.aliases)
    walked: dict[int, None] = {}
    while len(table) and len(rings) <= depth and len(seen) < most_entities and len(walked) < most_edges:
        ids = _edges_of(table, rings[-1], usable)[: 2 * most_edges]  # Each may come from both ends.
        ends = table.src.values[ids].data, table.dst.values[ids].data
        ring: list[int] = []
        for id, src, dst in zip(ids.data, *ends, strict=True):  # Lazy, since the loop mostly ends early.
            far = dst if src in seen else src
            walked[id] = None
            if far not in seen:
                same = table.entities.same_as(far) if has_aliases else (far,)
                seen.update(same)
                ring += same
            if len(seen) >= most_entities or len(walked) == most_edges:
                break
        if not ring:
            break
        rings.append(ring)
    return Walk(rings=rings, ids=list(walked), table=table)


def _edges_of(table: EdgeTable, ring: list[int], usable: Mask) -> Ids:
    """Each entity's edges, newest first. A hub comes last, so that it does not crowd out the rest."""
    postings = [table.by_entity[entity][::-1] for entity in ring]
    ids = _shortest_first(postings)
    if np.count_nonzero(usable[ids]) < len(ids):
        return _shortest_first([own[usable.take(own)] for own in postings])
    return ids


def _shortest_first(lists: list[NDArray[np.int32]]) -> Ids:
    lists = sorted(lists, key=len)
    return np.concatenate(lists, dtype=np.intp)
