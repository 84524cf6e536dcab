"""The policy in force: the stricter of the system's and the memory's own, field by field."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args

import msgspec

from heedful import checks
from heedful.log.events import Event
from heedful.log.records import Mode, PolicyFields, PolicyRecord
from heedful.log.tables import Tables
from heedful.notice.values import Policy
from heedful.text.caches import cached
from heedful.text.names import mention_key

MODES: tuple[Mode, ...] = get_args(Mode)  # From the loosest to the strictest.
_LONGEST_WATCHLIST = 2000


def _on_both(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    allowed = set(map(mention_key, theirs))
    return tuple(name for name in ours if mention_key(name) in allowed)


_STRICTER: dict[str, Callable[[Any, Any], Any]] = {
    "mode": lambda ours, theirs: max(ours, theirs, key=MODES.index),
    "max_suggestions_per_hour": min,
    "max_jobs_per_day": min,
    "allow_external_calls": min,
    "disabled_signals": lambda ours, theirs: tuple(dict.fromkeys(ours + theirs)),
    "watchlist": _on_both,
    "mask_secrets": max,
    "allow_reviewer": min,
}


def in_force(tables: Tables, system: PolicyFields) -> Policy:
    return _stricter((_own(tables), system))


def _stricter_of(policies: tuple[PolicyFields, PolicyFields]) -> Policy:
    (own, system), fields = policies, {}
    for field, stricter in _STRICTER.items():
        values = [value for value in (getattr(own, field), getattr(system, field)) if value is not None]
        if values:
            fields[field] = stricter(*values) if len(values) == 2 else values[0]
    return Policy(**fields)


_stricter = cached(_stricter_of, 64)  # A turn asks several times.


def checked(fields: Mapping[str, object], signals: Collection[str]) -> dict[str, Any]:
    """The changes that a caller asks for. None unsets a field."""
    changes: dict[str, Any] = {}
    for field, value in fields.items():
        field = checks.one_of(field, "a policy field", _STRICTER)
        if value is not None and field == "mode":
            value = checks.one_of(value, field, MODES)
        elif value is not None and field in ("disabled_signals", "watchlist"):
            value = checks.names(value, field, _LONGEST_WATCHLIST)
        changes[field] = value
    if disabled := changes.get("disabled_signals"):
        changes["disabled_signals"] = tuple(checks.one_of(s, "a disabled signal", signals) for s in disabled)
    try:
        msgspec.convert(changes, PolicyFields)
    except msgspec.ValidationError as error:
        raise checks.invalid(f"the policy is not valid: {error}") from None
    return changes


def change(tables: Tables, changes: Mapping[str, Any], now: int) -> list[Event]:
    changed = msgspec.structs.replace(_own(tables), **changes)
    return [] if changed == _own(tables) else [tables.policy.put_event(0, PolicyRecord(changed), now)]


def _own(tables: Tables) -> PolicyFields:
    record = tables.policy.rows.get(0)
    return PolicyFields() if record is None else record.fields
