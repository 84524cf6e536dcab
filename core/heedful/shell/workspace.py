"""Many memories in one store."""

import builtins
import threading
import time
import warnings
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any, Self
from weakref import WeakSet

import msgspec

from heedful import checks
from heedful.errors import HeedfulError, HeedfulWarning
from heedful.log.events import Event
from heedful.log.records import AboutRecord
from heedful.notice import intake
from heedful.notice.values import Outcome
from heedful.ports import Embedder, Head
from heedful.shell import catalog
from heedful.shell.catalog import Description
from heedful.shell.memory import Memory, Target
from heedful.shell.setup.config import Config
from heedful.shell.setup.environment import Clock, Environment
from heedful.shell.sync.session import Session
from heedful.shell.sync.shared import SharedReplica
from heedful.state import State

_LONGEST_DESCRIPTION = 2048


class Problem(msgspec.Struct, frozen=True):
    """What is wrong with the memory of this *name*."""

    name: str
    message: str


class Workspace:
    """The memories of one store, of which the last *max_open* used stay loaded. Threads may share it."""

    def __init__(
        self,
        url: Target | None = None,
        *,
        max_open: int = 16,
        idle_timeout: float = 300,
        create: bool = True,
        config: Config | None = None,
        embedder: Embedder | None = None,
        clock: Clock | None = None,
        plugins: Iterable[object] = (),
    ) -> None:
        self._max_open = checks.whole(max_open, "max_open", 1)
        self._idle_timeout = checks.seconds(idle_timeout, "idle_timeout")
        self._environment = Environment(config, embedder, clock, plugins)
        self._store, self._ours = self._environment.store(url, create=create, read_only=False)
        self._lock = threading.Lock()
        self._closed = False
        self._loaded: OrderedDict[str, tuple[SharedReplica, float]] = (
            OrderedDict()
        )  # With when each was last opened.
        self._sessions: WeakSet[Session] = WeakSet()
        self._quiet: dict[str, tuple[Head, int | None]] = {}  # Nothing is due at this head until this time.
        self._plain = Environment({}, None, clock)
        self._catalog_shared = SharedReplica(self._store, catalog.NAME, self._plain)

    def open(self, name: str, create: bool = True) -> Memory:
        """A handle of your own. It works until you or the workspace close it, evicted or not."""
        name = checks.memory_name(name)
        with self._lock:
            loaded = self._loaded.get(name)
        shared = loaded[0] if loaded else SharedReplica(self._store, name, self._environment)
        session = self._start(shared, self._environment, create)
        with self._lock:
            self._loaded[name] = shared, time.monotonic()
            self._loaded.move_to_end(name)
            surplus = builtins.list(self._loaded)[: -self._max_open]
        self._evict(surplus)
        return Memory(session)

    def list(self) -> builtins.list[str]:
        """The names of all memories, sorted."""
        return sorted(self._heads())

    def describe(
        self,
        name: str,
        description: str | None = None,
        *,
        owner: str | None = None,
        tags: Iterable[str] | None = None,
    ) -> Description:
        """Say what a memory is for, making it if need be. Fields not given stay as they are."""
        if description is not None:
            description = checks.text(description, "description", _LONGEST_DESCRIPTION, blank=True)
        given = {
            "description": description,
            "owner": checks.optional_name(owner, "owner"),
            "tags": None if tags is None else checks.names(tags, "tags"),
        }
        return self._amend(name, True, {field: value for field, value in given.items() if value is not None})

    def archive(self, name: str, archived: bool = True) -> Description:
        """Mark a memory as no longer in use. It keeps its content, and still opens."""
        return self._amend(name, False, {"archived": bool(archived)})

    def entries(self) -> builtins.list[Description]:
        """The memories that are described or archived, by name."""
        return builtins.list(self._entries().values())

    def find(self, query: str, k: int = 8) -> builtins.list[Description]:
        """The memories whose name, description, owner or tags best match *query*."""
        query, k = checks.text(query, "query"), checks.whole(k, "k", 1)
        return catalog.find(self._catalog(), query, k) if self._has_catalog() else []

    def delete(self, name: str) -> bool:
        """Erase a memory for good. Return whether it was there."""
        self._require_open()
        existed = self._store.head(checks.memory_name(name)) is not None
        self._store.drop(name)
        self._evict([name])
        if self._has_catalog():
            catalog.remove(self._catalog(), name)
        return existed

    def scan(self) -> dict[str, builtins.list[Outcome]]:
        """Settle what is due in every memory, opening only those that changed or have activity due."""
        heads, now, settled = self._heads(), self._environment.clock(), {}
        self._quiet = {name: quiet for name, quiet in self._quiet.items() if quiet[0] == heads.get(name)}
        for name in sorted(heads):
            due = self._quiet[name][1] if name in self._quiet else now
            if due is not None and due <= now and (outcomes := self._scan(name, heads[name])):
                settled[name] = outcomes
        return settled

    def reindex(self) -> int:
        """Make the catalog agree with what each memory says of itself. Return how many entries changed."""
        listed, names, changed = self._entries(), self.list(), 0
        for name in sorted({*listed, *names}):
            own = self._own_entry(name) if name in names else None
            if own != listed.get(name):
                changed += 1
                catalog.remove(self._catalog(), name) if own is None else catalog.put(self._catalog(), own)
        return changed

    def verify(self) -> builtins.list[Problem]:
        """Verify every memory and the catalog. It reports, and repairs nothing."""
        listed, names = self._entries(), self.list()
        problems = [
            Problem(name, "it is in the catalog but not in the store; reindex")
            for name in listed
            if name not in names
        ]
        for name in names:
            try:
                self.open(name, create=False).verify()
                if self._own_entry(name) != listed.get(name):
                    problems.append(Problem(name, "the catalog describes it wrongly; reindex"))
            except HeedfulError as error:
                problems.append(Problem(name, str(error)))
        return problems

    def close_idle(self) -> int:
        """Unload the memories not opened for *idle_timeout* seconds. Return how many."""
        self._require_open()
        with self._lock:
            cutoff = time.monotonic() - self._idle_timeout
            idle = [name for name, (_, opened) in self._loaded.items() if opened <= cutoff]
        self._evict(idle)
        return len(idle)

    def open_count(self) -> int:
        """How many memories the workspace keeps loaded."""
        return len(self._loaded)

    def close(self) -> None:
        """Close the workspace and every handle that it gave out. Closing twice is fine."""
        with self._lock:
            was_closed, self._closed = self._closed, True
            sessions = builtins.list(self._sessions)
        if was_closed:
            return
        for session in sessions:
            session.close()
        self._evict(builtins.list(self._loaded))
        self._catalog_shared.rest()
        if self._ours:
            self._store.close()

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if self._closed:
            raise HeedfulError("closed", "this workspace is closed; open it again")

    def _heads(self) -> dict[str, Head]:
        self._require_open()
        return {name: head for name, head in self._store.heads().items() if name != catalog.NAME}

    def _start(self, shared: SharedReplica, environment: Environment, create: bool) -> Session:
        self._require_open()
        session = Session(shared, environment, lambda: None)
        session.start(create=create)
        with self._lock:
            self._sessions.add(session)
        return session

    def _evict(self, names: Iterable[str]) -> None:
        with self._lock:
            evicted = [self._loaded.pop(name)[0] for name in names if name in self._loaded]
        for shared in evicted:
            shared.rest()

    def _has_catalog(self) -> bool:
        self._require_open()
        return self._store.head(catalog.NAME) is not None

    def _catalog(self) -> Memory:
        return Memory(self._start(self._catalog_shared, self._plain, create=True))

    def _entries(self) -> dict[str, Description]:
        return catalog.entries(self._catalog()) if self._has_catalog() else {}

    def _own_entry(self, name: str) -> Description | None:
        about = self.open(name, create=False)._session.read(lambda state, _: state.tables.about.rows.get(0))
        return None if about is None else catalog.described(name, about)

    def _amend(self, name: str, create: bool, fields: dict[str, Any]) -> Description:
        def amend(state: State, now: int) -> tuple[builtins.list[Event], AboutRecord]:
            about = msgspec.structs.replace(state.tables.about.rows.get(0, AboutRecord()), **fields)
            return [state.tables.about.put_event(0, about, now)], about

        entry = catalog.described(name, self.open(name, create)._session.write(amend))
        catalog.put(self._catalog(), entry)
        return entry

    def _scan(self, name: str, head: Head) -> builtins.list[Outcome]:
        """One memory that cannot be scanned holds up no other. It is tried again when it changes."""
        try:
            memory = self.open(name, create=False)
            outcomes, session = memory.scan(), memory._session
            seen, due = session.read(lambda state, _: (session.replica.head, intake.next_due(state.tables)))
            self._quiet[name] = seen or head, due
        except HeedfulError as error:
            if error.code not in ("corrupt", "newer_format", "not_found"):
                raise
            warnings.warn(f"the memory {name!r} was not scanned: {error}", HeedfulWarning, stacklevel=3)
            outcomes, self._quiet[name] = [], (head, None)
        return outcomes
