"""Finds the logs that were appended to, by the deployment's clock."""

from collections.abc import Mapping
from typing import Any

import attrs

from .deployment import Deployment

# A mutation notes the time at which it began, and commits later. The service ends it long before this.
_OVERLAP_MS = 60_000
_LIST_ALL_EVERY_MS = 3_600_000  # A restored backup changes logs, and notes no new time.
_NEVER = 2.0**53


@attrs.frozen
class _Cursor:
    looked_at: float
    listed_at: float


def since(deployment: Deployment, cursor: object) -> tuple[list[Mapping[str, Any]] | None, object]:
    """The logs that changed, or None if the caller must list them all, and the next cursor."""
    last = cursor if isinstance(cursor, _Cursor) else None
    reply = deployment.query("changed", since=last.looked_at - _OVERLAP_MS if last else _NEVER)
    now, logs = reply["now"], reply["heads"]
    if last and logs is not None and abs(now - last.listed_at) < _LIST_ALL_EVERY_MS:
        return logs, _Cursor(now, last.listed_at)
    return None, _Cursor(now, now)
