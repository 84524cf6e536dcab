"""Looking for damage: `verify` and `scrub`."""

from collections.abc import Iterator

from heedful.errors import HeedfulError
from heedful.log import codec, snapshot
from heedful.shell.sync import history
from heedful.shell.sync.replica import Replica
from heedful.shell.sync.session import Session
from heedful.upkeep import dump
from heedful.upkeep.values import Scrubbed
from heedful.upkeep.verify import first_fault, index_fault

_SCRUB_PAGE = 256


def verify(session: Session) -> None:
    """Fold the whole log afresh, and compare the result with what opening from the snapshot gives."""
    store, name, indexing = session.store, session.name, session.environment.indexing
    opened, replayed = Replica(store, name, indexing), Replica(store, name, indexing, from_snapshot=False)
    while not history.same(opened.head, replayed.head):
        replayed.catch_up(opened.catch_up(opened.current_head()))
    if replayed.state.ledger.loading:
        return
    fault = first_fault(replayed.state)
    if not fault and dump.digest(opened.state) != dump.digest(replayed.state):
        fault = "the snapshot disagrees with the log"
    fault = fault or index_fault(opened.state.knowledge, replayed.state.knowledge)
    if fault:
        raise codec.corrupt(fault)


def scrub(session: Session, budget: int) -> Iterator[Scrubbed]:
    replica = session.replica
    through, log_bytes = session.read(lambda *_: (replica.position, replica.mark.log_bytes))
    saved = session.store.load_snapshot(session.name)
    total = log_bytes + (0 if saved is None else len(saved))

    def sizes() -> Iterator[int]:
        for page in replica.pages(0, through, _SCRUB_PAGE):
            for entry in page:
                codec.decode_entry(entry)
                yield codec.size(entry)
        try:
            yield from () if saved is None else snapshot.scrub(saved, budget)
        except ValueError as error:
            raise HeedfulError("corrupt", f"{error}; nothing is lost, and checkpoint() replaces it") from None

    def steps() -> Iterator[Scrubbed]:
        done = step = 0
        for size in sizes():
            if step and step + size > budget:
                yield Scrubbed(done, total)
                session.require_open()
                step = 0
            done, step = done + size, step + size
        yield Scrubbed(total, total)

    return steps()
