"""A state as a snapshot, and back."""

import attrs
import numpy as np

from heedful.facts.knowledge import Indexing
from heedful.log import snapshot
from heedful.ports import MemoryStore
from heedful.shell.sync.history import Mark
from heedful.state import State


@attrs.frozen(kw_only=True)
class Restored:
    state: State
    mark: Mark


def capture(state: State, mark: Mark) -> list[bytes]:
    """The chunks of a snapshot. Later changes to the state do not touch them."""
    return snapshot.write(snapshot.nest(replica={"mark": snapshot.pack(mark)}, state=state.save()))


def restore(data: memoryview | None, indexing: Indexing) -> Restored | None:
    """None if *data* is no snapshot that this process can use."""
    arrays = None if data is None else snapshot.read(data)
    if arrays is None:
        return None
    state = State(indexing)
    try:
        usable = state.load(snapshot.part(arrays, "state"))
        return Restored(state=state, mark=snapshot.unpack(arrays["replica.mark"], Mark)) if usable else None
    except (LookupError, ValueError, TypeError):
        return None


def stored(store: MemoryStore, name: str, log_id: str, indexing: Indexing) -> Restored | None:
    """The store's snapshot, unless it is of another history than the log's, as it can be after a restore."""
    saved = restore(store.load_snapshot(name), indexing)
    if saved is None or saved.mark.log_id != log_id or not saved.mark.anchor:
        return None
    return saved if saved.mark.is_in(store, name) else None


def is_same(data: memoryview | None, chunks: list[bytes]) -> bool:
    """Whether *data* holds the state captured as *chunks*. Their counts of bytes read may differ."""
    old, new = None if data is None else snapshot.read(data), snapshot.read(memoryview(b"".join(chunks)))
    if not old or not new or old.keys() != new.keys():
        return False
    marks = [snapshot.unpack(arrays["replica.mark"], Mark) for arrays in (old, new)]
    return len({(mark.log_id, mark.anchor_stamp) for mark in marks}) == 1 and all(
        np.array_equal(old[name], new[name]) for name in new if name != "replica.mark"
    )


def copy(chunks: list[bytes], indexing: Indexing) -> State:
    """The state that was captured as *chunks*. It shares nothing with the original, and has no waste."""
    restored = restore(memoryview(b"".join(chunks)), indexing)
    assert restored is not None
    return restored.state
