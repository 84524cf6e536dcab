"""From one store to another: `migrate` and `recover`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from heedful import checks
from heedful.errors import HeedfulError
from heedful.ports import Entry, MemoryStore, SalvagingStore
from heedful.results import Result
from heedful.shell import catalog
from heedful.shell.opening import Target
from heedful.shell.setup.config import Config
from heedful.shell.setup.environment import Environment
from heedful.shell.sync.replica import Replica
from heedful.shell.sync.session import Session
from heedful.shell.sync.shared import SharedReplica
from heedful.shell.sync.snapshots import restore
from heedful.shell.upkeep import load
from heedful.shell.workspace import Workspace
from heedful.state import State
from heedful.upkeep import dump
from heedful.upkeep.salvage import Salvaged, salvage


class Recovery(Result, frozen=True):
    """How many facts were *kept* and *dropped* in all, and the details for each memory."""

    kept: int
    dropped: int
    memories: dict[str, Salvaged]


def migrate(src: Target, dst: Target, *, name: str | None = None, config: Config | None = None) -> list[str]:
    """Copy memories from one store to another without loss, and return their names.

    Each memory appears whole or not at all. If the call is interrupted, repeat it to copy the rest.

    Args:
        src: The store to copy from, given as for `heedful.open`. It is only read.
        dst: The store to copy to. It is made if it is not there.
        name: The one memory to copy. By default all are copied.
        config: Settings, or the path of a settings file, for both stores.

    Raises:
        HeedfulError: `not_found` if the source or the named memory is not there; `conflict` if
            *dst* holds something else under one of the names; `invalid_argument` if both are the
            same store; `corrupt` if the source is damaged, in which case use `recover`.
    """
    environment = Environment(config)
    with opened(environment, src, read_only=True) as source:
        names = sorted(source.heads().keys() - {catalog.NAME}) if name is None else [checks.memory_name(name)]
        state = partial(state_of, environment, source)
        with _destination(environment, source, dst) as target:
            states = ((each, state(each)) for each in names)
            fill(environment, target, names, lambda each: dump.digest(state(each)), states, config)
    return list(filter(catalog.is_listed, names))


def recover(src: Target, dst: Target, *, config: Config | None = None) -> Recovery:
    """Copy all that is intact in a damaged store into a new one, and report what was dropped.

    Args:
        src: The damaged store, given as for `heedful.open`. It is only read.
        dst: A store that holds no memory yet. It is made if it is not there.
        config: Settings, or the path of a settings file, for both stores.

    Raises:
        HeedfulError: `not_found` if the source is not there; `conflict` if *dst* holds a memory;
            `invalid_argument` if both are the same store.
    """
    environment, reports, described = Environment(config), {}, False
    with opened(environment, src, read_only=True) as source:
        logs = _intact_entries(source)
        with _destination(environment, source, dst) as target:
            if target.heads():
                raise HeedfulError(
                    "conflict", f"{target.location} already holds memories; recover into a new store"
                )
            for name in sorted(logs.keys() - {catalog.NAME}):
                witness = None
                with suppress(HeedfulError):
                    witness = restore(source.load_snapshot(name), environment.indexing)
                state, reports[name] = salvage(
                    logs.pop(name), witness.state if witness else None, environment.indexing
                )
                described |= _install(environment, target, name, state)
            _catalogue(target, described, config)
    kept, dropped = (
        sum(r.facts for r in reports.values()),
        sum(len(r.dropped_facts) for r in reports.values()),
    )
    return Recovery(kept, dropped, reports)


def state_of(environment: Environment, store: MemoryStore, name: str) -> State:
    """The memory as it stands. One that is still being loaded counts as empty."""
    replica = Replica(store, name, environment.indexing)
    replica.catch_up(replica.current_head())
    return State(environment.indexing) if replica.state.ledger.loading else replica.state


def fill(
    environment: Environment,
    store: MemoryStore,
    names: Iterable[str],
    digest: Callable[[str], str],
    states: Iterable[tuple[str, State]],
    config: Config | None,
) -> None:
    """Install *states* in *store*, once it is known that none of their *names* holds something else there."""
    for taken in sorted(store.heads().keys() & names):
        load.needed(_session(environment, store, taken), digest(taken))
    described = [_install(environment, store, name, state) for name, state in states]
    _catalogue(store, any(described), config)


@contextmanager
def opened(environment: Environment, url: Target, *, read_only: bool) -> Iterator[MemoryStore]:
    store, ours = environment.store(url, create=not read_only, read_only=read_only)
    try:
        yield store
    finally:
        if ours:
            store.close()


@contextmanager
def _destination(environment: Environment, source: MemoryStore, url: Target) -> Iterator[MemoryStore]:
    # Looked at read-only first, since opening the source for writing might already change it.
    with suppress(HeedfulError), opened(environment, url, read_only=True) as look:
        if look is source or (look.location == source.location and not look.location.startswith("memory:")):
            url = None
    if url is None:
        raise checks.invalid("the destination must be given, and be another store than the source")
    with opened(environment, url, read_only=False) as store:
        yield store


def _intact_entries(source: MemoryStore) -> dict[str, list[Entry]]:
    logs: dict[str, list[Entry]] = {}
    if isinstance(source, SalvagingStore):
        for name, entry in source.salvage():
            logs.setdefault(name, []).append(entry)
        return logs
    for name in source.heads():
        entries = logs[name] = []
        while page := source.read(name, entries[-1].position if entries else 0, 4096):
            entries += page
    return logs


def _session(environment: Environment, store: MemoryStore, name: str) -> Session:
    session = Session(SharedReplica(store, name, environment), environment, lambda: None)
    session.start(create=True)
    return session


def _install(environment: Environment, store: MemoryStore, name: str, state: State) -> bool:
    """Return whether the memory describes itself."""
    load.install(_session(environment, store, name), state)
    return bool(state.tables.about.rows)


def _catalogue(store: MemoryStore, wanted: bool, config: Config | None) -> None:
    if wanted:
        with Workspace(store, config=config) as workspace:
            workspace.reindex()
