"""A replica shared by threads: its locks, and the snapshots that it saves automatically."""

import atexit
import threading
import warnings

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts.times import EARLIEST
from heedful.ports import Head, MemoryStore
from heedful.shell.setup.environment import Environment
from heedful.shell.sync import forks, history, snapshots
from heedful.shell.sync.replica import Replica
from heedful.shell.sync.writer import Writer

_DELAY = 15.0  # Seconds. A burst of writes is often followed by `checkpoint` or `close` anyway.
# A snapshot is due once the unsaved entries pass this share of the saved ones.
_WHILE_RUNNING, _AT_THE_END = 1 / 8, 1 / 200

_awaiting_snapshot: set["SharedReplica"] = set()


class SharedReplica:
    """Hold *state_lock* to touch the replica. The *writer* has a lock of its own, which is taken first.

    There are two locks so that a slow append does not block readers.
    """

    def __init__(self, store: MemoryStore, name: str, environment: Environment, *, short: int = 0) -> None:
        self.store, self.name = store, name
        self.replica = Replica(store, name, environment.indexing, short=short)
        self.state_lock = threading.RLock()
        self.writer = Writer(self.replica, self.state_lock, environment.settings.database.timeout)
        self._every = environment.settings.maintenance.checkpoint_every
        self._timer: threading.Timer | None = None
        self.erased_at = EARLIEST  # When this process last began an erasure.
        self.is_watched = False  # Whether it is erased on time while it is idle.
        forks.watch(self)

    @property
    def is_small(self) -> bool:
        """Whether the log is too short for an automatic snapshot."""
        return self.replica.position < self._every

    def head(self) -> Head | None:
        """Ask for it before taking the state lock, so that threads do not wait for the store in turn."""
        head = self.writer.last_head = self.store.head(self.name)
        return history.stamped(self.store, self.name, head)

    def load(self, head: Head | None, *, may_save: bool) -> None:
        """Catch up for a new handle. After a long replay, save a snapshot that the last writer did not."""
        with self.state_lock:
            was_cold = not self.replica.position
            self.replica.catch_up(head)
        if may_save and was_cold and self._is_behind(_WHILE_RUNNING):
            self._checkpoint_or_warn()

    def checkpoint(self) -> None:
        self._save(*self._capture())

    def checkpoint_if_new(self, *, indexes_changed: bool) -> None:
        """Save a snapshot, unless the store has one that is as good."""
        if indexes_changed:
            head, chunks = self._capture()
            if not snapshots.is_same(self.store.load_snapshot(self.name), chunks):
                self._save(head, chunks)
        elif not self._is_saved():
            self.checkpoint()

    def wrote(self) -> None:
        if self._timer is None and self._is_behind(_WHILE_RUNNING):
            self._timer = threading.Timer(_DELAY, self._checkpoint_in_background)
            self._timer.daemon = True
            _awaiting_snapshot.add(self)
            self._timer.start()

    def finish(self) -> None:
        """Stop the background snapshot, and save one now if the next open would replay much."""
        self.is_watched = False
        if timer := self._timer:
            timer.cancel()
            timer.join()
            self._forget_timer()
        if self._is_behind(_AT_THE_END):
            self._checkpoint_or_warn()

    def after_fork(self) -> None:
        self._forget_timer()
        if self.state_lock.acquire(blocking=False):
            self.state_lock.release()
        else:  # The thread that held it may have left the state half changed.
            self.state_lock = threading.RLock()
            self.replica.reset()
        self.writer.after_fork(self.state_lock)

    def _capture(self) -> tuple[Head, list[bytes]]:
        head = self.head()
        with self.state_lock:
            self.replica.catch_up(head)
            return self.replica.capture()

    def _save(self, head: Head, chunks: list[bytes]) -> None:
        # Refused only if an erasure came between, and whoever erases saves a snapshot next.
        if self.store.save_snapshot(self.name, head, chunks):
            self.replica.saved_at = head.position

    def _is_saved(self) -> bool:
        head = self.head()
        with self.state_lock:
            head = self.replica.catch_up(head)
        if self.replica.saved_at != head.position:  # Another process may have saved one.
            saved = snapshots.stored(self.store, self.name, head.log_id, self.replica.indexing)
            if saved is not None and not saved.state.knowledge.reindexed:
                self.replica.saved_at = saved.state.ledger.position
        return self.replica.saved_at >= head.position

    def _is_behind(self, share: float) -> bool:
        unsaved = self.replica.position - self.replica.saved_at
        return bool(self._every) and unsaved >= max(self._every, self.replica.saved_at * share)

    def _checkpoint_or_warn(self) -> None:
        try:
            self.checkpoint()
        except HeedfulError as error:
            _warn(error)

    def _checkpoint_in_background(self) -> None:
        """Fold a second replica and save that, so that no call waits for the state lock."""
        try:
            if self._is_behind(_WHILE_RUNNING):
                own = Replica(self.store, self.name, self.replica.indexing, gentle=True)
                own.catch_up(own.current_head())
                if own.saved_at == own.position or self.store.save_snapshot(self.name, *own.capture()):
                    self.replica.saved_at = own.position
        except HeedfulError as error:
            _warn(error)
        finally:
            self._forget_timer()

    def _forget_timer(self) -> None:
        _awaiting_snapshot.discard(self)
        self._timer = None


@atexit.register
def _save_at_exit() -> None:
    """A program that never calls `close` would otherwise end before its background snapshots begin."""
    with warnings.catch_warnings(action="ignore", category=HeedfulWarning):  # Its store may be gone by now.
        for shared in list(_awaiting_snapshot):
            shared.finish()


def _warn(error: HeedfulError) -> None:
    if error.code not in ("not_found", "closed"):
        warnings.warn(
            f"no snapshot was saved, so opening will be slower: {error}", HeedfulWarning, stacklevel=2
        )
