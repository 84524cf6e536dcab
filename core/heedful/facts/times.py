"""Times as the core keeps them, in whole microseconds since 1970, and the times that a query asks about."""

from datetime import UTC, date, datetime, timedelta

import msgspec
import numpy as np
from numpy.typing import NDArray

from heedful.checks import invalid
from heedful.facts.typed_times import parse_time

When = datetime | date | str

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
FOREVER = 2**63 - 1

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SPANS = np.dtype("timedelta64[us]")
EARLIEST = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
LATEST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND


def to_datetime(micros: int) -> datetime:
    return _EPOCH + _MICROSECOND * micros


def optional_datetime(micros: int | None) -> datetime | None:
    return None if micros is None else to_datetime(micros)


def to_datetimes(micros: NDArray[np.int64]) -> list[datetime]:
    return list(map(_EPOCH.__add__, micros.view(_SPANS).tolist()))


def to_micros(value: object, what: str) -> int:
    if isinstance(value, str):
        value = parse_time(value, what)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise invalid(f"{what} has no time zone, so it is ambiguous; add one, as in {value.isoformat()}Z")
    elif isinstance(value, date):
        value = datetime(value.year, value.month, value.day, tzinfo=UTC)
    else:
        raise invalid(
            f"{what} must be an aware datetime, a date or ISO 8601 text; {value!r:.40} is ambiguous"
        )
    micros = (value - _EPOCH) // _MICROSECOND
    if not EARLIEST <= micros <= LATEST:
        raise invalid(f"{what} must lie between the years 1 and 9999, in UTC")
    return micros


def optional_micros(value: object, what: str) -> int | None:
    return None if value is None else to_micros(value, what)


class Times(msgspec.Struct, frozen=True):
    """A query for what was true at *valid*, going by what was recorded at *known*. None means now.

    *recorded_by* and the half-open *window* only filter by recording time: they undo no later change.
    *closed* also admits what had ended by *valid*.
    """

    valid: int | None = None
    known: int | None = None
    recorded_by: int | None = None
    window: tuple[int, int] | None = None
    closed: bool = False


PRESENT = Times()


def asked(
    valid_at: object = None,
    known_at: object = None,
    as_of: object = None,
    recorded_between: object = None,
    closed: bool = False,
) -> Times:
    if valid_at is known_at is as_of is recorded_between is None and not closed:
        return PRESENT
    valid, known = optional_micros(valid_at, "valid_at"), optional_micros(known_at, "known_at")
    recorded_by = optional_micros(as_of, "as_of")
    if recorded_by is not None:
        if valid is not None or known is not None:
            raise invalid("as_of sets both clocks; give it alone, or give valid_at and known_at")
        valid = recorded_by
    window = None if recorded_between is None else _window(recorded_between)
    return Times(known if valid is None else valid, known, recorded_by, window, bool(closed))


def _window(pair: object) -> tuple[int, int]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise invalid("recorded_between must be a pair of times, (start, end)")
    start = EARLIEST if pair[0] is None else to_micros(pair[0], "recorded_between")
    end = LATEST if pair[1] is None else to_micros(pair[1], "recorded_between")
    if end < start:
        raise invalid("recorded_between ends before it begins; swap its times")
    return start, end
