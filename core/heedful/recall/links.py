"""The walked edges as values. A recall returns dozens, so their columns are read in one go."""

from collections.abc import Iterator

import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.edges import EdgeTable
from heedful.facts.times import FOREVER, to_datetime
from heedful.facts.values import Edge


def links(edges: EdgeTable, ids: list[int], known: int | None) -> Iterator[Edge]:
    """What `edges.edge` gives for each of *ids*, in half the time."""
    if not ids:
        return
    rows, names, relations = np.array(ids), edges.entities.names, edges.relations.names
    columns = (
        edges.src,
        edges.rel,
        edges.dst,
        edges.provenance,
        edges.valid_from,
        edges.valid_to,
        edges.recorded_at,
    )
    fields = [column.values[rows].tolist() for column in columns]
    for id, src, rel, dst, provenance, start, end, at in zip(ids, *fields, strict=True):
        if start == at and end == FOREVER:
            moment, fact = to_datetime(at), None if provenance == NONE else provenance
            yield Edge(id, names[src], relations[rel], names[dst], fact, moment, None, moment)
        else:
            yield edges.edge(id, known)
