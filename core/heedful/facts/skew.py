"""What "now" is when the clock and the times in a memory disagree.

No process can tell whether its own clock is slow or another's was fast. So `recorded_at` never
runs backwards, while everything that waits for a time goes by the clock.
"""

from collections.abc import Iterable

from heedful.facts.times import HOUR, SECOND
from heedful.log.events import Event, Timed, Versioned

TOLERANCE = 300 * SECOND


def is_ahead(moment: int, now: int) -> bool:
    """Whether *moment*, which was "now" to some writer, is too far in the future for a sound clock."""
    return moment > now + TOLERANCE


def present(clock: int, recorded: int) -> int:
    """Now, given the last time *recorded*. Following a small lead lets hosts see each other's writes."""
    return clock if is_ahead(recorded, clock) else max(clock, recorded)


def is_within(moment: int, span: int, now: int) -> bool:
    """Whether *moment* lies in the last *span*. One from a clock that ran ahead does not."""
    return now - span < moment <= now + TOLERANCE


def has_passed(deadline: int, now: int, recorded: int) -> bool:
    """Whether *deadline* has come, or was set by the fast clock that gave the last time *recorded*.

    It counts as set by that clock if it is over an hour away, and is nearer to that clock's time
    than half of its lead.
    """
    return deadline <= now or (deadline > now + HOUR and 2 * abs(deadline - recorded) < recorded - now)


def record_at(events: Iterable[Event], recorded: int) -> None:
    """Date *events* no earlier than *recorded*. A fact or edge that begins "now" keeps that beginning."""
    for skeleton in (event.skeleton for event in events):
        if isinstance(skeleton, Timed) and skeleton.at < recorded:
            if isinstance(skeleton, Versioned) and skeleton.valid_from is None:
                skeleton.valid_from = skeleton.at
            skeleton.at = recorded
