"""A workspace's descriptions of its memories.

Each memory stores its own description. The catalog holds a copy of them all, as facts in a memory
whose name no user can take, so that listing and finding open nothing else.
"""

from typing import Any

import attrs
import msgspec

from heedful.checks import RESERVED_PREFIX
from heedful.facts.values import Fact
from heedful.log.events import Event
from heedful.log.records import AboutRecord
from heedful.ports import Head, MemoryStore
from heedful.results import Result
from heedful.shell.memory import Memory
from heedful.shell.sync.pool import Pool
from heedful.shell.sync.session import Session
from heedful.state import State

NAME = "_catalog"


class Description(Result, frozen=True):
    """What a workspace says of the memory of this *name*."""

    name: str
    description: str = ""
    owner: str | None = None
    tags: tuple[str, ...] = ()
    archived: bool = False


def is_listed(name: str) -> bool:
    """Whether this is a user's memory, rather than the catalog or a reserved one."""
    return name != NAME and not name.startswith(RESERVED_PREFIX)


def listed_heads(store: MemoryStore) -> dict[str, Head]:
    return {name: head for name, head in store.heads().items() if is_listed(name)}


def own_description(session: Session) -> Description | None:
    """What the memory itself stores."""
    about = session.read(lambda state, _: state.tables.about.rows.get(0))
    return None if about is None else _described(session.name, about)


def amend_own_description(session: Session, fields: dict[str, Any]) -> Description:
    def amend(state: State, now: int) -> tuple[list[Event], AboutRecord]:
        about = msgspec.structs.replace(state.tables.about.rows.get(0, AboutRecord()), **fields)
        return [state.tables.about.put_event(0, about, now)], about

    return _described(session.name, session.write(amend))


@attrs.frozen
class Catalog:
    """The copy. Its memory is made by the first `put`, and has a *pool* of its own, with default settings."""

    pool: Pool

    def entries(self) -> dict[str, Description]:
        found = map(_entry, self._open().facts() if self._exists() else ())
        return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}

    def find(self, query: str, k: int) -> list[Description]:
        hits = self._open().recall(query, k=k, token_budget=None).facts if self._exists() else ()
        return [_entry(hit) for hit in hits]

    def put(self, entry: Description) -> None:
        memory = self._open()
        stored = memory.remember(
            " ".join((entry.name, entry.description, entry.owner or "", *entry.tags)),
            key=entry.name,
            metadata={"entry": msgspec.json.encode(entry).decode()},
            replace=True,
        )
        for earlier in memory.history(stored.id)[:-1]:
            memory.forget(earlier.id)

    def remove(self, name: str) -> None:
        if not self._exists():
            return
        memory = self._open()
        facts = memory.facts(key=name, closed=True)
        for fact in facts:
            memory.forget(fact.id)
        if facts:
            memory.maintain("compact")

    def maintain(self) -> None:
        """Erase the descriptions that were replaced."""
        if self._exists():
            self._open().maintain("compact")

    def _exists(self) -> bool:
        self.pool.require_open()
        return self.pool.store.head(NAME) is not None

    def _open(self) -> Memory:
        return Memory(self.pool.open(NAME, create=True))


def _described(name: str, about: AboutRecord) -> Description:
    return Description(name, about.description, about.owner, about.tags, about.archived)


def _entry(fact: Fact) -> Description:
    return msgspec.json.decode(fact.metadata["entry"], type=Description)
