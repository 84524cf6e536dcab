"""Carries out LangGraph's store operations on a memory or a workspace."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import takewhile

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
from heedful_contrib.langgraph import items, layout, matching, placement
from heedful_contrib.langgraph.layout import Namespace


class HeedfulStore(BaseStore):
    """Keeps each item as a fact. A second `put` is a revision.

    Args:
        memory: A memory, or a workspace, which stays yours to close. In a workspace each user's items
            go to `for_user(user)`.
        user_namespaces: For a workspace, how a user's namespaces begin, with "{user}" in place of the
            id. The first that fits counts. A namespace that fits none goes to the memory "langgraph".
    """

    def __init__(
        self,
        memory: heedful.Memory | heedful.Workspace,
        *,
        user_namespaces: Sequence[Namespace] = placement.USUAL_NAMESPACES,
    ) -> None:
        self._memories: placement.OneMemory | placement.MemoryForEachUser
        if isinstance(memory, heedful.Workspace):
            self._memories = placement.MemoryForEachUser(memory, user_namespaces)
        elif isinstance(memory, heedful.Memory):
            self._memories = placement.OneMemory(memory)
        else:
            raise heedful.HeedfulError(
                "invalid_argument",
                "HeedfulStore takes a Memory from heedful.open or a heedful.Workspace, in async code too",
            )

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, and the last put to a key wins."""
        ops = list(ops)
        writes = {
            (tuple(op.namespace), op.key): None if op.value is None else layout.fields(op)
            for op in ops
            if isinstance(op, PutOp)
        }
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for (namespace, key), fields in writes.items():
            if memory := self._memories.holding(namespace, create=fields is not None):
                items.write(memory, layout.slot(namespace, key), fields)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def history(self, namespace: Namespace, key: str) -> list[Item]:
        """Every value that the item has had since it was last deleted, oldest first."""
        memory = self._memories.holding(namespace)
        return items.history(memory, layout.slot(namespace, str(key))) if memory else []

    async def ahistory(self, namespace: Namespace, key: str) -> list[Item]:
        return await asyncio.to_thread(self.history, namespace, key)

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            memory = self._memories.holding(op.namespace)
            return items.get(memory, layout.slot(op.namespace, op.key)) if memory else None
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        raise heedful.HeedfulError("invalid_argument", f"{type(op).__name__} is not a store operation")

    def _search(self, op: SearchOp) -> list[SearchItem]:
        found = [
            item for memory in self._memories.under(op.namespace_prefix) for item in items.search(memory, op)
        ]
        matches = sorted(
            (item for item in found if item.score is not None), key=lambda item: -(item.score or 0)
        )
        others = sorted((item for item in found if item.score is None), key=lambda item: item.created_at)
        return [*matches, *others][op.offset : op.offset + op.limit]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        shown = {
            namespace[: op.max_depth]
            for memory in self._memories.under(tuple(takewhile(lambda label: label != "*", prefix)))
            for namespace in items.namespaces(memory)
            if all(matching.meets(namespace, condition) for condition in conditions)
        }
        return sorted(shown)[op.offset : op.offset + op.limit]
