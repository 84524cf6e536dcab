"""The two clocks, for facts and edges alike."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from heedful.facts.columns import NONE, Column
from heedful.facts.times import FOREVER, LATEST, Times, to_datetime, to_datetimes
from heedful.log.events import Closing, EventOf, Payload, Versioned
from heedful.ports import Ids, Mask

_BLOCK = 4096
_FEW = 32  # With at most this many changed rows, updating the live mask is faster than rebuilding it.


class Timeline:
    """Rows by id, in the order recorded. An open row's *valid_to* is FOREVER."""

    def __init__(self) -> None:
        self.valid_from = Column(np.int64)
        self.valid_to = Column(np.int64)
        self.recorded_at = Column(np.int64)
        self.position = Column(np.int64)
        self.revises = Column(np.int32)
        self.successor = Column(np.int32)
        self.kept = Column(np.bool_)  # Not forgotten.
        self.listed = Column(np.bool_)  # Kept, and not a turn: all that a query of facts may return.
        self.believed = Column(np.bool_)  # Not corrected.
        # Each change to a valid_to, in the order recorded, so that it can be undone for `known_at`.
        self.closing_id = Column(np.int32)
        self.closing_at = Column(np.int64)
        self.closing_was = Column(np.int64)
        # Neither points back here, so an unloaded memory is freed at once, without the cycle collector.
        self._live = _LiveMask()
        self._history = _History()

    def __len__(self) -> int:
        return len(self.kept.values)

    def __contains__(self, id: int) -> bool:
        return 0 <= id < len(self) and self.kept.values.item(id)

    def _add_rows(self, events: Sequence[EventOf[Versioned, Payload]]) -> None:
        rows: list[Versioned] = [event.skeleton for event in events]
        if [row.id for row in rows] != list(range(len(self), len(self) + len(rows))):
            raise ValueError(f"the ids do not go on from {len(self)}")
        self.valid_from.extend([row.at if row.valid_from is None else row.valid_from for row in rows])
        self.valid_to.extend([FOREVER if row.valid_to is None else row.valid_to for row in rows])
        self.recorded_at.extend([row.at for row in rows])
        self.position.extend([event.position for event in events])
        self.revises.extend([NONE if row.revises is None else row.revises for row in rows])
        self.successor.fill(len(rows), NONE)
        self.kept.extend([event.payload is not None for event in events])
        self.listed.extend(self.kept.values[-len(rows) :])
        self.believed.fill(len(rows), True)
        for row in rows:
            if row.revises is not None:
                if row.revises >= row.id:
                    raise ValueError(f"{row.id} revises a later id")
                self.successor[row.revises] = row.id
                self.believed[row.revises] = not row.corrects
                self._live.changed(row.revises)

    def close(self, closing: Closing) -> None:
        self.closing_was.extend([self.valid_to.values[closing.id]])
        self.closing_id.extend([closing.id])
        self.closing_at.extend([closing.at])
        self.valid_to[closing.id] = FOREVER if closing.valid_to is None else closing.valid_to
        self._live.changed(closing.id)

    def hide(self, id: int) -> None:
        self.kept[id] = self.listed[id] = False
        self._live.changed(id)

    def mask(self, times: Times, now: int) -> Mask:
        """The rows that a query about *times* may return. The array may be shared: do not change it."""
        if times.valid is None and not times.closed:
            mask = self._live.at(self, now)
        elif times.valid is None:
            mask = self.valid_now(now, closed=True)
        else:
            mask = self.valid_at(times.valid, times.known, times.closed)
        return self._recorded(mask, times)

    def _recorded(self, mask: Mask, times: Times) -> Mask:
        if times.recorded_by is not None:
            mask = self._between(mask, 0, self.recorded_before(times.recorded_by + 1))
        if times.window is not None:
            mask = self._between(mask, *map(self.recorded_before, times.window))
        return mask

    def standing(self, moment: int) -> Mask:
        """The rows valid at *moment*, by what was known then. The array may be shared: do not change it."""
        return (
            self.valid_at(moment, moment) if self.has_records_after(moment) else self._live.at(self, moment)
        )

    def has_records_after(self, moment: int) -> bool:
        rows, closings = self.recorded_at.values, self.closing_at.values
        return bool((len(rows) and rows.item(-1) > moment) or (len(closings) and closings.item(-1) > moment))

    def has_come(self, times: NDArray[np.int64], now: int) -> Mask:
        """Which of *times* are not in the future.

        A time at which something was recorded never is, even if a fast clock gave it. So what
        began or ended "now" by that clock has begun or ended for everyone.
        """
        come = times <= now
        if self.has_records_after(now):
            for recorded in self.recorded_at.values, self.closing_at.values:
                come |= recorded.searchsorted(times) != recorded.searchsorted(times, "right")
        return come

    def now_for(self, id: int, now: int) -> int:
        """The time at which to end row *id* "now": its beginning, if a fast clock put that later."""
        start = self.valid_from.values[id : id + 1]
        return max(now, start.item()) if id in self and self.has_come(start, now)[0] else now

    def valid_now(self, now: int, *, closed: bool = False) -> Mask:
        mask: Mask = self.has_come(self.valid_from.values, now) & self.listed.values & self.believed.values
        return mask if closed else mask & ~self.has_come(self.valid_to.values, now)

    def valid_at(self, valid: int, known: int | None = None, closed: bool = False) -> Mask:
        """Most rows began in order and never changed, so only the others are looked at."""
        begun, changed = self._history.begun_by(self, valid), self._history.changed(self)
        mask: Mask = self.listed.values.copy()
        mask[begun:] &= self.valid_from.values[begun:] <= valid
        if not closed:
            ids, was = self._closings_after(LATEST if known is None else known)
            held = mask[ids] & (was > valid)
            mask[changed[self.valid_to.values[changed] <= valid]] = False
            mask[ids] = held
        wrong = changed[~self.believed.values[changed]]
        if known is not None:
            count = self.recorded_before(known + 1)
            wrong = wrong[self.successor.values[wrong] < count]
            mask[count:] = False
        mask[wrong] = False
        return mask

    def ends(self, known: int | None) -> NDArray[np.int64]:
        """Each row's valid_to, as it stood at *known*. The array may be shared: do not change it."""
        if known is None:
            return self.valid_to.values
        ends, (ids, was) = self.valid_to.values.copy(), self._closings_after(known)
        ends[ids] = was
        return ends

    def open(self, now: int, rows: slice | Ids | NDArray[np.int32] = slice(None)) -> Mask:
        """Which of *rows* are believed and not yet closed, though they may not have begun."""
        ends = self.valid_to.values[rows]
        unended = (ends > self.valid_from.values[rows]) & ~self.has_come(ends, now)
        mask: Mask = self.listed.values[rows] & self.believed.values[rows] & unended
        return mask

    def recorded_before(self, moment: int) -> int:
        """How many rows were recorded before *moment*. That is also the id of the next row."""
        return int(self.recorded_at.values.searchsorted(moment))

    def clocks(self, ids: Ids, known: int | None) -> Iterable[Sequence[datetime | None]]:
        """Three columns for *ids*: valid_from, valid_to as it stood at the time *known*, and recorded_at."""
        starts, records = self.valid_from.values[ids], self.recorded_at.values[ids]
        recorded = to_datetimes(records)
        began = recorded if starts.tobytes() == records.tobytes() else to_datetimes(starts)
        ends = self.valid_to.values[ids].tolist()
        if ends.count(FOREVER) == len(ends):
            return began, [None] * len(ends), recorded
        if known is not None:
            closed, was = self._closings_after(known)
            earlier = dict(zip(closed.tolist(), was.tolist(), strict=True))
            ends = list(map(earlier.get, ids.tolist(), ends))
        return began, [None if end == FOREVER else to_datetime(end) for end in ends], recorded

    def chain(self, id: int) -> list[int]:
        """The ids of every version, forgotten or not, oldest first."""
        if not 0 <= id < len(self):
            return []
        ids = [id]
        while self.revises.values[ids[-1]] != NONE:
            ids.append(self.revises.values.item(ids[-1]))
        ids.reverse()
        while self.successor.values[ids[-1]] != NONE:
            ids.append(self.successor.values.item(ids[-1]))
        return ids

    def is_void(self, id: int) -> bool:
        """Whether the row is forgotten, or its last correction is, as after a retraction."""
        while id in self and not self.believed.values[id]:
            id = self.successor.values.item(id)
        return id not in self

    def is_replaced(self, id: int) -> bool:
        """Whether a successor stands in its place. One that is void and that it outlived does not."""
        return self.successor.values.item(id) in self and not self.outlived_successor(id)

    def outlived_successor(self, id: int) -> bool:
        """Whether its revision is void and its end was undone. It may then be revised again."""
        successor = self.successor.values.item(id)
        is_alone = successor != NONE and self.is_void(successor) and self.believed.values[id]
        return bool(is_alone and self.valid_to.values[id] > self.valid_from.values[successor])

    def ends_of(self, id: int) -> list[int]:
        """Every valid_to that the row has had, in order."""
        earlier: list[int] = self.closing_was.values[self.closing_id.values == id].tolist()
        return [*earlier, self.valid_to.values.item(id)]

    def _closings_after(self, known: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The rows closed since *known*, and the valid_to that each had then."""
        first = self.closing_at.values.searchsorted(known, "right")
        ids, was = self.closing_id.values[first:], self.closing_was.values[first:]
        if len(ids) < 2:
            return ids, was
        ids, earliest = np.unique(ids, return_index=True)
        return ids, was[earliest]

    @staticmethod
    def _between(mask: Mask, start: int, stop: int) -> Mask:
        narrowed = np.zeros_like(mask)
        narrowed[start:stop] = mask[start:stop]
        return narrowed


class _History:
    """What `valid_at` needs to skip most rows. It takes in new rows when it is next asked."""

    def __init__(self) -> None:
        self._latest_starts = Column(np.int64)  # The latest valid_from up to the end of each whole block.
        self._changed = Column(np.intp)
        self._rows = self._closings = 0

    def begun_by(self, rows: Timeline, moment: int) -> int:
        """A number of rows, from the first on, that have all begun by *moment*."""
        starts, latest = rows.valid_from.values, self._latest_starts
        for block in range(len(latest.values), len(starts) // _BLOCK):
            own = starts[block * _BLOCK : (block + 1) * _BLOCK].max()
            latest.extend([latest.values[-1:].max(initial=own)])
        return int(latest.values.searchsorted(moment, "right")) * _BLOCK

    def changed(self, rows: Timeline) -> Ids:
        """Every row that has an end or a successor, and perhaps others. A row may come more than once."""
        if self._rows < len(rows):
            revised = rows.revises.values[self._rows :]
            self._changed.extend(revised[revised != NONE])
            self._changed.extend(np.flatnonzero(rows.valid_to.values[self._rows :] != FOREVER) + self._rows)
        self._changed.extend(rows.closing_id.values[self._closings :])
        self._rows, self._closings = len(rows), len(rows.closing_id.values)
        return self._changed.values


class _LiveMask:
    """A cache of `valid_now(now)`, which stays right until the next row begins or ends."""

    def __init__(self) -> None:
        self._mask = Column(np.bool_)
        self._changed: list[int] = []
        self._since = self._until = 0

    def changed(self, id: int) -> None:
        if len(self._changed) <= _FEW:
            self._changed.append(id)

    def at(self, rows: Timeline, now: int) -> Mask:
        count, covered = len(rows), len(self._mask.values)
        if not self._since <= now < self._until or len(self._changed) + count - covered > _FEW:
            self._rebuild(rows, now)
        elif self._changed or count > covered:
            self._mask.fill(count - covered, False)
            self._update(rows, [*self._changed, *range(covered, count)], now)
        return self._mask.values

    def _rebuild(self, rows: Timeline, now: int) -> None:
        self._mask.load(rows.valid_now(now))
        self._changed, self._since = [], now
        starts, ends = rows.valid_from.values, rows.valid_to.values
        self._until = min(int(times.min(where=times > now, initial=FOREVER)) for times in (starts, ends))

    def _update(self, rows: Timeline, ids: list[int], now: int) -> None:
        ahead = rows.has_records_after(now)
        for id in ids:
            start, end = rows.valid_from.values.item(id), rows.valid_to.values.item(id)
            if ahead:
                begun, ended = rows.has_come(np.array([start, end]), now)
            else:
                begun, ended = start <= now, end <= now
            self._mask[id] = begun and not ended and rows.listed.values[id] and rows.believed.values[id]
            self._until = min(self._until, start if start > now else FOREVER, end if end > now else FOREVER)
        self._changed, self._since = [], now
