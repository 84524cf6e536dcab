"""`Workspace`: many memories in one store."""

import builtins
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Self

from heedful import checks
from heedful.errors import HeedfulError
from heedful.language.extraction import Extractor
from heedful.notice.ports import Reviewer
from heedful.notice.values import Outcome
from heedful.people.values import Erasure, Held
from heedful.ports import Embedder
from heedful.recall.reranking import Reranker
from heedful.recall.values import Recall
from heedful.results import Result
from heedful.shell import catalog
from heedful.shell.catalog import Catalog, Description
from heedful.shell.late import Late
from heedful.shell.memory import Memory
from heedful.shell.opening import Target
from heedful.shell.setup.config import Config
from heedful.shell.setup.environment import Clock, Environment
from heedful.shell.setup.zones import Zone
from heedful.shell.sync.pool import Pool
from heedful.shell.telemetry import instrumented
from heedful.shell.upkeep.rounds import Rounds
from heedful.upkeep.values import Maintained, Progress

if TYPE_CHECKING:
    from heedful.shell.scopes import Scopes
    from heedful.shell.verbs import everywhere
else:
    everywhere = Late("heedful.shell.verbs.everywhere")

_LONGEST_DESCRIPTION = 2048
_LONGEST_PURPOSE = 40


class Problem(Result, frozen=True):
    """What is wrong with the memory of this *name*."""

    name: str
    message: str


