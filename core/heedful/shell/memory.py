"""`Memory`, and `open`."""

import os
from collections.abc import Iterable, Iterator
from typing import Self, get_args

from heedful import checks
from heedful.facts import embedding
from heedful.ports import Embedder, MemoryStore
from heedful.shell.setup.config import Config
from heedful.shell.setup.environment import Clock, Environment
from heedful.shell.sync.session import Session, request
from heedful.shell.sync.shared import SharedReplica
from heedful.shell.upkeep import dump_files, load, maintain, verify
from heedful.shell.upkeep.verify import Scrubbed
from heedful.shell.verbs.inbox import Reviewing
from heedful.shell.verbs.read import Asking
from heedful.shell.verbs.write import Writing
from heedful.upkeep import dump

# The last is any object that a plugin knows, such as a SQLAlchemy Engine.
Target = str | os.PathLike[str] | MemoryStore | object


class Memory(Writing, Asking, Reviewing):
    """One named memory: facts, edges, an inbox and a policy. Threads may share it."""

    @property
    def name(self) -> str:
        return self._session.name

    def path(self) -> str:
        """Where the store is, with no password."""
        self._session.require_open()
        return self._session.store.location

    def config_warnings(self) -> list[str]:
        """One for each unknown key in the settings."""
        self._session.require_open()
        return list(self._environment.warnings)

    def generation(self) -> int:
        """A number that grows with every write."""
        return self._session.read(lambda state, _: state.ledger.position)

    def was_done(self, request_id: str) -> bool:
        """Whether a write with this id has landed."""
        return self._session.was_done(request(checks.name(request_id, "request_id")))

    def refresh(self) -> bool:
        """Move a pinned handle to the newest generation. Return whether there was a newer one."""
        return self._session.refresh()

    def checkpoint(self) -> None:
        """Save a snapshot, so that the next open replays nothing."""
        self._session.require_writable()
        self._session.shared.checkpoint()

    def maintain(
        self, mode: maintain.Mode = "auto", *, progress: maintain.Progress | None = None
    ) -> maintain.Maintained:
        """Erase what was forgotten or is spent, do what *mode* adds, and checkpoint.

        While facts are being embedded, *progress* gets how many are done, and of how many.
        """
        mode = checks.one_of(mode, "mode", get_args(maintain.Mode))
        self._session.require_writable()
        load.discard_unfinished(self._session)
        return maintain.run(self._session, mode, progress or (lambda *_: None))

    def verify(self) -> None:
        """Check that the log, the snapshot and the indexes agree. Raise `corrupt` for the first fault."""
        self._session.require_open()
        verify.verify(self._session)

    def scrub(self, budget: int = 1024 * 1024) -> Iterator[Scrubbed]:
        """Check the stored bytes against their checksums, *budget* bytes a step."""
        return verify.scrub(self._session, checks.whole(budget, "budget", 1))

    def dump(self, file: dump_files.File) -> None:
        """Write all that is not forgotten as JSON Lines, to a path or an open file."""
        dump_files.require_outside(file, self.path())
        self._session.read(lambda state, _: dump_files.write_lines(file, dump.lines(state)))

    def load(self, file: dump_files.Source) -> bool:
        """Fill this empty memory from a dump, whole or not at all. Return False if it was done before."""
        self._session.require_writable()
        return load.install(self._session, dump.read(dump_files.read_lines(file), self._environment.indexing))

    def close(self) -> None:
        """Closing twice is fine."""
        self._session.close()

    def __enter__(self) -> Self:
        self._session.require_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.name!r} in {self._session.store.location}>"


def open(
    url: Target | None = None,
    *,
    name: str = "default",
    create: bool = True,
    read_only: bool = False,
    pinned: bool = False,
    config: Config | None = None,
    embedder: Embedder | None = None,
    clock: Clock | None = None,
    plugins: Iterable[object] = (),
) -> Memory:
    """Open the memory *name* in the store at *url*.

    A *pinned* handle is read-only, and stays on the generation that it opened at. *plugins* are
    used beside the installed ones. A store given as an object stays open when the memory closes.
    """
    name, read_only = checks.memory_name(name), read_only or pinned
    environment = Environment(config, embedder, clock, plugins)
    store, ours = environment.store(url, create=create, read_only=read_only)

    def release() -> None:
        try:
            if not read_only:
                shared.finish()
        finally:
            if ours:
                store.close()

    try:
        shared = SharedReplica(store, name, environment)
        session = Session(shared, environment, release, read_only=read_only)
        session.start(create=create, pinned=pinned)
        if not environment.embedding.enabled:  # With an embedder, it may be opened to be re-embedded.
            embedding.require_model(shared.replica.state.knowledge, environment.embedding.model)
    except BaseException:
        if ours:
            store.close()
        raise
    return Memory(session)
