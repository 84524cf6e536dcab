"""Names by number. A name is kept only while something uses it, so that forgetting leaves none behind.

A process that loads after an erasure numbers the names differently, so no answer may depend on their order.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE
from heedful.log.snapshot import nest, pack, part, unpack
from heedful.ports import Arrays
from heedful.text.lookup import MANY, Lookup


class Labels:
    def __init__(self) -> None:
        self.names: list[str] = []  # A removed name leaves "" in its place.
        self._uses: list[int] = []
        self._known: dict[str, int] = {}  # Every name, unless many were loaded: then those used since.
        self.numbers: Mapping[str, int] = self._known
        self._lookups = {"exact": Lookup(self.names, lambda name: (name,))}

    def use(self, name: str | None) -> int:
        if name is None:
            return NONE
        number = self._known.get(name)
        if number is None:
            number = self._known[name] = self.numbers.get(name, len(self.names))
            if number == len(self.names):
                self.names.append(name)
                self._uses.append(0)
        self._uses[number] += 1
        return number

    def release(self, number: int) -> None:
        if number != NONE:
            self._uses[number] -= 1
            if not self._uses[number]:
                self._known.pop(self.names[number], None)
                self.names[number] = ""

    def name(self, number: int) -> str | None:
        return None if number == NONE else self.names[number]

    def take(self, numbers: NDArray[np.int32]) -> list[str | None]:
        names = self.names
        return [None if number == NONE else names[number] for number in numbers.tolist()]

    def save(self) -> Arrays:
        lookups = {kind: lookup.save() for kind, lookup in self._lookups.items()}
        return {"labels": pack((self.names, self._uses)), **nest(**lookups)}

    def load(self, arrays: Arrays) -> None:
        self.names[:], self._uses = unpack(arrays["labels"], tuple[list[str], list[int]])
        for kind, lookup in self._lookups.items():
            lookup.load(part(arrays, kind))
        if len(self.names) < MANY:
            self._known.update((name, number) for number, name in enumerate(self.names) if name)
        else:
            self.numbers = _Loaded(self._lookups["exact"])


class _Loaded(Mapping[str, int]):
    """The numbers of so many names that a dictionary of them would make opening slow."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._names = lookup, lookup.names

    def __getitem__(self, name: str) -> int:
        for number in self._lookup.find(name):
            if self._names[number] == name:
                return number
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return filter(None, self._names)

    def __len__(self) -> int:
        return len(self._names) - self._names.count("")

    def __bool__(self) -> bool:
        return any(reversed(self._names))
