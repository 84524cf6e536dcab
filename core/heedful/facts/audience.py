"""Who may see a fact or an edge: everyone who reaches the memory, or only the user to whom it is private."""

from collections.abc import Sequence

import numpy as np

from heedful.facts.columns import NONE, Column
from heedful.facts.labels import Labels
from heedful.log.events import EVERYONE, FactPayload
from heedful.log.snapshot import nest, part
from heedful.ports import Arrays, Ids, Mask
from heedful.text.aliases import Aliases
from heedful.text.names import identity_key


def names_of(aliases: Aliases, user: str) -> frozenset[str]:
    """Each `private_to` that *user* may see, beside what is shared."""
    return frozenset(map(identity_key, aliases.of(user)))


def private_to(fact: FactPayload, *, is_turn: bool) -> str | None:
    """Formats 1 and 2 did not record whether a message came from a chat, so whatever may have is private."""
    source = fact.source
    if fact.private_to is not None or source is None or source.actor is None:
        return fact.private_to or None
    speaker = identity_key(source.actor)
    is_personal = source.approved_by == "rules" or identity_key(fact.entity or "") == speaker
    may_be_chat = source.source_kind == "message" and (is_personal or fact.thread is not None)
    return speaker if is_turn or source.turn is not None or may_be_chat else None


class Audience:
    """To whom each row of a table is private.

    A *user* of None is the memory's owner, who sees every row. `EVERYONE` sees the shared rows alone.
    """

    def __init__(self, aliases: Aliases) -> None:
        self._aliases, self._users, self._column = aliases, Labels(), Column(np.int32)

    def add(self, users: Sequence[str | None]) -> None:
        self._column.extend([self._users.use(user) for user in users])

    def hide(self, id: int) -> None:
        self._users.release(self._column.values.item(id))
        self._column[id] = NONE

    def of(self, id: int) -> str | None:
        return self._users.name(self._column.values.item(id))

    def take(self, ids: Ids) -> list[str | None]:
        return self._users.take(self._column.values[ids])

    def limit(self, mask: Mask, user: str | None) -> Mask:
        """The rows of *mask* that *user* may see. This is the one rule for who sees what."""
        if user is None or not self._users.numbers:
            return mask
        column = self._column.values
        seen: Mask = column == NONE
        for number in self._numbers(user):
            seen |= column == number
        seen &= mask
        return seen

    def among(self, ids: Ids, user: str | None) -> Ids:
        """Those of *ids* that *user* may see."""
        if user is None or not self._users.numbers:
            return ids
        seen: Ids = ids[(self._column.values[ids, None] == [NONE, *self._numbers(user)]).any(axis=1)]
        return seen

    def only(self, ids: Ids, user: str) -> Ids:
        """Those of *ids* that are private to this very name or, for `EVERYONE`, shared."""
        number = NONE if user == EVERYONE else self._users.numbers.get(user)
        own: Ids = ids[:0] if number is None else ids[self._column.values[ids] == number]
        return own

    def shows(self, id: int, user: str | None) -> bool:
        return user is None or self._column.values.item(id) in (NONE, *self._numbers(user))

    def own(self, user: str) -> list[int]:
        """The rows that are private to *user*."""
        ids: list[int] = np.flatnonzero(np.isin(self._column.values, self._numbers(user))).tolist()
        return ids

    def save(self) -> Arrays:
        return nest(users=self._users.save(), rows={"user": self._column.values})

    def load(self, arrays: Arrays) -> None:
        self._users.load(part(arrays, "users"))
        self._column.load(arrays["rows.user"])

    def _numbers(self, user: str) -> list[int]:
        numbers = self._users.numbers
        names = () if user == EVERYONE else names_of(self._aliases, user)
        return [numbers[name] for name in names if name in numbers]
