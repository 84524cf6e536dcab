"""The names that facts and edges are filed under, and who each name means."""

from collections.abc import Iterable

from heedful.facts.labels import Labels
from heedful.text.aliases import Aliases
from heedful.text.lookup import Lookup
from heedful.text.names import Gazetteer, has_accents, identity_key, meanings, name_key, token_keys
from heedful.text.ordinary import names_in


class Entities(Labels):
    """Each name has a number of its own, so a person with aliases has several.

    Writers log a name under the spelling already in use, so the fold need not know how names match.
    """

    def __init__(self, aliases: Aliases) -> None:
        super().__init__()
        self.aliases = aliases
        self._by_key = Lookup(self.names, lambda name: (name_key(name),))
        self._by_tokens = Lookup(self.names, token_keys)
        self._lookups |= {"key": self._by_key, "tokens": self._by_tokens}
        self._gazetteer = Gazetteer((), self._by_tokens)
        self._aliases_seen = 0

    def find(self, name: str) -> int | None:
        """The number of this very name, in any case or Unicode form. Aliases are not followed."""
        if (number := self.numbers.get(name)) is not None:
            return number
        alike = self._by_key.find(name_key(name))
        return next((each for each in alike if identity_key(self.names[each]) == identity_key(name)), None)

    def alike(self, name: str) -> list[str]:
        """The entities and aliases that differ from *name* at most in their spelling and accents."""
        return [
            *map(self.names.__getitem__, self._by_key.find(name_key(name))),
            *self.aliases.spellings.alike(name),
        ]

    def meant(self, name: str) -> str:
        """The one known name that *name* means, or else *name* itself."""
        known = [name] if name in self.numbers else self._sought(name)
        return known[0] if len(known) == 1 else name

    def numbers_of(self, name: str, *, exact: bool = False) -> list[int]:
        """The numbers of every name of whoever *name* may mean. With *exact*, its accents must match."""
        if not self.aliases and (own := self.numbers.get(name)) is not None:
            return [own]
        known = [name] if exact else self._sought(name)
        found = (self.find(other) for each in known for other in self.aliases.of(each))
        return [number for number in dict.fromkeys(found) if number is not None]

    def same_as(self, number: int) -> list[int]:
        """The numbers of every name of the entity with this *number*, itself included."""
        return self.numbers_of(self.names[number], exact=True) if self.aliases else [number]

    def named_in(self, text: str) -> list[str]:
        """The entities and aliases that *text* uses as names."""
        return names_in(text, self.gazetteer) if self.names or self.aliases else []

    def other_names(self, text: str) -> list[str]:
        """The other names of the people whom *text* names."""
        if not self.aliases:
            return []
        named = self.named_in(text)
        others = {other for name in named for other in self.aliases.of(name)}
        return sorted(others.difference(named))

    def canonical(self, containing: str = "") -> list[str]:
        """Each entity once, under its canonical name, if any of its names contains the given letters."""
        part = name_key(containing)
        if not (part or self.aliases):
            return list(self.numbers)
        people: Iterable[list[str]] = map(self.aliases.of, self.numbers)
        if part:
            people = (names for names in people if any(part in name_key(name) for name in names))
        return list({names[0] for names in people})

    def spelling(self, name: str) -> str:
        """How this very name is already written, as an alias or an entity."""
        number = self.find(name)
        return self.aliases.spellings.exact(name) or (name if number is None else self.names[number])

    def spellings(self) -> dict[str, str]:
        """How one commit logs each name."""
        return _CommitSpellings(self)

    @property
    def gazetteer(self) -> Gazetteer:
        """It finds entities and aliases alike."""
        if self._aliases_seen != self.aliases.changes:
            self._gazetteer = Gazetteer(self.aliases.spellings, self._by_tokens)
            self._aliases_seen = self.aliases.changes
        return self._gazetteer

    def _sought(self, name: str) -> list[str]:
        """José also finds Jose where only Jose is known, since format 1 filed both under the first used."""
        alike = self.alike(name)
        return meanings(name, alike) or [each for each in alike if not has_accents(each)]


class _CommitSpellings(dict[str, str]):
    """An entity that the commit introduces keeps its first spelling."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._newcomers: dict[str, str] = {}

    def __missing__(self, name: str) -> str:
        number = self._entities.find(name)
        if number is None:
            self[name] = self._newcomers.setdefault(identity_key(name), name)
        else:
            self[name] = self._entities.names[number]
        return self[name]
