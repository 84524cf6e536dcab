"""Names by number. A name is kept only while something uses it, so that forgetting leaves none behind.

A process that loads after an erasure numbers the names differently, so no answer may depend on their order.
"""

from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE
from heedful.log.snapshot import pack, unpack
from heedful.ports import Arrays
from heedful.text.folding import Memo
from heedful.text.names import Gazetteer, name_key


@attrs.define(eq=False, slots=False)
class Labels:
    names: list[str] = attrs.field(init=False, factory=list)  # A removed name leaves "" in its place.
    numbers: dict[str, int] = attrs.field(init=False, factory=dict)
    uses: list[int] = attrs.field(init=False, factory=list)

    def use(self, name: str | None) -> int:
        if name is None:
            return NONE
        number = self.numbers.get(name)
        if number is None:
            number = self._add(name)
        self.uses[number] += 1
        return number

    def release(self, number: int) -> None:
        if number != NONE:
            self.uses[number] -= 1
            if not self.uses[number]:
                self._remove(number)

    def name(self, number: int) -> str | None:
        return None if number == NONE else self.names[number]

    def take(self, numbers: NDArray[np.int32]) -> list[str | None]:
        names = self.names
        return [None if number == NONE else names[number] for number in numbers.tolist()]

    def save(self) -> Arrays:
        return {"labels": pack((self.names, self.uses))}

    def load(self, arrays: Arrays) -> None:
        self.names, self.uses = unpack(arrays["labels"], tuple[list[str], list[int]])
        self.numbers = {name: number for number, name in enumerate(self.names) if name}

    def _add(self, name: str) -> int:
        number = self.numbers[name] = len(self.names)
        self.names.append(name)
        self.uses.append(0)
        return number

    def _remove(self, number: int) -> None:
        del self.numbers[self.names[number]]
        self.names[number] = ""


class Entities(Labels):
    """Writers log an entity under the spelling already in use, so the fold need not know how names match."""

    def find(self, name: str) -> int | None:
        """The number of the entity that *name* spells in any way."""
        number = self.numbers.get(name)
        return self._by_key.get(name_key(name)) if number is None else number

    def spellings(self) -> dict[str, str]:
        """How one commit logs each name. An entity that it introduces keeps its first spelling."""
        newcomers: dict[str, str] = {}

        def spelling(name: str) -> str:
            number = self.find(name)
            return newcomers.setdefault(name_key(name), name) if number is None else self.names[number]

        return Memo(spelling, 65_536)

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return Gazetteer(self.numbers)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {name_key(name): number for name, number in self.numbers.items()}

    def _add(self, name: str) -> int:
        number = super()._add(name)
        if "_by_key" in vars(self):
            self._by_key[name_key(name)] = number
        if "gazetteer" in vars(self):
            self.gazetteer.add(name)
        return number

    def _remove(self, number: int) -> None:
        if "_by_key" in vars(self):
            self._by_key.pop(name_key(self.names[number]), None)
        if "gazetteer" in vars(self):
            self.gazetteer.remove(self.names[number])
        super()._remove(number)
