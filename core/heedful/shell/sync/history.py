"""Tells whether a log still holds the history that a state was folded from.

A restore or a failover rewinds a log under the same id, and other writers then use its positions
again. So a position alone proves nothing. An entry with a random commit id does: its writer had
folded all that lies before it, so a log that holds that entry holds the same history up to there.
"""

from collections.abc import Sequence

import msgspec

from heedful.log import codec
from heedful.log.events import Event
from heedful.ports import Entry, Head, MemoryStore


class Mark(msgspec.Struct):
    """Ties a state to the log that it was folded from. A snapshot stores it.

    *stamp* is of the last entry folded. The *anchor* is the last of them that has a commit id,
    which is the same entry unless an older release wrote it. *log_bytes* counts erased bytes too.
    """

    log_id: str | None = None
    stamp: bytes = b""
    log_bytes: int = 0
    anchor: int = 0
    anchor_stamp: bytes = b""

    def advance(self, events: Sequence[Event], entries: Sequence[Entry]) -> None:
        self.stamp = entries[-1].stamp
        self.log_bytes += sum(map(codec.size, entries))
        for event, entry in zip(reversed(events), reversed(entries), strict=True):
            if event.skeleton.commit:
                self.anchor, self.anchor_stamp = entry.position, entry.stamp
                break

    def is_anchor(self, entry: Entry) -> bool:
        return (entry.position, entry.stamp) == (self.anchor, self.anchor_stamp)

    def is_in(self, store: MemoryStore, name: str) -> bool:
        """Whether the log holds the anchor. One that an erasure removed cannot be checked, so it fails."""
        return not self.anchor or stamp_at(store, name, self.anchor) == self.anchor_stamp


def stamp_at(store: MemoryStore, name: str, position: int) -> bytes:
    """The stamp of the entry at *position*, which is empty if there is none."""
    found = store.read(name, position - 1, 1)
    return found[0].stamp if found and found[0].position == position else b""


def stamped(store: MemoryStore, name: str, head: Head | None) -> Head | None:
    """*head* with its stamp, which costs one read on a store that does not give stamps itself."""
    if head is None or head.stamp:
        return head
    return Head(head.log_id, head.position, head.erasures, stamp_at(store, name, head.position))


def same(one: Head | None, other: Head | None) -> bool:
    """Equality of heads leaves out their stamps, and this does not."""
    return one is not None and other is not None and one == other and one.stamp == other.stamp
