"""An entity's facts laid out on two clocks: when each was true, and when the memory held it."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

import attrs

import heedful

Standing = Literal["answers", "not valid then", "not yet known", "corrected"]

_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_MARGIN = 0.08  # Of an axis, at each end, so that what has just begun still has a bar.
_SHORTEST_AXIS = 60.0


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
    """*fact* is as it was known at the cursor. Its successor was recorded at *replaced_at*."""

    fact: heedful.Fact
    standing: Standing
    replaced_at: datetime | None
    corrected: bool


@attrs.frozen
class History:
    rows: list[Row]
    valid: Axis
    known: Axis


def history(
    memory: heedful.Memory, name: str, valid_at: datetime | None, known_at: datetime | None
) -> History:
    """The newest chain comes first, and within a chain the oldest version."""

    def believed(at: datetime | None) -> dict[int, heedful.Fact]:
        facts = memory.facts(entity=name, valid_at=_END_OF_TIME, known_at=at, closed=True)
        return {fact.id: fact for fact in facts}

    today = believed(None)
    then = today if known_at is None else believed(known_at)
    answering = {fact.id for fact in memory.facts(entity=name, valid_at=valid_at, known_at=known_at)}

    def standing(fact: heedful.Fact) -> Standing:
        if fact.id in then:
            return "answers" if fact.id in answering else "not valid then"
        return "not yet known" if known_at is not None and fact.recorded_at > known_at else "corrected"

    rows: dict[int, Row] = {}
    for id, newest in sorted((then | today).items(), reverse=True):
        chain = [] if id in rows else memory.history(id)
        for fact, successor in zip(chain, [*chain[1:], None], strict=False):
            if fact.entity != newest.entity:
                continue
            rows[fact.id] = Row(
                then.get(fact.id, fact),
                standing(fact),
                None if successor is None else successor.recorded_at,
                fact.id not in today,
            )
    # The axes go by today's intervals, so that they stand still while the cursors move.
    facts = [today.get(id, row.fact) for id, row in rows.items()]
    now = max([datetime.now(UTC), *(fact.recorded_at for fact in facts)])
    valid = (time for fact in facts for time in (fact.valid_from, fact.valid_to) if time)
    return History(
        list(rows.values()),
        _axis(valid, now, valid_at or known_at),
        _axis((fact.recorded_at for fact in facts), now, known_at),
    )


def _axis(times: Iterable[datetime], now: datetime, cursor: datetime | None) -> Axis:
    spanned = [now, *times]
    return Axis(min(spanned), max(spanned), cursor or now)
