"""A 128-bit sketch of each fact's words, which quickly rules out most facts as repeats of a text."""

from collections.abc import Iterable

import attrs
import numpy as np

from heedful.facts.columns import Column, load_columns, save_columns
from heedful.ports import Arrays, Ids
from heedful.text.words import Halves, sketch

_LOW = 2**64 - 1


@attrs.define(eq=False, slots=False)  # `save_columns` reads vars().
class Sketches:
    _low: Column = attrs.field(init=False, factory=lambda: Column(np.uint64))
    _high: Column = attrs.field(init=False, factory=lambda: Column(np.uint64))

    def __len__(self) -> int:
        return len(self._low.values)

    def add(self, sketches: Halves) -> None:
        self._low.extend(sketches[:, 0])
        self._high.extend(sketches[:, 1])

    def remove(self, id: int) -> None:
        self._low[id] = self._high[id] = 0

    def half_alike(self, own: set[str], ids: Ids) -> Ids:
        """Those of *ids* whose words may have a Jaccard index of a half or more with *own*.

        Each bit that only the fact has adds at least one word to the union, and each bit that only *own*
        has takes at least one from the intersection.
        """
        bits = sketch(own)
        low, high = self._low.values.take(ids), self._high.values.take(ids)
        size = np.bitwise_count(low) + np.bitwise_count(high)
        common = np.bitwise_count(low & (bits & _LOW)) + np.bitwise_count(high & (bits >> 64))
        likely: Ids = ids[common * np.int32(3) - size >= 2 * bits.bit_count() - len(own)]
        return likely

    def holding(self, own: Iterable[str], ids: Ids) -> Ids:
        """Those of *ids* that may have all of these words."""
        bits = sketch(own)
        low, high = np.uint64(bits & _LOW), np.uint64(bits >> 64)
        ids = ids[self._low.values[ids] & low == low]
        likely: Ids = ids[self._high.values[ids] & high == high]
        return likely

    def save(self) -> Arrays:
        return save_columns(self)

    def load(self, arrays: Arrays) -> None:
        load_columns(self, arrays)
