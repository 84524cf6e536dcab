"""What a log's events mean to a host that follows them."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from heedful.facts.times import to_datetime
from heedful.facts.values import Edge, Fact
from heedful.log import events as log
from heedful.log import records
from heedful.log.events import Event
from heedful.state import State


class Change(msgspec.Struct, frozen=True):
    """Something of this *kind* happened to the fact, edge, activity, suggestion or job of this *id*.

    *fact* and *edge* are as they stand now, and None if forgotten.
    """

    generation: int
    kind: str
    id: int
    at: datetime
    fact: Fact | None = None
    edge: Edge | None = None


_FACT_KINDS = ("remembered", "revised", "corrected", "ended")
_EDGE_KINDS = ("linked", "unlinked")
_RECORD_KINDS: dict[log.Table, str] = {
    "pending": "observed",
    "outcome": "settled",
    "dismissal": "silenced",
    "policy": "policy_changed",
}


def changes_of(state: State, event: Event) -> Iterator[Change]:
    facts, edges = state.knowledge.facts, state.knowledge.edges
    for kind, id in _kinds(event):
        yield Change(
            event.position,
            kind,
            id,
            to_datetime(event.skeleton.at),
            facts.fact(id) if kind in _FACT_KINDS and id in facts else None,
            edges.edge(id) if kind in _EDGE_KINDS and id in edges else None,
        )


def _kinds(event: Event) -> Iterator[tuple[str, int]]:
    match event.skeleton, event.payload:
        case log.Stated(id=id, revises=revises, corrects=corrects), _:
            yield ("remembered" if revises is None else "corrected" if corrects else "revised"), id
        case log.Ended(id=id), _:
            yield "ended", id
        case log.Linked(id=id), _:
            yield "linked", id
        case log.Unlinked(id=id), _:
            yield "unlinked", id
        case log.Forgot(copy=False) as forgot, _:
            yield from (("forgot", id) for id in forgot.facts)
            yield from (("forgot_edge", id) for id in forgot.edges)
            yield from (
                (f"forgot_{table}", id) for table, id in forgot.records if table in ("suggestion", "job")
            )
        case log.Put(id=id), records.SuggestionRecord(standing=standing):
            yield ("suggested" if standing == "open" else standing), id
        case log.Put(id=id), records.JobRecord(status=status):
            yield f"job_{status}", id
        case log.Put(table=table, id=id), _ if table in _RECORD_KINDS:
            yield _RECORD_KINDS[table], id
        case log.Dropped(table="dismissal", id=id), _:
            yield "unsilenced", id
