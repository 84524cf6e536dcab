"""Names by number. A name is kept only while something uses it, so that forgetting leaves none behind.

A process that loads after an erasure numbers the names differently, so no answer may depend on their order.
"""

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE
from heedful.log.snapshot import pack, unpack
from heedful.ports import Arrays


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
