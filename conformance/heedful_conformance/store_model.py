"""A state machine that holds a store to a dict of lists, through two handles."""

import secrets

import attrs
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from heedful.ports import Entry, Head
from heedful_conformance.store_scope import Scope, erased, read_all, snapshot_of

_logs = st.sampled_from([0, 0, 0, 1])
_handles = st.integers(0, 1)
_letters = st.characters(codec="utf-8", min_codepoint=1)
_parts = st.tuples(
    st.text(_letters, min_size=1, max_size=8).map(str.encode),
    st.text(_letters, max_size=8).map(str.encode),
    st.binary(max_size=8),
)
_picks = st.sets(st.integers(1, 8), max_size=3)


@attrs.define
class _Log:
    head: Head
    entries: list[Entry]
    snapshot: bytes | None = None


class StoreMachine(RuleBasedStateMachine):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope
        self.stores = [scope.open(), scope.open()]
        self.names = [scope.name(secrets.token_hex(6)) for _ in range(2)]
        self.model: dict[str, _Log] = {}
        self.heads_seen: dict[str, list[Head]] = {name: [] for name in self.names}

    @rule(
        log=_logs,
        handle=_handles,
        age=st.sampled_from([0, 0, 0, 1, 2]),
        parts=st.lists(_parts, min_size=1, max_size=4),
    )
    def append(self, log: int, handle: int, age: int, parts: list[tuple[bytes, bytes, bytes]]) -> None:
        name = self.names[log]
        known = self.model.get(name)
        expected = self._head_of_age(name, age)
        batch = [Entry(n, *part) for n, part in enumerate(parts, expected.position + 1 if expected else 1)]
        head = self.stores[handle].append(name, expected, batch)
        if (known and (known.head.log_id, known.head.position)) != (
            expected and (expected.log_id, expected.position)
        ):
            assert head is None
            return
        assert head is not None
        if known:
            assert head == Head(known.head.log_id, batch[-1].position, known.head.erasures)
            known.head, known.entries = head, known.entries + batch
        else:
            assert head.position == len(batch)
            assert head.log_id not in {seen.log_id for seen in self.heads_seen[name]}
            self.model[name] = _Log(head, batch)
        self.heads_seen[name].append(head)

    @rule(log=_logs, handle=_handles, payloads=_picks, removed=_picks)
    def erase(self, log: int, handle: int, payloads: set[int], removed: set[int]) -> None:
        name = self.names[log]
        if known := self.model.get(name):
            emptied, gone = (
                sorted(n for n in picks if n < known.head.position) for picks in (payloads, removed)
            )
            self.stores[handle].erase(name, known.head.log_id, emptied, gone)
            head = self.stores[handle].head(name)
            assert head is not None
            assert (head.log_id, head.position) == (known.head.log_id, known.head.position)
            assert head.erasures > known.head.erasures
            self.model[name] = _Log(head, erased(known.entries, emptied, gone))
            self.heads_seen[name].append(head)

    @rule(log=_logs, handle=_handles, age=st.integers(0, 2), content=st.binary(min_size=1, max_size=8))
    def save_snapshot(self, log: int, handle: int, age: int, content: bytes) -> None:
        name = self.names[log]
        known = self.model.get(name)
        if head := self._head_of_age(name, age):
            fresh = known is not None and (known.head.log_id, known.head.erasures) == (
                head.log_id,
                head.erasures,
            )
            assert self.stores[handle].save_snapshot(name, head, [content]) == fresh
            if known and fresh:
                known.snapshot = content

    @rule(log=st.integers(0, 1), handle=_handles)
    def drop(self, log: int, handle: int) -> None:
        self.stores[handle].drop(self.names[log])
        self.model.pop(self.names[log], None)

    @rule(handle=_handles)
    def reopen(self, handle: int) -> None:
        self.stores[handle].close()
        self.stores[handle] = self.scope.open()

    @rule(log=_logs, handle=_handles, after=st.integers(0, 8), limit=st.integers(1, 4))
    def read(self, log: int, handle: int, after: int, limit: int) -> None:
        known = self.model.get(self.names[log])
        rest = [entry for entry in known.entries if entry.position > after] if known else []
        assert read_all(self.stores[handle], self.names[log], after, limit) == rest

    @invariant()
    def the_first_handle_agrees_with_the_model(self) -> None:
        store = self.stores[0]  # The second is left to fall behind, as an idle process does.
        for name in self.names:
            known = self.model.get(name)
            assert store.head(name) == (known.head if known else None)
            assert read_all(store, name) == (known.entries if known else [])
            assert snapshot_of(store, name) == (known.snapshot if known else None)

    def teardown(self) -> None:
        for name in self.model:
            self.stores[0].drop(name)
        for store in self.stores:
            store.close()

    def _head_of_age(self, name: str, age: int) -> Head | None:
        """The current head, or one that a slow writer might still hold."""
        if age == 0:
            return self.model[name].head if name in self.model else None
        seen = self.heads_seen[name]
        return seen[-1 - age] if age < len(seen) else None
