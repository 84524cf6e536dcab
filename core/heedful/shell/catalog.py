"""A workspace's descriptions of its memories.

Each memory holds its own. A memory under a name that no user can take holds a copy of them all,
as facts, so that listing and finding open nothing else.
"""

import msgspec

from heedful.facts.values import Fact
from heedful.log.records import AboutRecord
from heedful.shell.memory import Memory

NAME = "_catalog"


class Description(msgspec.Struct, frozen=True):
    name: str
    description: str = ""
    owner: str | None = None
    tags: tuple[str, ...] = ()
    archived: bool = False


def described(name: str, about: AboutRecord) -> Description:
    return Description(name, about.description, about.owner, about.tags, about.archived)


def entries(catalog: Memory) -> dict[str, Description]:
    return {entry.name: entry for entry in sorted(map(_entry, catalog.facts()), key=lambda entry: entry.name)}


def find(catalog: Memory, query: str, k: int) -> list[Description]:
    return [_entry(hit) for hit in catalog.recall(query, k=k, token_budget=None).facts]


def put(catalog: Memory, entry: Description) -> None:
    stored = catalog.remember(
        " ".join((entry.name, entry.description, entry.owner or "", *entry.tags)),
        key=entry.name,
        metadata={"entry": msgspec.json.encode(entry).decode()},
        replace=True,
    )
    for earlier in catalog.history(stored.id)[:-1]:
        catalog.forget(earlier.id)


def remove(catalog: Memory, name: str) -> None:
    facts = catalog.facts(key=name, closed=True)
    for fact in facts:
        catalog.forget(fact.id)
    if facts:
        catalog.maintain("compact")


def _entry(fact: Fact) -> Description:
    return msgspec.json.decode(fact.metadata["entry"], type=Description)
