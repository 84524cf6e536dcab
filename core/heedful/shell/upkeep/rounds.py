"""Visits the memories of a workspace that have work due, and opens no other."""

import threading
import warnings
from collections.abc import Callable, Mapping
from typing import TypeVar

import attrs

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts import skew
from heedful.facts.times import EARLIEST
from heedful.notice.values import Outcome
from heedful.ports import Head, WatchingStore
from heedful.shell import catalog
from heedful.shell.memory import Memory
from heedful.shell.sync import forks, history
from heedful.shell.sync.pool import Pool
from heedful.shell.sync.session import Session
from heedful.shell.upkeep.maintain import Maintained
from heedful.shell.verbs import notice
from heedful.state import State
from heedful.upkeep import sweep

T = TypeVar("T")
_Schedule = dict[str, int]  # When each memory is next due. One with nothing to wait for is left out.

_STORE_FAILURES = ("unavailable", "busy", "outcome_unknown", "closed", "read_only")


@attrs.define(eq=False)
class Rounds:
    """A memory is due when its log has changed, or when a time noted at its last visit has come."""

    pool: Pool
    _lock: threading.RLock = attrs.field(init=False, factory=threading.RLock)
    _heads: dict[str, Head] = attrs.field(init=False, factory=dict)  # As last seen.
    _cursor: object = attrs.field(init=False, default=None)
    _last_round: int = attrs.field(init=False, default=EARLIEST)
    _to_scan: _Schedule = attrs.field(init=False, factory=dict)
    _to_maintain: _Schedule = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        forks.watch(self)

    def scan(self) -> dict[str, list[Outcome]]:
        return self._round(self._to_scan, "scanned", lambda session: Memory(session).scan() or None)

    def maintain(self) -> dict[str, Maintained]:
        def maintain_if_owed(session: Session) -> Maintained | None:
            return Memory(session).maintain() if session.read(_owes_erasure) else None

        return self._round(self._to_maintain, "maintained", maintain_if_owed)

    def after_fork(self) -> None:
        self._lock, self._cursor = threading.RLock(), None
        self._heads.clear()  # Another thread may have been half way through a round.

    def _round(self, schedule: _Schedule, done: str, work: Callable[[Session], T | None]) -> dict[str, T]:
        """A memory that fails is skipped with a warning, and is tried again when it changes."""
        self.pool.require_open()
        results = {}
        with self._lock:
            now = self.pool.environment.clock()
            self._note_changes(now)
            for name in sorted(name for name, due in schedule.items() if due <= now):
                try:
                    session = self.pool.open(name, create=False)
                    if (result := work(session)) is not None:
                        results[name] = result
                    self._reschedule(session)
                except HeedfulError as error:
                    if error.code in _STORE_FAILURES:
                        raise
                    schedule.pop(name, None)
                    if error.code != "not_found":
                        warnings.warn(
                            f"the memory {name!r} was not {done}: {error}", HeedfulWarning, stacklevel=4
                        )
        return results

    def _note_changes(self, now: int) -> None:
        due = [name for name, head in self._recent_heads().items() if self._is_new(name, head)]
        if skew.is_ahead(self._last_round, now):  # The times noted while the clock ran ahead are wrong.
            due += [*self._to_scan, *self._to_maintain]
        self._last_round = now
        for name in due:
            self._to_scan[name] = self._to_maintain[name] = EARLIEST

    def _recent_heads(self) -> Mapping[str, Head]:
        store = self.pool.store
        if isinstance(store, WatchingStore):
            heads, self._cursor = store.changed(self._cursor)
            return heads
        heads = store.heads()
        for deleted in self._heads.keys() - heads.keys():
            del self._heads[deleted]
        return heads

    def _is_new(self, name: str, head: Head) -> bool:
        seen, self._heads[name] = self._heads.get(name), head
        return not (history.same(seen, head) if head.stamp else seen == head) and name != catalog.NAME

    def _reschedule(self, session: Session) -> None:
        def note(state: State, now: int) -> None:
            assert session.replica.head is not None
            self._heads[session.name] = session.replica.head
            _set(self._to_scan, session.name, notice.next_due(session, state, now))
            _set(self._to_maintain, session.name, sweep.next_due(state, now))

        session.read(note)


def _owes_erasure(state: State, now: int) -> bool:
    due = sweep.next_due(state, now)
    return due is not None and due <= now


def _set(schedule: _Schedule, name: str, due: int | None) -> None:
    if due is None:
        schedule.pop(name, None)
    else:
        schedule[name] = due
