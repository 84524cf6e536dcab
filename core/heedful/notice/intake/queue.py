"""What waits to be read: messages until their source goes quiet, and turns until a scan or a retry."""

from collections.abc import Iterable, Sequence

import attrs
from msgspec.structs import replace

from heedful.facts import skew
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import HOUR, LATEST, SECOND
from heedful.log.events import Event
from heedful.log.records import Message, PendingRecord, TurnRecord
from heedful.log.tables import Tables
from heedful.notice.gates.privacy import refusal
from heedful.notice.intake import context, deliveries
from heedful.notice.intake.context import Held
from heedful.notice.transaction import Transaction

_LONGEST_WAIT = 60 * SECOND
_FIRST_PAUSE, _LONGEST_PAUSE = 5 * SECOND, HOUR


@attrs.frozen
class Queued:
    """Turns of one conversation that were waiting. Another worker may settle some of them meanwhile."""

    held: Sequence[Held]

    @property
    def turns(self) -> list[TurnRecord]:
        return [turn for _, turn in self.held]

    def context(self, tables: Tables, knowledge: Knowledge, now: int) -> list[TurnRecord]:
        first, turn = self.held[0]
        said, earlier = turn.message, context.held(tables, turn.conversation, now)
        if said.thread is not None and said.owner is None and not turn.alone:
            earlier = context.kept(knowledge.facts, said.thread, said.audience, now) | earlier
        return context.last(earlier, first)

    def take(self, tx: Transaction, *, waits: bool) -> dict[int, Held]:
        taken = {}
        for number, (id, _) in enumerate(self.held):
            if (turn := tx.turns.get(id)) is not None and turn.due is not None:
                tx.turns.drop(id)
                if refusal(tx.tables, tx.policy, turn.message) is None:
                    taken[number] = id, turn
        return taken


def wait(tx: Transaction, turns: Iterable[Held], *, failed: bool) -> None:
    """Queue *turns*. After a failure the first retry is due at once, and each pause is then doubled."""
    for id, turn in turns:
        tries = turn.attempts if failed else 0
        pause = min(_FIRST_PAUSE << min(tries - 1, 16), _LONGEST_PAUSE) if tries else 0
        tx.turns[id] = replace(turn, due=min(tx.now + pause, LATEST), attempts=turn.attempts + failed)


def observe(tables: Tables, message: Message, quiet_seconds: float, now: int) -> tuple[list[Event], int]:
    """Hold *message* until its source goes quiet. Return its id, which its later wordings share."""
    if (settled := deliveries.settled_as(tables, message)) is not None:
        return [], settled
    id, first_seen = deliveries.pending_like(tables, message), now
    if id is None:
        id = tables.next_activity
    else:
        waiting = tables.pending.rows[id]
        if deliveries.digests(waiting.message) == deliveries.digests(message):
            return [], id
        first_seen = waiting.first_seen
    due = min(now + round(quiet_seconds * SECOND), first_seen + _LONGEST_WAIT)
    record = PendingRecord(message, deliveries.origin_of(message), first_seen, due)
    return [tables.pending.put_event(id, record, now)], id


def due_messages(tables: Tables, now: int) -> list[tuple[int, PendingRecord]]:
    return [(id, waiting) for id, waiting in tables.pending.in_order() if _due_at(waiting, now) <= now]


def due_turns(tables: Tables, now: int, conversation: str | None = None) -> list[list[Held]]:
    """The turns to read now, by conversation. Those that have failed before are apart."""
    found: dict[tuple[int, str], list[Held]] = {}
    for id in tables.turns.find("waiting" if conversation is None else (conversation, "waiting")):
        turn = tables.turns.rows[id]
        if turn.due is not None and (turn.due <= now or turn.due > now + _LONGEST_PAUSE):  # A wrong clock's.
            found.setdefault((turn.attempts, turn.conversation), []).append((id, turn))
    return list(found.values())


def failed_turns(tables: Tables, now: int) -> list[list[Held]]:
    """Those of the turns that are due on which the extractor has failed before."""
    due = due_turns(tables, now) if tables.turns.has("failed") else []
    return [turns for turns in due if turns[0][1].attempts]


def next_due(tables: Tables, now: int) -> int | None:
    turns = (tables.turns.rows[id].due for id in tables.turns.find("waiting"))
    messages = (_due_at(waiting, now) for waiting in tables.pending.rows.values())
    return min((time for time in (*turns, *messages) if time is not None), default=None)


def _due_at(waiting: PendingRecord, now: int) -> int:
    """A message that a fast clock queued is due at once."""
    return now if skew.is_ahead(waiting.first_seen, now) else waiting.due
