"""Decides which records of the noticing tables are no longer needed, and orders them erased."""

from collections.abc import Iterator

from heedful.facts.times import DAY
from heedful.log.events import Event, Swept
from heedful.notice.tables import Tables
from heedful.state import Erasure, State

OUTCOMES_KEPT = 256  # Outcomes are also how a repeated delivery is recognised.
# A settled suggestion stays, without its text, for the quota and so that a late second approval is harmless.
_SETTLED_KEPT_FOR = DAY


def sweep(state: State, now: int) -> list[Event]:
    spent = set(_spent(state.tables, now))
    if not spent and state.ledger.due == Erasure():
        return []
    keep = sorted(set(state.tables.positions()) - spent)
    return [Event(Swept(state.ledger.clock, tuple(keep), state.ledger.permanent, state.tables.next_ids))]


def ordered(state: State) -> tuple[int, Erasure]:
    """The position of the last unfinished sweep, or 0, and what the unfinished sweeps ordered erased."""
    orders = state.ledger.ordered
    return max(orders, default=0), Erasure(
        sorted({position for order in orders.values() for position in order.payloads}),
        sorted({position for order in orders.values() for position in order.entries}),
    )


def _spent(tables: Tables, now: int) -> Iterator[int]:
    open_ids = {id for id, record in tables.suggestions.rows.items() if record.standing == "open"}
    evidence = {activity for id in open_ids for activity in tables.heard.find(id)}
    for id in tables.heard.rows.keys() - evidence:
        yield tables.heard.positions[id]
    for id in tables.proposals.rows.keys() - open_ids:
        yield tables.proposals.positions[id]
    for id, record in tables.suggestions.rows.items():
        if record.settled_at is not None and record.settled_at < now - _SETTLED_KEPT_FOR:
            yield tables.suggestions.positions[id]
    for id in sorted(tables.outcomes.rows.keys() - evidence)[:-OUTCOMES_KEPT]:
        yield tables.outcomes.positions[id]
