"""What one handle does for each call. A read catches up and looks; a write also decides and appends."""

import warnings
from collections.abc import Callable
from threading import get_ident
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts import skew
from heedful.facts.times import FOREVER, SECOND, to_datetime
from heedful.log.events import Event, Requested
from heedful.log.requests import Request
from heedful.ports import Head
from heedful.shell.late import Late
from heedful.shell.setup.environment import Environment
from heedful.shell.sync import commit, snapshots
from heedful.shell.sync.pin import Pin
from heedful.shell.sync.shared import SharedReplica
from heedful.state import State

if TYPE_CHECKING:
    from heedful.shell.upkeep import deadlines
else:
    deadlines = Late("heedful.shell.upkeep.deadlines")

_ERASURES_APART = 300 * SECOND  # In a busy memory something is due at every moment.
T = TypeVar("T")
Decide = Callable[[State, int], tuple[list[Event], T]]


class Session:
    """One handle's view of a shared replica. *release* is called once, when it closes."""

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
        self._erasing: int | None = None  # The thread that does, which may not live on after a fork.
        self._pin: Pin | None = None
        self._first_head: Head | None = None

    def start(self, *, create: bool, pinned: bool = False, at_once: bool = False) -> None:
        """If it is used *at_once*, its first read takes the head that this saw, and does not ask again."""
        head = self.shared.head()
        self._first_head = head if at_once else None
        if head is None and create and not self.read_only:
            commit.create(self.store, self.name, self.environment.settings.engine.dim)
        self.shared.load(head, may_save=not self.read_only)
        self._pin = Pin(self.replica) if pinned else None

    def close(self) -> None:
        if not (self._closed or self.read_only):
            self.erase_if_due()
        with self.shared.writer.lock:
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
        """Catch up, and call *look* with the state and the time. Other threads wait until it returns."""
        self.require_open()
        head, self._first_head = self._first_head or self.shared.head(), None
        with self.shared.state_lock:
            if self._pin is None:
                self.replica.catch_up(head)
            else:
                self._pin.honour_forgetting(head)
            state = self.replica.state
            if state.ledger.loading:
                state = State(state.indexing)
            return look(state, self._now(state))

    def peek(self, look: Callable[[State, int], T]) -> T:
        """Look at the state as it stands, even after closing."""
        with self.shared.state_lock:
            return look(self.replica.state, self._now(self.replica.state))

    def copy_state(self) -> State:
        """A private copy of the present state, for slow work that must not block other threads."""
        chunks = self.read(lambda state, _: snapshots.capture(state, self.replica.mark))
        return snapshots.copy(chunks, self.replica.indexing)

    def was_done(self, request: Request | None) -> bool:
        return request is not None and self.read(lambda state, _: request.id in state.ledger.receipts)

    def refresh(self) -> bool:
        self.require_open()
        head = self.shared.head()
        with self.shared.state_lock:
            before = self.replica.mark.log_id, self.replica.position, self.replica.mark.stamp
            head = self.replica.catch_up(head)
            self._pin = self._pin and Pin(self.replica)
            return (head.log_id, head.position, head.stamp) != before

    def write(self, decide: Decide[T], request: Request | None = None, *, slow: bool = False) -> T:
        """Commit the events that *decide* returns, and return its result.

        *decide* must have no side effect: it may first see an outdated state, and is then called again.
        With a *request*, the result must be plain JSON that holds none of the user's text.
        One that is *slow*, such as a search of all text, runs without the store's lock.
        """
        return self.write_once(decide, request, slow=slow)[0]

    def write_once(self, decide: Decide[T], request: Request | None, *, slow: bool = False) -> tuple[T, bool]:
        """As `write`, but also return whether the result is new. If not, the request was a repeat."""
        self.require_writable()
        self.erase_if_due()
        written = self.shared.writer.write(lambda state: self._decide(state, decide, request), slow=slow)
        self._first_head = None
        self.shared.wrote()
        if not self.shared.is_watched and self._deadline() != FOREVER:
            self.shared.is_watched = True
            deadlines.watch(self.shared, self.environment)
        return written

    def erase_if_due(self) -> None:
        """Erase what is past its deadline, since the program may have no worker."""
        if (deadline := self._deadline()) != FOREVER and self._erasing != get_ident():
            now = self.environment.clock()
            if deadline <= now and not 0 <= now - self.shared.erased_at < _ERASURES_APART:
                self._erasing = get_ident()  # An erasure writes too, and may find that much time has passed.
                try:
                    deadlines.erase(self)
                finally:
                    self._erasing = None

    def _deadline(self) -> int:
        """Read with no lock, so that no write waits for a reader here. An outdated answer does no harm."""
        ledger = self.replica.state.ledger
        unfinished = ledger.clock + _ERASURES_APART if ledger.ordered else FOREVER
        return FOREVER if ledger.loading else min(ledger.erase_by, unfinished)

    def _decide(
        self, state: State, decide: Decide[T], request: Request | None
    ) -> tuple[list[Event], tuple[T, bool]]:
        self.require_open()  # It may have been closed while this write waited for its turn.
        if state.ledger.loading:
            raise HeedfulError(
                "busy",
                "a dump is being loaded into this memory; if that was interrupted, load it again or maintain",
            )
        if request is not None and request.id in state.ledger.receipts:
            arguments, recorded = state.ledger.receipts[request.id]
            if arguments not in (request.arguments, request.respelled):
                raise HeedfulError(
                    "conflict", "this request_id was used with other arguments; give a new one"
                )
            return [], (recorded, False)
        now = self._now(state)
        events, result = decide(state, now)
        if now < state.ledger.clock:
            skew.record_at(events, state.ledger.clock)
        if request is None:
            return events, (result, True)
        plain: Any = msgspec.json.decode(msgspec.json.encode(result))
        return [*events, Event(Requested(request.id, request.arguments, plain))], (result, True)

    def _now(self, state: State) -> int:
        recorded = state.ledger.clock
        now = skew.present(self.environment.clock(), recorded)
        if now < recorded and not self._warned:
            self._warned = True
            warnings.warn(
                f"the clock says {to_datetime(now).isoformat()}, far behind this memory's last record; "
                f"until it catches up, new records are dated {to_datetime(recorded).isoformat()}",
                HeedfulWarning,
                stacklevel=4,
            )
        return now
