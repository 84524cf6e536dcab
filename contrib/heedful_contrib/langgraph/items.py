"""Reads and writes the items of one memory."""

from collections.abc import Iterable
from typing import Any

from langgraph.store.base import Item, SearchItem, SearchOp

import heedful
from heedful_contrib.langgraph import layout, matching
from heedful_contrib.langgraph.layout import Namespace


def write(memory: heedful.Memory, slot: str, fields: dict[str, Any] | None) -> None:
    """Store the item that *fields* describe, or with None delete it."""
    holder = _holder(memory, slot)
    if fields is not None:
        if holder is not None:
            fields["metadata"][layout.CREATED] = layout.created(holder).isoformat()
        memory.remember(**fields, replace=True)
    elif holder is not None:
        memory.forget(holder.id, history=True)


def get(memory: heedful.Memory, slot: str) -> Item | None:
    holder = _holder(memory, slot)
    return None if holder is None else _unscored(holder)


def history(memory: heedful.Memory, slot: str) -> list[Item]:
    holder = _holder(memory, slot)
    return [] if holder is None else [_unscored(fact) for fact in memory.history(holder.id)]


def search(memory: heedful.Memory, op: SearchOp) -> list[SearchItem]:
    """The items up to the end of the page: what the query finds, and then the others, oldest first."""
    stop = op.offset + op.limit
    query = layout.clipped(op.query or "")  # A graph often searches by a whole message, however long.
    found = _ranked(memory, query, op, stop) if query else []
    if len(found) < stop:
        ranked = {(item.namespace, item.key) for item in found}
        facts = sorted(memory.facts(tags=layout.tags(op.namespace_prefix)), key=layout.created)
        found += [item for item in _passing(facts, op) if (item.namespace, item.key) not in ranked]
    return found[:stop]


def namespaces(memory: heedful.Memory) -> set[Namespace]:
    return {layout.item(fact).namespace for fact in _ours(memory.facts(tags=layout.tags(())))}


def _holder(memory: heedful.Memory, slot: str) -> heedful.Fact | None:
    return next(reversed(_ours(memory.facts(key=slot))), None)


def _ranked(memory: heedful.Memory, query: str, op: SearchOp, wanted: int) -> list[SearchItem]:
    """Recall cannot apply the filter, so ask it for more until enough pass."""
    tags, k = layout.tags(op.namespace_prefix), max(wanted, 64)
    while True:
        hits = memory.recall(query, tags=tags, k=k, token_budget=None).facts
        found = _passing((hit for hit in hits if hit.text != layout.UNINDEXED), op)
        if len(found) >= wanted or len(hits) < k:
            return found
        k *= 8


def _ours(facts: Iterable[heedful.Fact]) -> list[heedful.Fact]:
    """The facts that hold an item. The tag does not tell, since any caller may use it."""
    return [fact for fact in facts if layout.ITEM in fact.metadata]


def _passing(facts: Iterable[heedful.Fact], op: SearchOp) -> list[SearchItem]:
    prefix = tuple(op.namespace_prefix)
    return [
        item
        for item in map(layout.item, _ours(facts))
        if item.namespace[: len(prefix)] == prefix and matching.has_fields(item.value, op.filter or {})
    ]


def _unscored(fact: heedful.Fact) -> Item:
    item = layout.item(fact)
    return Item(
        namespace=item.namespace,
        key=item.key,
        value=item.value,
        created_at=item.created_at,
        updated_at=item.updated_at,
    )
