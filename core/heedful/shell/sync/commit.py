"""Appending exactly once, whatever becomes of the reply."""

import os
import time
from collections.abc import Sequence

from heedful.errors import HeedfulError
from heedful.log import codec
from heedful.log.events import Created, Event, Modelled
from heedful.ports import Entry, Head, MemoryStore

_PAUSES = (0.0, 0.1, 0.5, 1.5)


def prepare(store: MemoryStore, head: Head | None, events: Sequence[Event]) -> list[Entry]:
    if len(events) > store.max_batch:
        raise HeedfulError(
            "limit_exceeded",
            f"this write needs {len(events)} log entries, but the store takes {store.max_batch}; split it",
        )
    events[0].skeleton.commit = os.urandom(8).hex()
    return codec.encode_entries(events, 0 if head is None else head.position)


def append(store: MemoryStore, name: str, head: Head | None, entries: Sequence[Entry]) -> Head | None:
    """A head that includes *entries*, or None if another writer came first."""
    try:
        return store.append(name, head, entries) or after_refusal(store, name, entries)
    except HeedfulError as error:
        if error.code != "outcome_unknown":
            raise
        return after_silence(store, name, head, entries, error)


def after_refusal(store: MemoryStore, name: str, entries: Sequence[Entry]) -> Head | None:
    """A store that repeats an append itself may be refused because of its own first attempt."""
    try:
        found, now = store.read(name, entries[0].position - 1, 1), store.head(name)
    except HeedfulError as error:
        raise _unknown(str(error)) from error
    return now if found and found[0].skeleton == entries[0].skeleton else None


def after_silence(
    store: MemoryStore, name: str, head: Head | None, entries: Sequence[Entry], silence: HeedfulError
) -> Head | None:
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            if after := store.append(name, head, entries):
                return after
            if after := after_refusal(store, name, entries):
                # After a failed fsync they can be read but may not last. An append that succeeds saves both.
                store.append(name, after, prepare(store, after, [Event(Created())]))
            return after
        except HeedfulError:
            continue
    raise silence


def create(store: MemoryStore, name: str, dim: int | None) -> None:
    """Make the memory exist, unless another process just has."""
    events = [Event(Created())] + ([] if dim is None else [Event(Modelled(0, None, dim, active=True))])
    append(store, name, None, prepare(store, None, events))


def _unknown(cause: str) -> HeedfulError:
    return HeedfulError(
        "outcome_unknown", f"the write may have landed; repeat it with the same request_id ({cause})"
    )
