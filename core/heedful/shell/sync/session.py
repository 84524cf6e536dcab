"""What one handle does for each call. A read catches up and looks; a write also decides and appends."""

import os
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import msgspec

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts.times import SECOND, to_datetime
from heedful.log import codec
from heedful.log.events import Event, Requested
from heedful.log.requests import Request
from heedful.ports import Head
from heedful.shell.setup.environment import Environment
from heedful.shell.sync import commit
from heedful.shell.sync.shared import SharedReplica
from heedful.state import State

T = TypeVar("T")
Decide = Callable[[State, int], tuple[list[Event], T]]

_FAR_BEHIND = 300 * SECOND


class Session:
    def __init__(
        self,
        shared: SharedReplica,
        environment: Environment,
        release: Callable[[], None],
        *,
        read_only: bool = False,
    ) -> None:
        self.shared, self.environment = shared, environment
        self.store, self.name, self.replica = shared.store, shared.name, shared.replica
        self.read_only = read_only
        self._release = release
        self._closed = self._warned = False
        self._pinned_through: int | None = None  # How far a pinned handle has looked for forgetting.

    def start(self, *, create: bool, pinned: bool = False) -> None:
        head = self.store.head(self.name)
        if head is None and create and not self.read_only:
            commit.create(self.store, self.name, self.environment.settings.engine.dim)
        with self.shared.state_lock:
            self.replica.catch_up(head)
            self._pinned_through = self.replica.position if pinned else None

    def close(self) -> None:
        with self.shared.write_lock:
            was_closed, self._closed = self._closed, True
        if not was_closed:
            self._release()

    def require_open(self) -> None:
        if self._closed:
            raise HeedfulError("closed", "this handle is closed; open the memory again")

    def require_writable(self) -> None:
        self.require_open()
        if self.read_only:
            raise HeedfulError(
                "read_only", "this handle is read-only; open the memory without read_only or pinned"
            )

    def read(self, look: Callable[[State, int], T]) -> T:
        self.require_open()
        head = self.store.head(self.name)
        with self.shared.state_lock:
            if self._pinned_through is None:
                self.replica.catch_up(head)
            else:
                self._honour_forgetting(head)
            state = self.replica.state
            if state.ledger.loading:
                state = State(state.indexing)
            return look(state, self._now(state))

    def peek(self, look: Callable[[State, int], T]) -> T:
        """Look at the state as it stands, even after closing."""
        with self.shared.state_lock:
            return look(self.replica.state, self._now(self.replica.state))

    def was_done(self, request: Request | None) -> bool:
        return request is not None and self.read(lambda state, _: request.id in state.ledger.receipts)

    def refresh(self) -> bool:
        self.require_open()
        with self.shared.state_lock:
            before = self.replica.mark.log_id, self.replica.position
            head = self.replica.catch_up(self.store.head(self.name))
            if self._pinned_through is not None:
                self._pinned_through = head.position
            return (head.log_id, head.position) != before

    def write(self, decide: Decide[T], request: Request | None = None) -> T:
        """Commit what *decide* returns, deciding again if another writer comes first.

        With a *request*, the result must be plain JSON that holds none of the user's text.
        """
        with self.shared.write_lock:
            self.require_writable()
            if self.shared.backoff:
                self.shared.backoff.wait()
            deadline = time.monotonic() + self.environment.settings.database.timeout
            while not (done := self._attempt(decide, request)):
                if time.monotonic() > deadline:
                    raise HeedfulError(
                        "busy", "other writers kept coming first, and nothing was written; try again"
                    )
                time.sleep(os.urandom(1)[0] / 25_000)  # Up to 10 ms, so that rivals fall out of step.
            return done[0]

    def _attempt(self, decide: Decide[T], request: Request | None) -> tuple[T] | None:
        """The result in a tuple, since it may itself be None, or None if another writer came first."""
        with ExitStack() as lock:
            if self.shared.locking:
                lock.enter_context(self.shared.locking.write_lock(self.name))
            asked_at = time.monotonic()
            seen = self.store.head(self.name)
            round_trip = time.monotonic() - asked_at
            with self.shared.state_lock:
                head = self.replica.catch_up(seen)
                events, result = self._decide(self.replica.state, decide, request)
            if not events:
                return (result,)
            entries = commit.prepare(self.store, head, events)
            after = commit.append(self.store, self.name, head, entries, lock.pop_all())
        if self.shared.backoff:
            self.shared.backoff.note(won=after is not None, round_trip=round_trip)
        if after is None:
            return None
        with self.shared.state_lock:
            self.replica.apply_own(head, events, entries)
        self.shared.wrote()
        return (result,)

    def _decide(self, state: State, decide: Decide[T], request: Request | None) -> tuple[list[Event], T]:
        if state.ledger.loading:
            raise HeedfulError(
                "busy",
                "a dump is being loaded into this memory; if that was interrupted, load it again or maintain",
            )
        if request is None:
            return decide(state, self._now(state))
        if request.id in state.ledger.receipts:
            arguments, recorded = state.ledger.receipts[request.id]
            if arguments != request.arguments:
                raise HeedfulError(
                    "conflict", "this request_id was used with other arguments; give a new one"
                )
            return [], recorded
        events, result = decide(state, self._now(state))
        plain: Any = msgspec.json.decode(msgspec.json.encode(result))
        return [*events, Event(Requested(request.id, request.arguments, plain))], result

    def _now(self, state: State) -> int:
        clock, recorded = self.environment.clock(), state.ledger.clock
        if clock >= recorded:
            return clock
        if recorded - clock > _FAR_BEHIND and not self._warned:
            self._warned = True
            warnings.warn(
                f"the clock says {to_datetime(clock).isoformat()}, far behind this memory's last record; "
                f"until it catches up, now is {to_datetime(recorded).isoformat()}",
                HeedfulWarning,
                stacklevel=4,
            )
        return recorded

    def _honour_forgetting(self, head: Head | None) -> None:
        assert self._pinned_through is not None
        if head is None or head.log_id != self.replica.mark.log_id:
            raise HeedfulError(
                "not_found", f"the memory {self.name!r} was deleted after this handle pinned it"
            )
        for page in self.replica.pages(self._pinned_through, head.position):
            self.replica.state.honour_forgetting(Event(codec.decode_skeleton(entry)) for entry in page)
        self._pinned_through = max(self._pinned_through, head.position)
