"""Which names belong to one person."""

import attrs

from heedful.text.names import Spellings, identity_key, mention_key


@attrs.define(eq=False)
class Aliases:
    """A forest in which each alias points at the name that it was given for. A root is a canonical name.

    Chains are kept as they were made, so that removing an alias undoes exactly what adding it did.
    """

    spellings: Spellings = attrs.field(init=False, factory=Spellings)  # Every name in the forest.
    changes: int = attrs.field(init=False, default=0)  # It tells caches when they are out of date.
    _parents: dict[str, str] = attrs.field(init=False, factory=dict)
    _children: dict[str, list[str]] = attrs.field(init=False, factory=dict)

    def __bool__(self) -> bool:
        return bool(self._parents)

    def add(self, name: str, canonical: str) -> None:
        """A second parent or a loop is ignored. Only a log that was recovered from damage has one."""
        if self.parent(name) is None and not self.same(name, canonical):
            name, canonical = self._keep(name), self._keep(canonical)
            self._parents[name] = canonical
            self._children[canonical].append(name)
            self.changes += 1

    def remove(self, name: str, canonical: str) -> None:
        if self._parents.get(name) != canonical:
            return
        self.changes += 1
        del self._parents[name]
        self._children[canonical].remove(name)
        for each in name, canonical:
            if each not in self._parents and not self._children[each]:
                del self._children[each]
                self.spellings.remove(each)

    def parent(self, name: str) -> str | None:
        """The name that *name* was made an alias of."""
        return self._parents.get(self.spellings.exact(name) or name)

    def is_under(self, name: str, other: str) -> bool:
        """Whether *name* is *other*, or an alias that rests on it."""
        each: str | None = self.spellings.exact(name)
        while each is not None and each != other:
            each = self._parents.get(each)
        return each is not None

    def of(self, name: str) -> list[str]:
        """All of a person's names: the canonical one, then the others in alphabetical order."""
        root = self.spellings.exact(name) if self else None
        if root is None:
            return [name]
        while root in self._parents:
            root = self._parents[root]
        names = [root]
        for each in names:
            names += self._children[each]
        return [root, *sorted(names[1:], key=identity_key)]

    def same(self, one: str, other: str) -> bool:
        return one == other or identity_key(self.of(one)[0]) == identity_key(self.of(other)[0])

    def topics(self, topic: str) -> set[str]:
        """The mention keys of every name of whoever has the mention key *topic*."""
        known = self.spellings.mentioned_as(topic) if self else ()
        return {topic, *(mention_key(other) for name in known for other in self.of(name))}

    def _keep(self, name: str) -> str:
        if (known := self.spellings.exact(name)) is not None:
            return known
        self.spellings.add(name)
        self._children[name] = []
        return name
