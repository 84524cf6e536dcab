"""Time zones, as people name them."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from heedful.errors import ErrorCode, HeedfulError

Zone = str | tzinfo


def checked_zone(zone: object, what: str = "timezone", code: ErrorCode = "invalid_argument") -> tzinfo | None:
    """The zone named as "Europe/Lisbon", in any case, or as an offset such as "+05:30"."""
    if zone is None or isinstance(zone, tzinfo):
        return zone
    if isinstance(zone, str) and (found := _named(zone.strip())):
        return found
    raise HeedfulError(
        code, f'{what} must be a zone such as "Europe/Lisbon" or an offset such as "+05:30", not {zone!r:.60}'
    )


def system_zone() -> tzinfo:
    offset = time.localtime().tm_gmtoff  # Every recall asks, and this is the quickest way.
    return timezone(timedelta(seconds=offset)) if offset else UTC


def _named(name: str) -> tzinfo | None:
    import zoneinfo

    if name.upper() == "UTC":  # It needs no database of zones.
        return UTC
    with suppress(ValueError):
        return datetime.strptime(name.upper().removeprefix("UTC"), "%z").tzinfo
    with suppress(ValueError, LookupError, OSError):
        return zoneinfo.ZoneInfo(name)
    spellings = {known.lower(): known for known in zoneinfo.available_timezones()}
    known = spellings.get(name.lower().replace(" ", "_"))
    return zoneinfo.ZoneInfo(known) if known else None
