"""A replica shared by threads: its locks, and the snapshots that it saves automatically."""

import threading
import warnings

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.ports import LockingStore, MemoryStore
from heedful.shell.setup.environment import Environment
from heedful.shell.sync.backoff import WriterBackoff
from heedful.shell.sync.replica import Replica

_DELAY = 15.0  # Seconds. A burst of writes is often followed by `checkpoint` or `close` anyway.


class SharedReplica:
    """Hold *state_lock* to touch the replica, and *write_lock*, taken first, to append.

    There are two locks so that a slow append does not block readers.
    """

    def __init__(self, store: MemoryStore, name: str, environment: Environment) -> None:
        self.store, self.name = store, name
        self.locking = store if isinstance(store, LockingStore) else None
        self.backoff = None if self.locking else WriterBackoff()
        self.replica = Replica(store, name, environment.indexing)
        self.state_lock, self.write_lock = threading.RLock(), threading.Lock()
        self._every = environment.settings.maintenance.checkpoint_every
        self._timer: threading.Timer | None = None

    def checkpoint(self) -> None:
        # Refused only if an erasure came between, and whoever erases saves a snapshot next.
        head = self.store.head(self.name)
        with self.state_lock:
            self.replica.catch_up(head)
            head, chunks = self.replica.capture()
        if self.store.save_snapshot(self.name, head, chunks):
            self.replica.saved_at = head.position

    def wrote(self) -> None:
        if self._timer is None and self._behind(share=8):
            self._timer = threading.Timer(_DELAY, self._checkpoint_in_background)
            self._timer.daemon = True
            self._timer.start()

    def finish(self) -> None:
        """Stop the background snapshot, and save one now if the next open would replay much."""
        timer, self._timer = self._timer, None
        if timer is not None:
            timer.cancel()
            timer.join()
        if self._behind(share=200):
            try:
                self.checkpoint()
            except HeedfulError as error:
                _warn(error)

    def _behind(self, share: int) -> bool:
        unsaved = self.replica.position - self.replica.saved_at
        return bool(self._every) and unsaved >= max(self._every, self.replica.saved_at // share)

    def _checkpoint_in_background(self) -> None:
        """Fold a second replica and save that, so that no call waits for the state lock."""
        try:
            if self._behind(share=8):
                own = Replica(self.store, self.name, self.replica.indexing, gentle=True)
                own.catch_up(own.current_head())
                if own.saved_at == own.position or self.store.save_snapshot(self.name, *own.capture()):
                    self.replica.saved_at = own.position
        except HeedfulError as error:
            _warn(error)
        finally:
            self._timer = None


def _warn(error: HeedfulError) -> None:
    if error.code not in ("not_found", "closed"):
        warnings.warn(
            f"no snapshot was saved, so opening will be slower: {error}", HeedfulWarning, stacklevel=2
        )
