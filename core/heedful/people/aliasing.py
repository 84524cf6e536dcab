"""Giving a person another name, and taking it away."""

from heedful.checks import invalid
from heedful.errors import HeedfulError
from heedful.log.events import Event
from heedful.log.records import AliasRecord
from heedful.state import State
from heedful.text.names import identity_key


def alias(state: State, name: str, canonical: str, now: int) -> list[Event]:
    if identity_key(name) == identity_key(canonical):
        raise invalid(f"{name!r} and {canonical!r} are already one name; case and spacing make no difference")
    table, entities = state.tables.aliases, state.knowledge.entities
    # Accents count here, since an alias is how to say that Jose and José are one person.
    name, canonical = entities.spelling(name), entities.spelling(canonical)
    parent = table.names.parent(name)
    if table.names.same(name, canonical):
        if parent is None:
            raise HeedfulError("conflict", f"{canonical!r} is an alias of {name!r}; unalias it first")
        return []
    if parent is not None:
        raise HeedfulError("conflict", f"{name!r} is already an alias of {parent!r}; unalias it first")
    return [table.put_event(table.next_id, AliasRecord(name, canonical), now)]


def unalias(state: State, name: str, now: int) -> list[Event]:
    table = state.tables.aliases
    known = table.names.spellings.exact(state.knowledge.entities.meant(name))
    return [table.drop_event(id, now) for id in table.find(known)]
