"""The temporal source: the newest facts, or those that began near a date that the query names."""

from collections.abc import Sequence

import numpy as np

from heedful.facts.table import FactTable
from heedful.facts.times import DAY
from heedful.ports import Ids, Mask
from heedful.recall.dates import Span
from heedful.recall.scores import Floats, Scored, best_first

# The asker's day may begin before the UTC one, and people tell of a thing some days after it.
_EARLY = DAY
_LATE = 14 * DAY
_JUST_OUTSIDE = 0.8


def newest(mask: Mask, limit: int) -> Scored:
    """The last facts of *mask*, the newest scoring most."""
    start = max(0, len(mask) - 16 * limit)
    ids = np.flatnonzero(mask[start:]) + start
    if len(ids) < limit:
        ids = np.flatnonzero(mask)
    ids = ids[::-1][:limit]
    return Scored(ids, 1 / np.arange(1, len(ids) + 1))


class Period:
    """The spans that a query names. *mask* is the facts that began in or near one."""

    def __init__(self, facts: FactTable, spans: Sequence[Span], mask: Mask) -> None:
        self._began, self._spans = facts.valid_from.values, spans
        self.mask = np.zeros_like(mask)
        for start, end in spans:
            self.mask |= (self._began > start - _EARLY) & (self._began < end + _LATE)
        self.mask &= mask

    def candidates(self, limit: int) -> Ids:
        """The nearest facts, and of those the newest."""
        ids = np.flatnonzero(self.mask)
        return ids if len(ids) <= limit else ids[best_first(-ids, self.nearness(ids))[:limit]]

    def nearness(self, ids: Ids) -> Floats:
        """1 within a span, and falling to 0 outside."""
        began = self._began[ids]
        nearness = np.zeros(len(ids))
        for start, end in self._spans:
            outside = _JUST_OUTSIDE * (1 - np.maximum((start - began) / _EARLY, (began - end) / _LATE))
            np.maximum(nearness, np.where((began >= start) & (began < end), 1.0, outside), out=nearness)
        return nearness