@instrumented
class Workspace:
    """The memories of one store. Threads may share it.

    Every verb raises `closed` once the workspace is closed, and `unavailable` or `busy` if the
    store cannot be reached in time.

    Args:
        url: The store, given as for `heedful.open`.
        max_open: How many of the most recently opened memories stay loaded.
        idle_timeout: The seconds after which `close_idle` unloads a memory.
        create: Whether to make the store if it is not there.
        config: Settings, or the path of a settings file, for every memory.
        embedder: Makes vectors, in place of the one that the settings name.
        reranker: Takes a query and the texts of the best candidates, and returns a score for each.
        clock: Returns the time as an aware datetime, in place of the system's clock.
        plugins: Objects with hooks, used beside the installed plugins.
        timezone: The users' time zone, as for `heedful.open`.
        extractor: Finds the statements in turns, as for `heedful.open`.
        reviewer: Settles suggestions with no person, as for `heedful.open`.

    Raises:
        HeedfulError: `not_found` if there is no store and *create* is false; `config` or
            `missing_extra` if the settings cannot be met; `invalid_argument`.
    """

    def __init__(
        self,
        url: Target | None = None,
        *,
        max_open: int = 16,
        idle_timeout: float = 300,
        create: bool = True,
        config: Config | None = None,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
        clock: Clock | None = None,
        plugins: Iterable[object] = (),
        timezone: Zone | None = None,
        extractor: Extractor | str | None = None,
        reviewer: Reviewer | str | None = None,
    ) -> None:
        max_open = checks.whole(max_open, "max_open", 1)
        self._idle_timeout = checks.seconds(idle_timeout, "idle_timeout")
        environment = Environment(
            config,
            embedder,
            clock,
            plugins,
            timezone=timezone,
            reranker=reranker,
            extractor=extractor,
            reviewer=reviewer,
        )
        self._store, self._ours = environment.store(url, create=create, read_only=False)
        self._pool = Pool(store=self._store, environment=environment, max_open=max_open)
        self._own = Pool(store=self._store, environment=Environment({}, None, clock), max_open=4)
        self._catalog = Catalog(self._own)
        self._rounds = Rounds(self._pool)

    def open(self, name: str, create: bool = True, *, at_once: bool = False) -> Memory:
        """Return a handle of your own. It works until it or the workspace is closed, even if unloaded.

        Args:
            name: Up to 64 lower-case letters, digits, hyphens and underscores.
            create: Whether to make the memory if it is not there.
            at_once: The handle is used at once, as for one request. Its first verb then saves a call to
                the store, and may miss what another process wrote after this call began.

        Raises:
            HeedfulError: `invalid_name`; `not_found` if there is no such memory and *create* is
                false; `corrupt` or `newer_format` if it cannot be read.
        """
        return Memory(self._pool.open(checks.memory_name(name), create=create, at_once=at_once))

    def scopes(self, memories: Iterable[str]) -> "Scopes":
        """Return a handle that reads the *memories* as one, and writes to the first.

        Raises:
            HeedfulError: `invalid_name`; `invalid_argument` if there is no name.
        """
        from heedful.shell.scopes import Scopes

        self._pool.require_open()
        return Scopes(self._pool, memories)

    def context(
        self, /, query: str | object | None = None, *, memories: Iterable[str], **options: Any
    ) -> Recall:
        """One block for *query* from all of the *memories*. The *options* are those of `Memory.context`.

        Each hit names its `memory`. Where two have a value for the same key, the earlier one wins. A memory
        that does not exist reads as empty.
        """
        return self.scopes(memories).context(query, **options)

    def recall(self, /, query: str | None = None, *, memories: Iterable[str], **options: Any) -> Recall:
        """The facts of all the *memories* that best answer *query*, as in `context`.

        The *options* are those of `Memory.recall`.
        """
        return self.scopes(memories).recall(query, **options)

    def for_user(self, id: str, create: bool = True) -> Memory:
        """Return a handle on this user's own memory. No two ids share one.

        Its name is "user-" and the first 40 hex digits of the id's SHA-256, so no id shows in a file
        name or a log.

        Args:
            id: Any text, such as "auth0|5f7c8ec7" or "sam@example.com". Case and spaces count.
            create: Whether to make the memory if it is not there.

        Raises:
            HeedfulError: `invalid_argument` if *id* is blank or not a string; otherwise as `open`.
        """
        digest = sha256(checks.text(id, "the user's id").encode()).hexdigest()
        return self.open(f"user-{digest[:40]}", create)

    def reserved(self, purpose: str, create: bool = True) -> Memory:
        """Return a memory for a front end's own records, such as the keys of `heedful serve`.

        No listing shows it and `open` refuses its name, but `migrate` and `backup` carry it. It has
        the default settings, so no embedder sees its text.

        Args:
            purpose: Up to 40 lower-case letters, digits, hyphens and underscores.
            create: Whether to make the memory if it is not there.

        Raises:
            HeedfulError: As `open`.
        """
        if len(checks.memory_name(purpose)) > _LONGEST_PURPOSE:
            raise HeedfulError("invalid_name", f"purpose is over {_LONGEST_PURPOSE} characters; shorten it")
        return Memory(self._own.open(checks.RESERVED_PREFIX + purpose, create=create))

    def list(self) -> builtins.list[str]:
        """Return the names of all memories, sorted."""
        self._pool.require_open()
        return sorted(catalog.listed_heads(self._store))

    def describe(
        self,
        name: str,
        description: str | None = None,
        *,
        owner: str | None = None,
        tags: Iterable[str] | None = None,
    ) -> Description:
        """Say what a memory is for, making it if need be. Fields that are not given stay as they are.

        Args:
            name: The memory.
            description: Free text of up to 2,048 bytes, which `find` searches.
            owner: Whose memory it is. This is a label, and grants no access.
            tags: Labels, which replace the earlier ones.

        Raises:
            HeedfulError: `invalid_name`, `invalid_argument` or `limit_exceeded`.
        """
        if description is not None:
            description = checks.text(description, "description", _LONGEST_DESCRIPTION, blank=True)
        given = {
            "description": description,
            "owner": checks.optional_name(owner, "owner"),
            "tags": None if tags is None else checks.names(tags, "tags"),
        }
        return self._amend(name, True, {field: value for field, value in given.items() if value is not None})

    def archive(self, name: str, archived: bool = True) -> Description:
        """Mark a memory as no longer in use. It keeps its content, and still opens.

        Args:
            name: The memory.
            archived: False takes the mark off again.

        Raises:
            HeedfulError: `invalid_name`; `not_found` if there is no such memory.
        """
        return self._amend(name, False, {"archived": bool(archived)})

    def entries(self) -> builtins.list[Description]:
        """Return the descriptions of the memories that were described or archived, sorted by name."""
        return builtins.list(self._catalog.entries().values())

    def find(self, query: str, k: int = 8) -> builtins.list[Description]:
        """Return the memories whose name, description, owner or tags best match, best first.

        Args:
            query: The words to look for.
            k: The most to return.

        Raises:
            HeedfulError: `invalid_argument` or `limit_exceeded`.
        """
        return self._catalog.find(checks.text(query, "query"), checks.whole(k, "k", 1))

    def delete(self, name: str) -> bool:
        """Erase the memory *name* and its description for good. Return whether it was there.

        Raises:
            HeedfulError: `invalid_name`.
        """
        self._pool.require_open()
        existed = self._store.head(checks.memory_name(name)) is not None
        self._store.drop(name)
        self._pool.unload([name])
        self._catalog.remove(name)
        return existed

    def held_about(self, name: str) -> dict[str, Held]:
        """What each memory holds on the person *name*, by memory. Those that hold nothing are left out.

        Raises:
            HeedfulError: `invalid_argument` if *name* lacks the accents that tell two people apart;
                `corrupt` or `newer_format` if a memory cannot be read.
        """
        return everywhere.held_about(self._pool, name)

    def erase(
        self, name: str, *, dry_run: bool = False, also: Mapping[str, Iterable[int | str]] | None = None
    ) -> dict[str, Erasure]:
        """Erase the person *name* from every memory and its description. Return what went, by memory.

        An alias in one memory counts in all. A memory with only doubtful items is reported too, and *also*
        has, by memory, the ids of those to erase. With *dry_run*, change nothing.

        Raises:
            HeedfulError: As `held_about` does. A memory that cannot be read is named in the error,
                after all the others have been erased.
        """
        return everywhere.erase(self._pool, self._catalog, name, dry_run, also)

    def scan(self, *, seconds: float | None = None) -> dict[str, builtins.list[Outcome]]:
        """Settle the activity that is due in every memory, and return the outcomes by memory.

        It opens only the memories that may have some. One that is damaged, or of a newer format, is
        skipped with a warning.

        Args:
            seconds: Stop after about this long. The memories then take short turns, so that no backlog
                holds up the others, and the next such call goes on with the rest.
        """
        if seconds is None:
            return self._rounds.scan()
        return self._rounds.scan_in_turns(checks.seconds(seconds, "seconds"))

    def maintain(self, *, progress: Progress | None = None) -> dict[str, Maintained]:
        """Run `Memory.maintain` on each memory that has something to erase, and return the results by memory.

        It opens only the memories that may have some. One that is damaged, or of a newer format, is
        skipped with a warning.

        Args:
            progress: Called after each of those memories, with the number done and their total.
        """
        done = self._rounds.maintain(progress or (lambda done, total: None))
        self._catalog.maintain()
        return done

    def reindex(self) -> int:
        """Make the catalog and the worker's timers agree with each memory. Return how many entries changed.

        Raises:
            HeedfulError: `corrupt` or `newer_format` if a memory cannot be read.
        """
        listed, names, changed = self._catalog.entries(), set(self.list()), 0
        overlooks = self._rounds.checker()
        for name in sorted({*listed, *names}):
            own = self._own_description(name) if name in names else None
            if own != listed.get(name):
                changed += 1
                self._catalog.remove(name) if own is None else self._catalog.put(own)
            if name in names and overlooks(name):
                changed += 1
                self._rounds.reset(name)
        return changed

    def verify(self) -> builtins.list[Problem]:
        """Verify every memory and the catalog, and return what is wrong. It repairs nothing."""
        listed, names = self._catalog.entries(), self.list()
        problems = [
            Problem(name, "it is in the catalog but not in the store; reindex")
            for name in sorted(listed.keys() - names)
        ]
        overlooks = self._rounds.checker()
        for name in names:
            try:
                self.open(name, create=False).verify()
                if self._own_description(name) != listed.get(name):
                    problems.append(Problem(name, "the catalog describes it wrongly; reindex"))
                if overlooks(name):
                    problems.append(Problem(name, "it has work due that no worker would find; reindex"))
            except HeedfulError as error:
                problems.append(Problem(name, str(error)))
        return problems

    def close_idle(self) -> int:
        """Unload the memories that were not opened for *idle_timeout* seconds. Return how many."""
        return self._pool.unload_idle(self._idle_timeout)

    def open_count(self) -> int:
        """Return how many memories the workspace keeps loaded."""
        return len(self._pool)

    def close(self) -> None:
        """Close the workspace and every handle that it gave out. Closing twice is fine."""
        if self._pool.close():
            self._own.close()
            if self._ours:
                self._store.close()

    def __enter__(self) -> Self:
        self._pool.require_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _own_description(self, name: str) -> Description | None:
        return catalog.own_description(self._pool.open(name, create=False))

    def _amend(self, name: str, create: bool, fields: dict[str, Any]) -> Description:
        entry = catalog.amend_own_description(
            self._pool.open(checks.memory_name(name), create=create), fields
        )
        self._catalog.put(entry)
        return entry
