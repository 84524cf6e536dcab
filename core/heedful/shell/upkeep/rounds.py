"""Visits the memories of a workspace that have work due, and opens no other."""

import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import attrs

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts import skew
from heedful.facts.times import DAY, HOUR
from heedful.notice.values import Outcome
from heedful.ports import Head
from heedful.scheduling import LAST_TIME, Timer
from heedful.shell import catalog
from heedful.shell.late import Late
from heedful.shell.memory import Memory
from heedful.shell.sync import forks
from heedful.shell.sync.pool import Pool
from heedful.shell.sync.session import Session
from heedful.shell.upkeep.timers import Timers
from heedful.state import State
from heedful.upkeep import sweep
from heedful.upkeep.values import Maintained, Progress

if TYPE_CHECKING:
    from heedful.shell.verbs import notice
else:
    notice = Late("heedful.shell.verbs.notice")

T = TypeVar("T")

_STORE_FAILURES = ("unavailable", "busy", "outcome_unknown", "closed", "read_only")
_TURN_SECONDS = 0.1
# No timer is set further ahead than this, so one that lies further was set by a wrong clock.
_HORIZONS: dict[Timer, int] = {"scan": 2 * HOUR, "maintain": 31 * DAY}
_DONE: dict[Timer, str] = {"scan": "scanned", "maintain": "maintained"}


@attrs.define(eq=False)
class Rounds:
    """A write that may bring work sets off a memory's timers, and a visit sets them to its next work."""

    pool: Pool
    _lock: threading.RLock = attrs.field(init=False)
    _timers: Timers = attrs.field(init=False)
    _line: deque[str] = attrs.field(init=False)  # The memories that have yet to take their turn at a scan.
    _listed_at: dict[Timer, int] = attrs.field(init=False)
    _failed: dict[tuple[Timer, str], Head | None] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.after_fork()
        forks.watch(self)

    def scan(self) -> dict[str, list[Outcome]]:
        with self._lock:
            found = {name: self._visit("scan", name, _scan_all) for name in self._due("scan")}
        return {name: outcomes for name, outcomes in found.items() if outcomes}

    def scan_in_turns(self, seconds: float) -> dict[str, list[Outcome]]:
        """Give each memory a short turn, round after round. The next call goes on where this one stops."""
        found: dict[str, list[Outcome]] = {}
        with self._lock:
            deadline, may_be_more = time.monotonic() + seconds, True
            while self._line or may_be_more:
                if not self._line:
                    self._line, may_be_more = deque(self._due("scan")), False
                    continue
                began, name = time.monotonic(), self._line.popleft()
                if outcomes := self._visit("scan", name, _scan_some):
                    found.setdefault(name, []).extend(outcomes)
                may_be_more |= time.monotonic() - began >= _TURN_SECONDS
                if time.monotonic() >= deadline:
                    break
        return found

    def maintain(self, progress: Progress) -> dict[str, Maintained]:
        done = {}
        with self._lock:
            names = self._due("maintain")
            for count, name in enumerate(names, 1):
                if (result := self._visit("maintain", name, _maintain_if_owed)) is not None:
                    done[name] = result
                progress(count, len(names))
        return done

    def checker(self) -> Callable[[str], bool]:
        """A test of whether a memory has work due although its timers say otherwise, as after damage."""
        listed: dict[Timer, set[str]] = {timer: set() for timer in _HORIZONS}

        def is_overlooked(session: Session, timer: Timer) -> bool:
            if session.name in listed[timer] or not _is_due(session, timer):
                return False
            with self._lock:
                listed[timer] = set(self._timers.due(timer, 0, session.read(lambda _, now: now)))
            return session.name not in listed[timer] and _is_due(session, timer)  # A worker may have done it.

        return lambda name: any(is_overlooked(self.pool.open(name, create=False), timer) for timer in listed)

    def reset(self, name: str) -> None:
        with self._lock:
            self._set_timers(self.pool.open(name, create=False))

    def after_fork(self) -> None:
        self._lock, self._timers = threading.RLock(), Timers(self.pool.store)
        self._line, self._listed_at, self._failed = deque(), {}, {}

    def _due(self, timer: Timer) -> list[str]:
        self.pool.require_open()
        now, before = self.pool.environment.clock(), self._listed_at.get(timer)
        clock_went_back = before is not None and skew.is_ahead(before, now)
        names = {*self._timers.due(timer, 0, LAST_TIME if clock_went_back else now)}
        if before is None:
            names.update(self._timers.due(timer, now + _HORIZONS[timer] + skew.TOLERANCE, LAST_TIME))
        self._listed_at[timer] = now
        return sorted(name for name in names if name != catalog.NAME and not self._has_failed(timer, name))

    def _has_failed(self, timer: Timer, name: str) -> bool:
        """A memory that failed is tried again when it changes."""
        if (timer, name) in self._failed and self._failed[timer, name] != self._head(name):
            del self._failed[timer, name]
        return (timer, name) in self._failed

    def _head(self, name: str) -> Head | None:
        try:
            return self.pool.store.head(name)
        except HeedfulError as error:
            if error.code in _STORE_FAILURES:
                raise
            return None

    def _visit(self, timer: Timer, name: str, work: Callable[[Session], T]) -> T | None:
        try:
            session = self.pool.open(name, create=False)
            result = work(session)
            self._set_timers(session)
            return result
        except HeedfulError as error:
            if error.code in _STORE_FAILURES:
                raise
            if error.code == "not_found":
                self._timers.forget(name)
            else:
                self._failed[timer, name] = self._head(name)
                warnings.warn(
                    f"the memory {name!r} was not {_DONE[timer]}: {error}", HeedfulWarning, stacklevel=5
                )
            return None

    def _set_timers(self, session: Session) -> None:
        def look(state: State, now: int) -> tuple[Head | None, dict[Timer, int | None]]:
            times = {timer: _next_due(session, state, now, timer) for timer in _HORIZONS}
            for timer, at in times.items():
                if at is not None:
                    times[timer] = 0 if at <= now else min(at, now + _HORIZONS[timer])
            return session.replica.head, times

        head, times = session.read(look)
        assert head is not None
        self._timers.set(session.name, head, times)


def _scan_all(session: Session) -> list[Outcome]:
    return Memory(session).scan()


def _scan_some(session: Session) -> list[Outcome]:
    return notice.scan(session, None, until=time.monotonic() + _TURN_SECONDS)


def _maintain_if_owed(session: Session) -> Maintained | None:
    return Memory(session).maintain() if _is_due(session, "maintain") else None


def _is_due(session: Session, timer: Timer) -> bool:
    return session.read(
        lambda state, now: (at := _next_due(session, state, now, timer)) is not None and at <= now
    )


def _next_due(session: Session, state: State, now: int, timer: Timer) -> int | None:
    return notice.next_due(session, state, now) if timer == "scan" else sweep.next_due(state, now)
