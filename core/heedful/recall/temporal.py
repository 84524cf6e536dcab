"""The temporal source: the newest facts, or those that began near a date that the query names."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from heedful.facts.table import FactTable
from heedful.facts.times import DAY, FOREVER
from heedful.ports import Ids, Mask
from heedful.recall.dates import Span
from heedful.recall.scores import Floats, best_first

# The asker's day may begin before the UTC one, and people tell of a thing some days after it.
_EARLY = DAY
_LATE = 14 * DAY
_JUST_OUTSIDE = 0.8
_ONLY_TOLD = 0.5  # For a fact that was told in a span, but whose event lies outside.


def newest(mask: Mask, limit: int) -> Ids:
    """The last facts of *mask*, the newest first."""
    start = max(0, len(mask) - 16 * limit)
    ids = np.flatnonzero(mask[start:]) + start
    if start and len(ids) < limit:
        ids = np.flatnonzero(mask)
    return ids[::-1][:limit]


class Period:
    """The spans that a query names. *mask* is the facts that belong in or near one.

    A fact belongs to the time when it began, and to that of its event. One that has an end also belongs
    to all the time that it held.
    """

    def __init__(self, facts: FactTable, spans: Sequence[Span], mask: Mask) -> None:
        self._began, self._ended, self._spans = facts.valid_from.values, facts.valid_to.values, spans
        self._events, self._turns = facts.occurs_at.values, facts.turn.values
        self.mask = self._lasted(slice(None)) | self.event_in(slice(None))
        for start, end in spans:
            self.mask |= (self._began > start - _EARLY) & (self._began < end + _LATE)
        self.mask &= mask

    def candidates(self, limit: int) -> Ids:
        """The nearest facts, and of those the newest."""
        ids = np.flatnonzero(self.mask)
        return ids if len(ids) <= limit else ids[best_first(-ids, self.nearness(ids))[:limit]]

    def nearness(self, ids: Ids) -> Floats:
        """1 within a span, and falling to 0 outside."""
        began, nearness = self._began[ids], np.zeros(len(ids))
        for start, end in self._spans:
            outside = _JUST_OUTSIDE * (1 - np.maximum((start - began) / _EARLY, (began - end) / _LATE))
            np.maximum(nearness, np.where((began >= start) & (began < end), 1.0, outside), out=nearness)
        nearness[self._events[ids] != FOREVER] *= _ONLY_TOLD
        nearness[self._lasted(ids) | self.event_in(ids)] = 1
        return nearness

    def event_in(self, ids: Ids | slice) -> Mask:
        events = self._events[ids]
        return reduce(np.logical_or, [(events >= start) & (events < end) for start, end in self._spans])

    def held(self, ids: Ids | slice) -> Mask:
        """Which of *ids* were true at some time in a span."""
        began, ended = self._began[ids], self._ended[ids]
        return reduce(np.logical_or, [(began < end) & (ended > start) for start, end in self._spans])

    def on_the_day(self, ids: Ids) -> Mask:
        """Which of *ids* have their event on a single day that is named, or began then or a day later."""
        events = self._events[ids]
        times, late = np.where(events == FOREVER, self._began[ids], events), DAY * (events == FOREVER)
        days = [
            (times >= start) & (times < end + late) for start, end in self._spans if end - start < 2 * DAY
        ]
        return reduce(np.logical_or, days, np.zeros(len(ids), np.bool_))

    def _lasted(self, ids: Ids | slice) -> Mask:
        # A kept turn's end is only the day when it expires.
        lasted: Mask = self.held(ids) & (self._ended[ids] != FOREVER) & ~self._turns[ids]
        return lasted
