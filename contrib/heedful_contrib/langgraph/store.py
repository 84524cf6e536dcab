"""Carries out LangGraph's store operations on a memory."""

import asyncio
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

import heedful
from heedful_contrib.langgraph import layout, matching
from heedful_contrib.langgraph.layout import Namespace


class HeedfulStore(BaseStore):
    """Keeps each item as a fact of *memory*, which stays yours to close. A second `put` is a revision."""

    def __init__(self, memory: heedful.Memory) -> None:
        if not isinstance(memory, heedful.Memory):
            raise heedful.HeedfulError(
                "invalid_argument",
                "HeedfulStore takes a Memory from heedful.open, in async code too",
            )
        self._memory = memory

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, and the last put to a key wins."""
        ops = list(ops)
        writes = {
            layout.slot(op.namespace, op.key): None if op.value is None else layout.fields(op)
            for op in ops
            if isinstance(op, PutOp)
        }
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for slot, fields in writes.items():
            self._write(slot, fields)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def history(self, namespace: Namespace, key: str) -> list[Item]:
        """Every value that the item has had since it was last deleted, oldest first."""
        holder = self._holder(layout.slot(namespace, str(key)))
        return [] if holder is None else [_unscored(fact) for fact in self._memory.history(holder.id)]

    async def ahistory(self, namespace: Namespace, key: str) -> list[Item]:
        return await asyncio.to_thread(self.history, namespace, key)

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            holder = self._holder(layout.slot(op.namespace, op.key))
            return None if holder is None else _unscored(holder)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        raise heedful.HeedfulError("invalid_argument", f"{type(op).__name__} is not a store operation")

    def _write(self, slot: str, fields: dict[str, Any] | None) -> None:
        holder = self._holder(slot)
        if fields is not None:
            if holder is not None:
                fields["metadata"][layout.CREATED] = layout.created(holder).isoformat()
            self._memory.remember(**fields, replace=True)
        elif holder is not None:
            self._memory.forget(holder.id, history=True)

    def _holder(self, slot: str) -> heedful.Fact | None:
        return next(reversed(_ours(self._memory.facts(key=slot))), None)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """What the query finds comes first, and then the other items, oldest first."""
        stop = op.offset + op.limit
        query = layout.clipped(op.query or "")  # A graph often searches by a whole message, however long.
        found = self._ranked(query, op, stop) if query else []
        if len(found) < stop:
            ranked = {(item.namespace, item.key) for item in found}
            facts = sorted(self._memory.facts(tags=layout.tags(op.namespace_prefix)), key=layout.created)
            found += [item for item in _passing(facts, op) if (item.namespace, item.key) not in ranked]
        return found[op.offset : stop]

    def _ranked(self, query: str, op: SearchOp, wanted: int) -> list[SearchItem]:
        """Recall cannot apply the filter, so ask it for more until enough pass."""
        tags, k = layout.tags(op.namespace_prefix), max(wanted, 64)
        while True:
            hits = self._memory.recall(query, tags=tags, k=k, token_budget=None).facts
            found = _passing((hit for hit in hits if hit.text != layout.UNINDEXED), op)
            if len(found) >= wanted or len(hits) < k:
                return found
            k *= 8

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        used = {layout.item(fact).namespace for fact in _ours(self._memory.facts(tags=layout.tags(())))}
        shown = {
            namespace[: op.max_depth]
            for namespace in used
            if all(matching.meets(namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(shown)[op.offset : op.offset + op.limit]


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
