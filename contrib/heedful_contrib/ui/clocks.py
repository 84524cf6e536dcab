"""An entity's facts laid out on two clocks: when each was true, and when the memory held it."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import partial
from typing import Literal, TypeVar

import attrs

import heedful
from heedful_contrib.ui.periods import Period, last_of

Standing = Literal["answers", "not valid then", "not yet known", "corrected"]
Item = TypeVar("Item", heedful.Fact, heedful.Edge)

END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_MARGIN = 0.08  # Of an axis, at each end, so that what has just begun still has a bar.
_SHORTEST_AXIS = 60.0
_EARLIEST_YEAR, _YEARS_AHEAD = 1000, 50  # A time beyond these stands for "always", and runs off the axis.


@attrs.frozen
class Axis:
    """From *first* to *last*, with the time that is asked about as its *cursor*."""

    first: datetime
    last: datetime
    cursor: datetime

    def bounds(self) -> tuple[float, float]:
        """In seconds since 1970, margins included."""
        first, last = self.first.timestamp(), self.last.timestamp()
        margin = max(last - first, _SHORTEST_AXIS) * _MARGIN
        return first - margin, last + margin

    def percent(self, time: datetime | None) -> float:
        """None is an open end."""
        start, stop = self.bounds()
        share = 1 if time is None else (time.timestamp() - start) / (stop - start)
        return round(100 * min(max(share, 0), 1), 2)


@attrs.frozen
class Row:
    """*fact* is as it stands, and *then* as it was known at the cursor. *successor* took its place."""

    fact: heedful.Fact
    then: heedful.Fact
    standing: Standing
    successor: heedful.Fact | None


@attrs.frozen
class History:
    rows: list[Row]
    valid: Axis
    known: Axis


def history(memory: heedful.Memory, name: str, valid: Period | None, known: Period | None) -> History:
    """What was in force comes first, and otherwise the newest."""
    listed = partial(memory.facts, entity=name, valid_at=END_OF_TIME, closed=True)
    stored = listed(corrected=True)
    believed = (
        [fact for fact in stored if not fact.corrected] if known is None else listed(known_at=known.last)
    )
    then = {fact.id: fact for fact in believed}
    answering = {fact.id for fact in in_force(partial(memory.facts, entity=name), valid, known)}
    successors = {fact.revises: fact for fact in stored}

    def standing(fact: heedful.Fact) -> Standing:
        if fact.id in then:
            return "answers" if fact.id in answering else "not valid then"
        return "not yet known" if known is not None and fact.recorded_at > known.last else "corrected"

    rows = [Row(fact, then.get(fact.id, fact), standing(fact), successors.get(fact.id)) for fact in stored]
    rows = [
        row
        for row in rows
        if row.fact.id in then or not (row.successor and only_retags(row.successor, row.fact))
    ]
    now, asked = max([memory.now, *(fact.recorded_at for fact in stored)]), valid or known
    # The axes go by today's intervals, so that they stand still while the cursors move.
    times = (time for fact in stored for time in (fact.valid_from, fact.valid_to) if time)
    return History(
        sorted(rows, key=lambda row: (row.standing != "answers", -row.fact.id)),
        _axis(times, now, last_of(asked)),
        _axis((fact.recorded_at for fact in stored), now, last_of(known)),
    )


def in_force(listing: Callable[..., list[Item]], valid: Period | None, known: Period | None) -> list[Item]:
    """What was true at any moment of the period *valid*, by what was known at the end of *known*."""
    if valid is None:
        return listing(known_at=last_of(known))
    begun = listing(valid_at=valid.last, known_at=last_of(known), closed=True)
    return list(filter(valid.overlaps, begun))


def only_retags(later: heedful.Fact, earlier: heedful.Fact) -> bool:
    """Whether *later* is a correction of *earlier* that says the same, under other tags."""
    one, other = ((fact.text, fact.entity, fact.valid_from) for fact in (later, earlier))
    return earlier.corrected and later.revises == earlier.id and one == other


def _axis(times: Iterable[datetime], now: datetime, cursor: datetime | None) -> Axis:
    spanned = [now, *(time for time in times if _EARLIEST_YEAR <= time.year <= now.year + _YEARS_AHEAD)]
    return Axis(min(spanned), max(spanned), cursor or now)
