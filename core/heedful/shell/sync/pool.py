"""Keeps the most recently opened memories of one store loaded, for a workspace."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from weakref import WeakSet, WeakValueDictionary

import attrs

from heedful.errors import HeedfulError
from heedful.ports import MemoryStore
from heedful.shell.setup.environment import Environment
from heedful.shell.sync import forks
from heedful.shell.sync.session import Session
from heedful.shell.sync.shared import SharedReplica

_SHORT_LOG = 150  # To fetch, check and load a snapshot takes about as long as to fold so many entries.
_PATIENCE = 0.25  # Seconds.


@attrs.frozen(kw_only=True)
class _Loaded:
    shared: SharedReplica
    opened_at: float


@attrs.define(kw_only=True, eq=False)
class Pool:
    """Gives out sessions, and lets those of one memory share a replica. Threads may share it."""

    store: MemoryStore
    environment: Environment
    max_open: int
    _lock: threading.Lock = attrs.field(init=False, factory=threading.Lock)
    _closed: bool = attrs.field(init=False, default=False)
    _loaded: OrderedDict[str, _Loaded] = attrs.field(init=False, factory=OrderedDict)
    _sessions: WeakSet[Session] = attrs.field(init=False, factory=WeakSet)
    # Also those still loading, so that threads which open one memory at once load it once.
    _in_use: WeakValueDictionary[str, SharedReplica] = attrs.field(init=False, factory=WeakValueDictionary)

    def __attrs_post_init__(self) -> None:
        forks.watch(self)

    def __len__(self) -> int:
        return len(self._loaded)

    def open(self, name: str, *, create: bool, at_once: bool = False) -> Session:
        """A new session. It keeps its replica even if the pool unloads that memory."""
        self.require_open()
        with self._lock:
            shared = self._in_use.get(name) or self._new(name)
            self._in_use[name] = shared
        session = Session(shared, self.environment, lambda: None)
        session.start(create=create, at_once=at_once)
        with self._lock:
            self._sessions.add(session)
            self._loaded[name] = _Loaded(shared=shared, opened_at=time.monotonic())
            self._loaded.move_to_end(name)
            surplus = list(islice(self._loaded, max(0, len(self._loaded) - self.max_open)))
        self.unload(surplus, keep_encodings=True)
        return session

    def unload(self, names: Iterable[str], *, keep_encodings: bool = False) -> None:
        with self._lock:
            unloaded = [self._loaded.pop(name) for name in names if name in self._loaded]
        for each in unloaded:
            if keep_encodings:
                self._store_encodings(each.shared)
            each.shared.finish()

    def unload_idle(self, seconds: float) -> int:
        """Unload the memories that were not opened for *seconds*, and return how many."""
        self.require_open()
        with self._lock:
            cutoff = time.monotonic() - seconds
            idle = [name for name, loaded in self._loaded.items() if loaded.opened_at <= cutoff]
        self.unload(idle, keep_encodings=True)
        return len(idle)

    def close(self) -> bool:
        """Close every session that it gave out. Return False if it was closed already."""
        with self._lock:
            was_closed, self._closed = self._closed, True
            sessions = list(self._sessions)
        for session in sessions:
            session.close()
        self.unload(list(self._loaded))
        return not was_closed

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def require_open(self) -> None:
        if self._closed:
            raise HeedfulError("closed", "this workspace is closed; open it again")

    def _new(self, name: str) -> SharedReplica:
        short = min(_SHORT_LOG, self.environment.settings.maintenance.checkpoint_every)
        return SharedReplica(self.store, name, self.environment, short=short)

    def _store_encodings(self, shared: SharedReplica) -> None:
        """Store what queries had to encode, or each load of this memory would encode it again."""
        if not shared.replica.state.knowledge.encodings.has_unstored:
            return
        session, most = Session(shared, self.environment, lambda: None), self.store.max_batch
        with self._lock:
            self._sessions.add(session)  # So that `close` waits for its write.

        def store() -> None:
            with suppress(HeedfulError):  # They can be made again.
                session.write(lambda state, _: (state.knowledge.encodings.unstored_events(most), None))

        # The caller asked for another memory, and must not wait for a slow writer to this one.
        thread = threading.Thread(target=store, name="heedful-encodings")
        thread.start()
        thread.join(_PATIENCE)
