"""The same verbs as coroutines. Each runs its blocking twin on a thread, so no rule is written twice."""

import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from contextvars import copy_context
from datetime import datetime, tzinfo
from functools import cache, partial, update_wrapper, wraps
from itertools import islice
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, ParamSpec, Self, TypeVar

from heedful.facts.values import Remembered
from heedful.ports import MemoryStore
from heedful.shell import opening
from heedful.shell.memory import Memory
from heedful.shell.workspace import Workspace

if TYPE_CHECKING:
    from concurrent.futures import Executor

P = ParamSpec("P")
T = TypeVar("T")
Blocking_co = TypeVar("Blocking_co", bound=Memory | Workspace, covariant=True)
Blocking = TypeVar("Blocking")
_Lane = Literal["read", "write"]
_MOST_HINTED = 1000


@cache
def _threads(lane: _Lane) -> "Executor":
    """Two pools, so that writers queued behind a slow store take no thread from a recall."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(64, f"heedful-{lane}")


if hasattr(os, "register_at_fork"):  # A forked child has the pools, but none of their threads.
    os.register_at_fork(after_in_child=_threads.cache_clear)


async def _off_loop(lane: _Lane, call: Callable[[], T]) -> T:
    """Once begun, the call runs to its end even if its caller is cancelled: a write is whole or absent."""
    import asyncio

    return await asyncio.get_running_loop().run_in_executor(_threads(lane), copy_context().run, call)


class _Twin(Generic[Blocking_co]):
    def __init__(self, blocking: Blocking_co) -> None:
        self._blocking = blocking

    async def close(self) -> None:
        await _off_loop("write", self._blocking.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _twin(
    lane: _Lane, verb: Callable[Concatenate[Any, P], T]
) -> Callable[Concatenate[_Twin[Any], P], Coroutine[Any, Any, T]]:
    @wraps(verb)
    async def call(self: _Twin[Any], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _off_loop(lane, partial(verb, self._blocking, *args, **kwargs))

    return call


def _with_hints(
    verb: Callable[Concatenate[Memory, P], list[Remembered]],
) -> Callable[Concatenate[Memory, P], list[Remembered]]:
    """A batch finds its hints when they are first read, which would be on the event loop."""

    @wraps(verb)
    def call(self: Memory, /, *args: P.args, **kwargs: P.kwargs) -> list[Remembered]:
        batch = verb(self, *args, **kwargs)
        if len(batch) > _MOST_HINTED:
            return batch
        return [Remembered(each.id, each.similar, each.degraded) for each in batch]

    return call


def _stream(
    verb: Callable[Concatenate[Memory, P], Iterator[T]], step: int = 512
) -> Callable[Concatenate[_Twin[Memory], P], AsyncIterator[T]]:
    @wraps(verb)
    async def stream(self: _Twin[Memory], /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = await _off_loop("read", partial(verb, self._blocking, *args, **kwargs))
        while some := await _off_loop("read", lambda: list(islice(items, step))):
            for item in some:
                yield item

    return stream


class AsyncMemory(_Twin[Memory]):
    """A `Memory` whose verbs are awaited, and whose streams are read with `async for`."""

    @property
    def name(self) -> str:
        return self._blocking.name

    @property
    def store(self) -> MemoryStore:
        return self._blocking.store

    @property
    def read_only(self) -> bool:
        return self._blocking.read_only

    @property
    def now(self) -> datetime:
        return self._blocking.now

    @property
    def timezone(self) -> tzinfo:
        return self._blocking.timezone

    @property
    def limited(self) -> bool:
        return self._blocking.limited

    @wraps(Memory.as_user)
    def as_user(self, user: str | None) -> "AsyncMemory":
        return AsyncMemory(self._blocking.as_user(user))

    @wraps(Memory.shared_only)
    def shared_only(self) -> "AsyncMemory":
        return AsyncMemory(self._blocking.shared_only())

    remember = _twin("write", Memory.remember)
    remember_many = _twin("write", _with_hints(Memory.remember_many))
    revise = _twin("write", Memory.revise)
    correct = _twin("write", Memory.correct)
    end = _twin("write", Memory.end)
    undo_end = _twin("write", Memory.undo_end)
    outdated = _twin("read", Memory.outdated)
    confirm_outdated = _twin("write", Memory.confirm_outdated)
    reject_outdated = _twin("write", Memory.reject_outdated)
    alias = _twin("write", Memory.alias)
    unalias = _twin("write", Memory.unalias)
    erase = _twin("write", Memory.erase)
    opt_out = _twin("write", Memory.opt_out)
    opt_in = _twin("write", Memory.opt_in)
    forget = _twin("write", Memory.forget)
    forget_entity = _twin("write", Memory.forget_entity)
    forget_actor = _twin("write", Memory.forget_actor)
    forget_source = _twin("write", Memory.forget_source)
    forget_thread = _twin("write", Memory.forget_thread)
    take_back = _twin("write", Memory.take_back)
    link = _twin("write", Memory.link)
    unlink = _twin("write", Memory.unlink)
    observe = _twin("write", Memory.observe)
    notice_turns = _twin("write", Memory.notice_turns)
    observe_turns = _twin("write", Memory.observe_turns)
    scan = _twin("write", Memory.scan)
    notice = _twin("write", Memory.notice)
    propose = _twin("write", Memory.propose)
    mask = _twin("read", Memory.mask)
    set_policy = _twin("write", Memory.set_policy)
    approve = _twin("write", Memory.approve)
    dismiss = _twin("write", Memory.dismiss)
    reopen = _twin("write", Memory.reopen)
    dismiss_entity = _twin("write", Memory.dismiss_entity)
    undismiss = _twin("write", Memory.undismiss)
    research = _twin("write", Memory.research)
    claim_job = _twin("write", Memory.claim_job)
    finish_job = _twin("write", Memory.finish_job)
    checkpoint = _twin("write", Memory.checkpoint)
    maintain = _twin("write", Memory.maintain)
    load = _twin("write", Memory.load)

    recall = _twin("read", Memory.recall)
    context = _twin("read", Memory.context)
    get = _twin("read", Memory.get)
    tags_of = _twin("read", Memory.tags_of)
    history = _twin("read", Memory.history)
    sources = _twin("read", Memory.sources)
    facts = _twin("read", Memory.facts)
    edges = _twin("read", Memory.edges)
    entities = _twin("read", Memory.entities)
    aliases = _twin("read", Memory.aliases)
    resolve = _twin("read", Memory.resolve)
    held_about = _twin("read", Memory.held_about)
    was_erased = _twin("read", Memory.was_erased)
    tags = _twin("read", Memory.tags)
    stats = _twin("read", Memory.stats)
    export_page = _twin("read", Memory.export_page)
    outcomes = _twin("read", Memory.outcomes)
    policy = _twin("read", Memory.policy)
    inbox = _twin("read", Memory.inbox)
    dismissals = _twin("read", Memory.dismissals)
    jobs = _twin("read", Memory.jobs)
    path = _twin("read", Memory.path)
    config_warnings = _twin("read", Memory.config_warnings)
    generation = _twin("read", Memory.generation)
    was_done = _twin("read", Memory.was_done)
    refresh = _twin("read", Memory.refresh)
    verify = _twin("read", Memory.verify)
    dump = _twin("read", Memory.dump)

    export = _stream(Memory.export)
    export_edges = _stream(Memory.export_edges)
    changes = _stream(Memory.changes)
    scrub = _stream(Memory.scrub, step=1)


class AsyncWorkspace(_Twin[Workspace]):
    """A `Workspace` whose verbs are awaited."""

    async def open(self, name: str, create: bool = True, *, at_once: bool = False) -> AsyncMemory:
        return AsyncMemory(
            await _off_loop("read", partial(self._blocking.open, name, create, at_once=at_once))
        )

    async def scopes(self, memories: Iterable[str]) -> AsyncMemory:
        return AsyncMemory(self._blocking.scopes(memories))

    async def for_user(self, id: str, create: bool = True) -> AsyncMemory:
        return AsyncMemory(await _off_loop("read", partial(self._blocking.for_user, id, create)))

    async def reserved(self, purpose: str, create: bool = True) -> AsyncMemory:
        return AsyncMemory(await _off_loop("read", partial(self._blocking.reserved, purpose, create)))

    describe = _twin("write", Workspace.describe)
    archive = _twin("write", Workspace.archive)
    erase = _twin("write", Workspace.erase)
    delete = _twin("write", Workspace.delete)
    scan = _twin("write", Workspace.scan)
    maintain = _twin("write", Workspace.maintain)
    reindex = _twin("write", Workspace.reindex)
    close_idle = _twin("write", Workspace.close_idle)

    list = _twin("read", Workspace.list)
    context = _twin("read", Workspace.context)
    recall = _twin("read", Workspace.recall)
    entries = _twin("read", Workspace.entries)
    held_about = _twin("read", Workspace.held_about)
    find = _twin("read", Workspace.find)
    verify = _twin("read", Workspace.verify)
    open_count = _twin("read", Workspace.open_count)


def _opener(
    opener: Callable[P, Blocking], twin: Callable[[Blocking], T], name: str
) -> Callable[P, Coroutine[Any, Any, T]]:
    async def open(*args: P.args, **kwargs: P.kwargs) -> T:
        return twin(await _off_loop("read", partial(opener, *args, **kwargs)))

    update_wrapper(open, opener, assigned=(), updated=())
    open.__name__ = open.__qualname__ = name
    open.__doc__ = f"`{opener.__name__}`, without blocking the event loop."
    return open


open_async = _opener(opening.open, AsyncMemory, "open_async")
open_workspace_async = _opener(Workspace, AsyncWorkspace, "open_workspace_async")
