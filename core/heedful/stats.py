"""A memory in numbers."""

from heedful.facts.times import PRESENT, optional_datetime
from heedful.log.records import NOT_OFFERED
from heedful.notice.gates.privacy import PUBLIC
from heedful.notice.intake import queue
from heedful.state import State
from heedful.upkeep.values import Stats


def count(state: State, now: int) -> Stats:
    knowledge, tables = state.knowledge, state.tables
    facts, space = knowledge.facts, knowledge.space
    due = queue.next_due(tables, now)
    shared = [
        each for id in tables.suggestions.find("open") if PUBLIC.sees(each := tables.suggestions.rows[id])
    ]
    waiting = sum(each.created_at == NOT_OFFERED for each in shared)
    return Stats(
        facts=int(facts.listed.values.sum()),
        live_facts=int(facts.mask(PRESENT, now).sum()),
        forgotten=int((~facts.kept.values & ~facts.turn.values).sum()),
        edges=int(knowledge.edges.mask(PRESENT, now).sum()),
        entities=len(knowledge.entities.canonical()),
        tags=len(facts.tags.numbers),
        vectors=0 if space is None else int(space.held.values.sum()),
        model=None if space is None else space.model,
        dim=None if space is None else space.dim,
        pending=len(tables.pending.rows) + tables.turns.count("waiting"),
        next_due=optional_datetime(due),
        suggestions=len(shared) - waiting,
        jobs=len(tables.jobs.rows),
        generation=state.ledger.position,
        turns=int(facts.turns(PRESENT, now).sum()),
        waiting=waiting,
    )
