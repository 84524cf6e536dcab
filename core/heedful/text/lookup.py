"""Finding names by a key, in a way that a snapshot can hold, so that opening reads none of them."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from heedful.ports import Arrays

MANY = 512  # With fewer names, a dictionary is built in a millisecond, and is faster to look in.
_UNICODE = unicodedata.unidata_version  # Keys depend on its tables.


class Lookup:
    """The numbers of *names*, each under the keys that *keys_of* gives for it.

    It follows the list by itself. A new name is appended to that, and a removed one leaves "" in its place.
    """

    def __init__(self, names: list[str], keys_of: Callable[[str], Iterable[str]]) -> None:
        self.names, self._keys_of = names, keys_of
        self._hash_set: frozenset[int]  # Of the hashes, made when it is first needed.
        self._hold(np.empty(0, np.uint64), np.empty(0, np.int32), 0)

    def find(self, key: str) -> list[int]:
        names, numbers = self.names, self._caught_up().get(key, [])
        if self._hashes:
            wanted = _hash(key)
            start = bisect_left(self._hashes, wanted)
            numbers = [*self._numbers[start : bisect_right(self._hashes, wanted, start)], *numbers]
        return [number for number in numbers if names[number]]

    def may_have(self, keys: Sequence[str]) -> bool:
        """Whether a name, perhaps one since removed, has any of *keys*."""
        if not self._caught_up().keys().isdisjoint(keys):
            return True
        if self._hashes and not self._hash_set:
            self._hash_set = frozenset(self._hashes)
        return bool(self._hash_set) and not self._hash_set.isdisjoint(map(_hash, keys))

    def save(self) -> Arrays:
        names = self.names
        if len(names) < MANY:
            return {}
        keys = [tuple(self._keys_of(name)) if name else () for name in names[self._hashed :]]
        new_hashes = np.fromiter((_hash(key) for own in keys for key in own), np.uint64)
        new_numbers = np.repeat(np.arange(self._hashed, len(names), dtype=np.int32), list(map(len, keys)))
        hashes, numbers = np.append(self._hashes, new_hashes), np.append(self._numbers, new_numbers)
        kept = np.flatnonzero(np.fromiter(map(bool, names), np.bool_)[numbers])
        order = kept[np.argsort(hashes[kept], kind="stable")]
        arrays = {f"hashes {_UNICODE}": hashes[order], "numbers": numbers[order]}
        self.load(arrays)  # The next save then hashes only the names that come after this one.
        return arrays

    def load(self, arrays: Arrays) -> None:
        if (hashes := arrays.get(f"hashes {_UNICODE}")) is not None:
            self._hold(hashes, arrays["numbers"], len(self.names))

    def _hold(self, hashes: NDArray[np.uint64], numbers: NDArray[np.int32], count: int) -> None:
        """The first *count* names are found by their sorted *hashes*, and later ones in a dictionary."""
        self._hashes, self._numbers = hashes.data, numbers.data
        self._hash_set = frozenset()
        self._hashed = self._covered = count
        self._later: dict[str, list[int]] = {}

    def _caught_up(self) -> dict[str, list[int]]:
        if self._covered < len(self.names):
            later = self._later
            for number, name in enumerate(self.names[self._covered :], self._covered):
                for key in self._keys_of(name) if name else ():
                    later.setdefault(key, []).append(number)
            self._covered = len(self.names)
        return self._later


def _hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode(errors="replace"))
