"""Holds a replica at one generation, and still hides what is forgotten later."""

from heedful.errors import HeedfulError
from heedful.log import codec
from heedful.log.events import Event
from heedful.ports import Head
from heedful.shell.sync import history
from heedful.shell.sync.replica import Replica


class Pin:
    """Not thread-safe: the caller holds the state lock."""

    def __init__(self, replica: Replica) -> None:
        assert replica.head is not None
        self._replica, self._store, self._name = replica, replica.store, replica.name
        self._pinned = self._seen = replica.head  # The log was searched for forgetting as far as `_seen`.
        # An erasure may remove the anchor, but never the entry of a fact or an edge.
        knowledge = replica.state.knowledge
        last_rows = (rows.position.values[-1:].tolist() for rows in (knowledge.facts, knowledge.edges))
        self._last_row = max((position for some in last_rows for position in some), default=1)
        self._last_row_stamp = self._stamp_at(self._last_row)

    def honour_forgetting(self, head: Head | None) -> None:
        if head is None or head.log_id != self._pinned.log_id:
            raise HeedfulError(
                "not_found", f"the memory {self._name!r} was deleted after this handle pinned it"
            )
        if self._replica.head is None:
            raise _lost("the process forked while another thread was using this handle")
        if history.same(head, self._seen):
            return
        if not self._is_in_log():
            raise _lost("the store was put back to an earlier state")
        start = self._seen if self._stamp_at(self._seen.position) == self._seen.stamp else self._pinned
        for page in self._replica.pages(start.position, head.position):
            self._replica.state.honour_forgetting(Event(codec.decode_skeleton(entry)) for entry in page)
        self._seen = head

    def _is_in_log(self) -> bool:
        mark = self._replica.mark
        if found := self._stamp_at(mark.anchor):
            return found == mark.anchor_stamp
        was_removed = self._replica.current_head().position > mark.anchor
        return was_removed and self._stamp_at(self._last_row) == self._last_row_stamp

    def _stamp_at(self, position: int) -> bytes:
        return history.stamp_at(self._store, self._name, position)


def _lost(cause: str) -> HeedfulError:
    return HeedfulError("conflict", f"the pinned generation is gone, because {cause}; call refresh()")
