"""Frequent terms, spread out by fact id so that a search need not walk their postings.

A cell is one uint16: the term's saturation in that fact, roughly, then its exact count in the low bits.
"""

from collections.abc import Sequence

import attrs
import msgspec
import numpy as np
from numpy.typing import NDArray

from heedful.ports import Mask
from heedful_adapters.indexes.bm25.postings import COUNT_BITS, MAX_COUNT, Postings
from heedful_adapters.indexes.ranking import floor_under

Column = NDArray[np.uint16]

MAX_COLUMNS = 96
MAX_DRIFT = 0.01
_FULL = 2**16 - 1
_STEPS = _FULL >> COUNT_BITS
# How far a cell may be from _FULL times the true saturation: its rounding and its count, and a
# quarter of the norm's drift, which is the most that a saturation follows the norm by.
_CELL_ERROR = 2 * 2**COUNT_BITS + _FULL * MAX_DRIFT / (1 - MAX_DRIFT) / 4


class Norm(msgspec.Struct, frozen=True):
    """BM25's length norm. A term's *saturation* in a fact is count / (count + base + slope * length)."""

    base: float
    slope: float


@attrs.define
class Columns:
    """A cache, never saved. It is valid until the lengths are reallocated or the norm drifts too far."""

    _postings: Postings
    _lengths: NDArray[np.uint32]
    _norm: Norm
    _columns: dict[str, Column] = attrs.field(factory=dict, init=False)

    def suits(self, norm: Norm) -> bool:
        return abs(norm.slope - self._norm.slope) <= MAX_DRIFT * self._norm.slope

    def of(self, term: str) -> Column:
        column = self._columns.pop(term, None)
        self._columns[term] = column = self._spread(term) if column is None else column
        if len(self._columns) > MAX_COLUMNS:
            del self._columns[next(iter(self._columns))]  # The least recently used.
        return column

    def add(self, id_: int, terms: Sequence[str]) -> None:
        norm = self._norm.base + self._norm.slope * len(terms)
        for term in self._columns.keys() & terms:
            count = min(terms.count(term), MAX_COUNT)
            self._columns[term][id_] = int(_STEPS * count / (count + norm)) << COUNT_BITS | count

    def remove(self, id_: int, terms: Sequence[str]) -> None:
        for term in self._columns.keys() & terms:
            self._columns[term][id_] = 0

    def _spread(self, term: str) -> Column:
        postings = np.array(self._postings.of(term))
        ids, counts = (postings >> COUNT_BITS).astype(np.intp), postings.astype(np.uint16) & MAX_COUNT
        sums = self._lengths.take(ids).astype(np.float32)
        sums *= self._norm.slope
        sums += self._norm.base
        sums += counts
        column = np.zeros(len(self._lengths), np.uint16)
        column[ids] = (counts * _STEPS / sums).astype(np.uint16) << COUNT_BITS | counts
        return column


def contenders(columns: Sequence[Column], weights: Sequence[float], mask: Mask, limit: int) -> Mask:
    """Allowed ids that surely include the best *limit* by these terms alone, found in 16-bit sums."""
    # To weigh a cell is to divide it, by 64 or more: no sum overflows, and a whole divisor is close enough.
    scale = 1 / (max(weights) * 64)
    estimates = np.zeros(len(mask), np.uint16)
    error = 0.0
    for column, weight in zip(columns, weights, strict=True):
        divisor = round(1 / max(weight * scale, 1 / _FULL))
        estimates += column[: len(mask)] // divisor
        error += 1 + _CELL_ERROR / divisor + _FULL * abs(1 / divisor - weight * scale)
    if not mask.all():
        estimates *= mask
    floor = int(floor_under(estimates, limit) - 2 * error)
    return estimates >= floor if floor > 0 else mask.copy()
