"""Writing a whole state into an empty memory, so that it appears at once or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from heedful.errors import HeedfulError
from heedful.log.events import Created, Event, Loading, Put
from heedful.ports import Head
from heedful.shell.sync import commit
from heedful.shell.sync.replica import Replica
from heedful.shell.sync.session import Session
from heedful.state import State
from heedful.upkeep import dump

_MOST_ENTRIES = 20_000
_MOST_BYTES = 2 * 1024 * 1024  # Well within any store's limit on one transaction.


def needed(session: Session, digest: str) -> bool:
    """False if the memory was loaded from this very content. It is a conflict if it holds anything else."""
    return session.read(lambda state, _: _needed(state, session.name, digest))


def install(session: Session, source: State) -> bool:
    session.require_writable()
    discard_unfinished(session)
    digest = dump.digest(source)

    def begin(state: State, _: int) -> tuple[list[Event], Head | None]:
        return (
            ([Event(Loading())], session.replica.head) if _needed(state, session.name, digest) else ([], None)
        )

    before = session.write(begin)
    if before is None:
        return False
    head: Head | None = Head(before.log_id, before.position + 1)
    try:
        for chunk in _chunks(dump.encoded(source), min(_MOST_ENTRIES, session.store.max_batch)):
            head = commit.append(
                session.store, session.name, head, commit.prepare(session.store, head, chunk)
            )
            if head is None:
                break
    except BaseException:
        with suppress(HeedfulError):
            discard_unfinished(session, before.log_id)
        raise
    if head is None:
        raise HeedfulError("conflict", "another process discarded this load; run one at a time")
    session.shared.checkpoint()
    return True


def discard_unfinished(session: Session, own_log_id: str | None = None) -> None:
    """Make the memory again, with the policy and the description that it had before the load."""
    store, name, replica = session.store, session.name, session.replica
    while True:
        began, head = session.read(lambda *_: (replica.state.ledger.loading, replica.head))
        if not began or head is None or own_log_id not in (None, head.log_id):
            return
        # Someone else's load may still be running. Appending an entry makes its next chunk fail.
        if own_log_id or commit.append(store, name, head, commit.prepare(store, head, [Event(Loading())])):
            break
    before = Replica(store, name, replica.indexing, from_snapshot=False)
    before.catch_up(Head(head.log_id, began - 1))
    records = [event for event, _ in dump.encoded(before.state) if isinstance(event.skeleton, Put)]
    store.drop(name)
    commit.append(store, name, None, commit.prepare(store, None, [Event(Created()), *records]))


def _needed(state: State, name: str, digest: str) -> bool:
    if state.ledger.loaded == digest:
        return False
    has_records = any(
        rows.next_id for table, rows in state.tables.by_name.items() if table not in ("policy", "about")
    )
    if len(state.knowledge.facts) or len(state.knowledge.edges) or has_records:
        raise HeedfulError(
            "conflict", f"the memory {name!r} is not empty, and a dump keeps its ids; load into a new one"
        )
    return True


def _chunks(encoded: Iterable[tuple[Event, bytes]], most: int) -> Iterator[list[Event]]:
    chunk: list[Event] = []
    size = 0
    for event, line in encoded:
        chunk.append(event)
        size += len(line)
        if len(chunk) == most or size > _MOST_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
