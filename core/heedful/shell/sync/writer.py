"""Commits one write: decides at the log's head and appends, or decides again if another came first."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from typing import TypeVar

from heedful.errors import HeedfulError
from heedful.log.events import Event
from heedful.ports import Head, LockingStore
from heedful.shell.sync import commit, history
from heedful.shell.sync.backoff import WriterBackoff
from heedful.shell.sync.replica import Replica
from heedful.state import State

T = TypeVar("T")
_Decide = Callable[[State], tuple[list[Event], T]]
# An attempt returns its result in a tuple, since that may itself be None, or None if it must be repeated.
_Done = tuple[T] | None

_MOST_RETREATS = 3  # After that a writer catches up under the lock, or a steady import would starve it.
_PATIENCE = 0.02  # Seconds to wait for the state lock while holding the store's.


class Writer:
    """The threads of one process take turns here, and processes take turns at the store."""

    def __init__(self, replica: Replica, state_lock: "threading.RLock", timeout: float) -> None:
        self.lock = threading.Lock()
        self._replica, self._state_lock, self._timeout = replica, state_lock, timeout
        self._store, self._name = replica.store, replica.name
        self._locking = self._store if isinstance(self._store, LockingStore) else None
        self._backoff = WriterBackoff()
        self._finished_at = 0.0
        self.last_head: Head | None = None  # The last that this process saw, as the store returned it.
        self._appended_to = 0  # The position at which this writer's last append ended.
        self._contended = False  # Whether another process wrote between this writer's last two appends.

    def write(self, decide: _Decide[T], *, slow: bool = False) -> T:
        """A *slow* decision is made without the store's lock, which may cover every memory."""
        while not (lock := self.lock).acquire(timeout=min(self._timeout, threading.TIMEOUT_MAX)):
            if time.monotonic() - self._finished_at > self._timeout:  # The queue is stuck, not just long.
                raise self._busy()
        try:
            done = self._try_slowly(decide) if slow else self._try_without_lock(decide)
            (result,) = done or self._try_until_done(decide)
            self._finished_at = time.monotonic()
            return result
        finally:
            lock.release()

    def after_fork(self, state_lock: "threading.RLock") -> None:
        self.lock, self._state_lock = threading.Lock(), state_lock

    def _try_without_lock(self, decide: _Decide[T]) -> _Done[T]:
        """Bet that no one wrote since the last head, which saves asking for the lock and the head.

        It is safe only on a store that gives stamps, because its append then checks the history too.
        """
        head = self.last_head
        if (
            self._locking is None
            or self._contended
            or not (head and head.stamp and self._replica.is_at(head))
        ):
            return None
        with self._state_lock:
            if not self._replica.is_at(head):  # A reader has moved it since.
                return None
            try:
                events, result = decide(self._replica.state)
            except HeedfulError:
                return None  # The refusal may come from an outdated state.
        if not events:
            return (result,) if history.same(self._store.head(self._name), head) else None
        return (result,) if self._append(head, events) else None

    def _try_slowly(self, decide: _Decide[T]) -> _Done[T]:
        """It gives up only if other processes keep writing to this very memory."""
        for _ in range(_MOST_RETREATS):
            with self._state_lock:
                head = self._replica.catch_up(self._store.head(self._name))
                events, result = decide(self._replica.state)
            if not events or self._append(head, events):
                return (result,)
        return None

    def _try_until_done(self, decide: _Decide[T]) -> tuple[T]:
        self._backoff.wait()
        deadline, retreats = time.monotonic() + self._timeout, 0
        while True:
            may_retreat = self._locking is not None and retreats < _MOST_RETREATS
            # One that will not retreat takes the locks in a reader's order, so the two cannot deadlock.
            insists = self._locking is not None and not may_retreat
            with ExitStack() as lock:
                with self._state_lock if insists else nullcontext():
                    if self._locking:
                        lock.enter_context(self._locking.write_lock(self._name))
                    asked_at = time.monotonic()
                    seen = self._store.head(self._name)
                    round_trip = time.monotonic() - asked_at
                    decided = self._decide_at(seen, decide, may_retreat=may_retreat)
                if decided:
                    head, events, result = decided
                    won = not events or self._append(head, events, lock)
                    if events and not self._locking:
                        self._backoff.note(won=won, round_trip=round_trip)
                    if won:
                        return (result,)
            if not decided:
                retreats += 1
                with self._state_lock:
                    self._replica.catch_up(seen)
            elif time.monotonic() > deadline:
                raise self._busy()
            else:
                time.sleep(os.urandom(1)[0] / 25_000)  # Up to 10 ms, so that rivals fall out of step.

    def _decide_at(
        self, seen: Head | None, decide: _Decide[T], *, may_retreat: bool
    ) -> tuple[Head, list[Event], T] | None:
        """Catch up and decide. None means that this would be slow, so the store's lock must be left first.

        That lock may cover the whole store, or hold the only connection, which a reader may be waiting for.
        """
        if not self._state_lock.acquire(timeout=_PATIENCE if may_retreat else -1):
            return None
        try:
            head = self._replica.catch_up_if_near(seen) if may_retreat else self._replica.catch_up(seen)
            return None if head is None else (head, *decide(self._replica.state))
        finally:
            self._state_lock.release()

    def _append(self, head: Head, events: list[Event], held: ExitStack | None = None) -> bool:
        """*held* has the store's lock, which is released as soon as the store has answered."""
        entries = commit.prepare(self._store, head, events)
        after = commit.append(self._store, self._name, head, entries, held and held.pop_all())
        if after is None:
            self._contended = True
            return False
        self._contended = self._appended_to not in (0, head.position)
        self.last_head, self._appended_to = after, after.position
        with self._state_lock:
            self._replica.apply_own(head, after, events, entries)
        return True

    def _busy(self) -> HeedfulError:
        return HeedfulError("busy", "other writers kept coming first, and nothing was written; try again")
