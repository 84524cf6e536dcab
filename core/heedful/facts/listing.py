"""Exact, unranked views of the facts."""

import numpy as np

from heedful.facts.knowledge import Knowledge
from heedful.facts.times import Times
from heedful.facts.values import Edge, Fact, Page
from heedful.ports import Mask


def matching(
    knowledge: Knowledge,
    entity: str | None,
    key: str | None,
    thread: str | None,
    tags: tuple[str, ...],
    mask: Mask,
    known: int | None,
) -> list[Fact]:
    """The facts of *mask* that have these labels, as they stood at *known*."""
    facts = knowledge.facts
    mask = facts.tagged(mask, tags)
    ids = np.flatnonzero(mask if entity is None else facts.about(mask, [entity]))
    for name, labels, column in (key, facts.keys, facts.key), (thread, facts.threads, facts.thread):
        if name is not None:
            ids = ids[column.values[ids] == labels.numbers[name]] if name in labels.numbers else ids[:0]
    return facts.take(ids, known)


def edges(knowledge: Knowledge, entity: str | None, times: Times, now: int) -> list[Edge]:
    mask = knowledge.edges.mask(times, now)
    if entity is None:
        ids = np.flatnonzero(mask).tolist()
    else:
        theirs = knowledge.edges.by_entity.union(knowledge.entities.numbers_of(entity))
        ids = theirs[mask[theirs]].tolist()
    return knowledge.edges.take(ids, times.known)


def open_page(knowledge: Knowledge, cursor: int, size: int, now: int) -> Page:
    ids: list[int] = []
    stride = max(4096, size + 1)
    while cursor < len(knowledge.facts) and len(ids) <= size:
        ids += (cursor + np.flatnonzero(knowledge.facts.open(now, slice(cursor, cursor + stride)))).tolist()
        cursor += stride
    return Page(knowledge.facts.take(ids[:size]), ids[size] if len(ids) > size else None)


def open_edges(knowledge: Knowledge, now: int) -> list[Edge]:
    return knowledge.edges.take(np.flatnonzero(knowledge.edges.open(now)))
