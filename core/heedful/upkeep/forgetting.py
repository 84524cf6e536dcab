"""Everything that goes when a fact, an entity, a person or a message is forgotten."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import numpy as np

from heedful.facts.columns import NONE
from heedful.log.events import Event, Forgot, Source, Table
from heedful.log.records import Activity, JobRecord
from heedful.notice.privacy import owner_digest
from heedful.state import State
from heedful.text.names import Gazetteer, mention_key, name_key
from heedful.text.ordinary import names_in

_IDS_PER_EVENT = 10_000
_Decision = tuple[list[Event], int]  # The events, and how many facts they forget.
_Records = set[tuple[Table, int]]


def fact(state: State, id: int, history: bool, now: int) -> _Decision:
    return _forget(state, now, state.knowledge.facts.chain(id) if history else [id])


def entity(state: State, name: str, now: int) -> _Decision:
    knowledge, tables, key = state.knowledge, state.tables, mention_key(name)
    number = knowledge.entities.find(name)
    named = Gazetteer([name])
    activities = _activities(state, lambda said: _is(said.actor, name) or bool(names_in(said.text, named)))
    activities.update(
        id for id, heard in tables.heard.rows.items() if key in (m.key for m in heard.finding.entities)
    )
    activities.update(
        tables.suggestions.rows[id].activity
        for id, proposal in tables.proposals.rows.items()
        if _is(proposal.entity, name)
    )
    records = _jobs(
        state,
        lambda job: (
            _is(job.actor, name) or key in map(mention_key, job.entities) or bool(names_in(job.text, named))
        ),
    )
    records.update(("dismissal", id) for id in tables.dismissals.find(key))
    facts = _noticed_as(state, key)
    if number is None:
        return _forget(state, now, sorted(facts), (), activities, records)
    facts.update(knowledge.facts.by_entity[number].tolist())
    return _forget(state, now, sorted(facts), knowledge.edges.by_entity[number].tolist(), activities, records)


def actor(state: State, name: str, now: int) -> _Decision:
    records = _jobs(state, lambda job: _is(job.actor, name) or _is(job.by, name))
    owner = owner_digest(name)
    records.update(
        ("dismissal", id) for id, each in state.tables.dismissals.rows.items() if each.owner == owner
    )
    facts = _sourced(state, lambda source: _is(source.actor, name))
    return _forget(state, now, facts, (), _activities(state, lambda said: _is(said.actor, name)), records)


def source(state: State, source_id: str, now: int) -> _Decision:
    facts = _sourced(state, lambda source: source.source_id == source_id)
    activities = _activities(state, lambda said: said.source_id == source_id)
    return _forget(state, now, facts, (), activities, _jobs(state, lambda job: job.source_id == source_id))


def forgot_events(
    facts: Sequence[int], edges: Sequence[int], records: Sequence[tuple[Table, int]], now: int
) -> Iterator[Event]:
    for start in range(0, max(len(facts), len(edges), len(records)), _IDS_PER_EVENT):
        some = slice(start, start + _IDS_PER_EVENT)
        for copy in False, True:
            yield Event(Forgot(now, tuple(facts[some]), tuple(edges[some]), tuple(records[some]), copy))


def _forget(
    state: State,
    now: int,
    facts: Iterable[int],
    edges: Iterable[int] = (),
    activities: Collection[int] = (),
    records: Iterable[tuple[Table, int]] = (),
) -> _Decision:
    """Forget these, the edges that the facts vouch for, and every record made from the activities."""
    knowledge, tables = state.knowledge, state.tables
    facts = [id for id in facts if id in knowledge.facts]
    vouched = np.flatnonzero(np.isin(knowledge.edges.provenance.values, facts)).tolist()
    edges = sorted({id for id in (*edges, *vouched) if id in knowledge.edges})
    sources = [source for id in facts if (source := knowledge.facts.body(id).source)]
    activities = {*activities, *(source.activity for source in sources)}
    suggestions = {source.suggestion for source in sources if source.suggestion is not None}
    if activities:
        suggestions.update(id for id, each in tables.suggestions.rows.items() if each.activity in activities)
    gone: _Records = set(records)
    for id in activities:
        gone.update((("pending", id), ("heard", id)))
    for id in suggestions:
        gone.update((("suggestion", id), ("proposal", id)))
        gone.update(("job", job) for job in tables.jobs.find(id))
        gone.update(  # Other evidence for it may say the same, and now supports no suggestion.
            ("heard", each)
            for each in tables.heard.find(id)
            if suggestions.issuperset(tables.heard.rows[each].suggestions)
        )
    # Records that are already gone are named too, since a pinned handle or a damaged log may still hold them.
    return list(forgot_events(facts, edges, sorted(gone), now)), len(facts)


def _is(actor: str | None, name: str) -> bool:
    return actor is not None and name_key(actor) == name_key(name)


def _sourced(state: State, matches: Callable[[Source], bool]) -> list[int]:
    facts = state.knowledge.facts
    ids = np.flatnonzero(facts.sourced.values).tolist()
    return [id for id in ids if (source := facts.body(id).source) and matches(source)]


def _noticed_as(state: State, key: str) -> set[int]:
    """The approved facts about a name, which the activity may have written with an Inc or a Ltd."""
    facts, names = state.knowledge.facts, state.knowledge.entities.names
    ids = np.flatnonzero(facts.sourced.values)
    return {
        id
        for id, entity in zip(ids.tolist(), facts.entity.values[ids].tolist(), strict=True)
        if entity != NONE and mention_key(names[entity]) == key
    }


def _activities(state: State, matches: Callable[[Activity], bool]) -> set[int]:
    waiting = {id for id, record in state.tables.pending.rows.items() if matches(record.activity)}
    return waiting | {id for id, record in state.tables.heard.rows.items() if matches(record.activity)}


def _jobs(state: State, matches: Callable[[JobRecord], bool]) -> _Records:
    return {("job", id) for id, job in state.tables.jobs.rows.items() if matches(job)}
