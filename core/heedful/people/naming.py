"""Giving a person another name, and taking it back."""

from heedful.checks import invalid
from heedful.errors import HeedfulError
from heedful.log.events import Event
from heedful.log.records import AliasRecord
from heedful.state import State
from heedful.text.names import identity_key


def alias(state: State, name: str, canonical: str, now: int) -> list[Event]:
    rows = state.tables.aliases
    if identity_key(name) == identity_key(canonical):
        raise invalid(f"{name!r} and {canonical!r} are one name already; give two different names")
    if (parent := rows.names.parent(name)) is not None:
        if rows.names.same(name, canonical):
            return []
        raise HeedfulError("conflict", f"{name!r} is already an alias of {parent!r}; unalias it first")
    if rows.names.same(name, canonical):
        raise HeedfulError("conflict", f"{canonical!r} is already an alias of {name!r}; unalias it first")
    return [rows.put_event(rows.next_id, AliasRecord(_spelled(state, name), _spelled(state, canonical)), now)]


def unalias(state: State, name: str, now: int) -> list[Event]:
    rows, spelled = state.tables.aliases, _spelled(state, state.knowledge.entities.meant(name))
    return [rows.drop_event(id, now) for id in rows.find(spelled) if rows.rows[id].name == spelled]


def names_of(state: State, name: str) -> list[str]:
    """All of a person's names as the memory spells them, the canonical one first."""
    entities = state.knowledge.entities
    return entities.aliases.of(entities.meant(name))


def _spelled(state: State, name: str) -> str:
    """Records spell a name as it is already stored, so that they can be found by it."""
    entities = state.knowledge.entities
    return entities.aliases.spellings.exact(name) or entities.spellings()[name]
