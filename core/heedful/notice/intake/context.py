"""The last few turns of each thread, which are context for the next. One that is not kept is held a while."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from heedful.checks import MAX_TEXT_BYTES
from heedful.facts.table import FactTable
from heedful.facts.times import HOUR, LATEST
from heedful.log.records import Message, Role, TurnRecord
from heedful.log.tables import Tables
from heedful.notice.transaction import Transaction

CONTEXT_TURNS = 8
HELD_FOR = HOUR
_LONGEST_HELD = 2000  # In characters, from the end, where a question would be.

Held = tuple[int, TurnRecord]


def held(tables: Tables, conversation: str, now: int) -> dict[int, TurnRecord]:
    """The turns of a conversation that are held, or that wait to be read."""
    ids = tables.turns.find((conversation, "held")) + tables.turns.find((conversation, "waiting"))
    return {id: turn for id in ids if not _is_over(turn := tables.turns.rows[id], now)}


def kept(facts: FactTable, thread: str, audience: str, now: int) -> dict[int, TurnRecord]:
    """The last kept turns of a thread that are for just this *audience*."""
    ids = facts.audience.only(facts.turns_of(thread), audience)
    turns = {}
    for id in ids[facts.valid_to.values[ids] > now][-CONTEXT_TURNS:].tolist():
        body, at = facts.body(id), facts.valid_from.values.item(id)
        role: Role = "assistant" if facts.reply.values[id] else "user"
        text, actor = body.text[-_LONGEST_HELD:], body.source.actor if body.source else None
        message = Message(text, actor, role, None, None, "room", at, thread)
        turns[facts.activity.values.item(id)] = TurnRecord(message, role, "")
    return turns


def last(turns: dict[int, TurnRecord], before: int | None = None) -> list[TurnRecord]:
    ids = sorted(id for id in turns if before is None or id < before)
    return [turns[id] for id in ids[-CONTEXT_TURNS:]]


def hold(tx: Transaction, conversation: str, turns: Sequence[Held]) -> None:
    """These turns have been read. The last few of their thread stay as context, and all else goes."""
    before = tx.turns.find((conversation, "held"))
    is_thread = any(turn.message.thread is not None and not turn.alone for _, turn in turns)
    staying = set(sorted({*before, *dict(turns)})[-CONTEXT_TURNS:]) if is_thread else set()
    for id in before:
        if id not in staying:
            tx.turns.drop(id)
    for id, turn in turns:
        is_kept_whole = turn.kept is not None and len(turn.message.text.encode()) <= MAX_TEXT_BYTES
        if id in staying and not is_kept_whole:
            tx.turns[id] = as_context(turn, tx.now)


def as_context(turn: TurnRecord, now: int) -> TurnRecord:
    message = replace(turn.message, text=turn.message.text[-_LONGEST_HELD:])
    return TurnRecord(message, turn.role, turn.conversation, turn.kept, until=min(now + HELD_FOR, LATEST))


def expiring(tables: Tables) -> Iterator[tuple[int, int]]:
    """When each turn that is held as context may go, and its position."""
    for id, turn in tables.turns.rows.items():
        if turn.until is not None:
            yield turn.until, tables.turns.positions[id]


def _is_over(turn: TurnRecord, now: int) -> bool:
    return turn.until is not None and not now < turn.until <= now + 2 * HELD_FOR
