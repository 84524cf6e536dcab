"""Turning stored records into the values that callers see."""

from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.log.records import HeardRecord, OutcomeRecord
from heedful.notice.conflicts import conflicts
from heedful.notice.jobs import require_job
from heedful.notice.privacy import Viewer
from heedful.notice.tables import Tables
from heedful.notice.values import Dismissal, Evidence, Job, Outcome, Suggestion


def inbox(tables: Tables, knowledge: Knowledge, viewer: str | None, now: int) -> list[Suggestion]:
    sees = Viewer.named(viewer).sees
    shown = [
        suggestion(tables, knowledge, id, now)
        for id, record in tables.suggestions.rows.items()
        if record.standing == "open" and sees(record)
    ]
    return sorted(shown, key=lambda each: (-each.finding.score, each.id))


def suggestion(tables: Tables, knowledge: Knowledge, id: int, now: int) -> Suggestion:
    record, proposal = tables.suggestions.rows[id], tables.proposals.rows[id]
    origin = tables.heard.rows[record.activity]
    backing = sorted(tables.heard.find(id), key=lambda activity: activity != record.activity)
    return Suggestion(
        id=id,
        text=proposal.text,
        entity=proposal.entity,
        key=proposal.key,
        tags=proposal.tags,
        entities=list(proposal.entities),
        finding=origin.finding,
        evidence=[_evidence(activity, tables.heard.rows[activity]) for activity in backing],
        similar=conflicts(knowledge, proposal, now),
        actor=origin.activity.actor,
        visibility=origin.activity.visibility,
        created_at=to_datetime(record.created_at),
    )


def outcomes(tables: Tables, knowledge: Knowledge, viewer: str | None, limit: int, now: int) -> list[Outcome]:
    sees = Viewer.named(viewer).sees
    seen = [(record.at, id) for id, record in tables.outcomes.rows.items() if sees(record)]
    return outcomes_of(tables, knowledge, [id for _, id in sorted(seen, reverse=True)[:limit]], now)


def outcomes_of(tables: Tables, knowledge: Knowledge, ids: list[int], now: int) -> list[Outcome]:
    records = tables.outcomes.rows
    return [outcome(tables, knowledge, id, records[id], now) for id in ids if id in records]


def outcome(
    tables: Tables,
    knowledge: Knowledge,
    id: int,
    record: OutcomeRecord,
    now: int,
    *,
    settled_too: bool = False,
) -> Outcome:
    """The outcome includes its suggestion while that is open or, with *settled_too*, not yet erased."""
    heard, made = tables.heard.rows.get(id), None
    if record.suggestion is not None and record.suggestion in tables.suggestions.rows:
        is_open = tables.suggestions.rows[record.suggestion].standing == "open"
        if is_open or (settled_too and heard is not None and record.suggestion in tables.proposals.rows):
            made = suggestion(tables, knowledge, record.suggestion, now)
    return Outcome(
        id=id,
        status=record.status,
        reason=record.reason,
        finding=None if heard is None else heard.finding,
        suggestion=made,
        text=None if heard is None else heard.activity.text,
        actor=None if heard is None else heard.activity.actor,
        at=to_datetime(record.at),
    )


def dismissals(tables: Tables, viewer: str | None) -> list[Dismissal]:
    texts: dict[int | None, str] = {id: proposal.text for id, proposal in tables.proposals.rows.items()}
    return [
        Dismissal(
            name=record.name,
            key=record.topic,
            text=texts.get(record.suggestion),
            by=record.by,
            at=to_datetime(record.at),
            private=record.owner is not None,
        )
        for _, record in tables.dismissals.in_order()
        if Viewer.named(viewer).sees(record)
    ]


def job(tables: Tables, id: int) -> Job:
    record = require_job(tables, id)
    return Job(
        id=id,
        suggestion=record.suggestion,
        text=record.text,
        entities=record.entities,
        status=record.status,
        by=record.by,
        created_at=to_datetime(record.created_at),
        worker=record.worker,
        lease_until=None if record.lease_until is None else to_datetime(record.lease_until),
        attempts=record.attempts,
        result=record.result,
    )


def _evidence(id: int, heard: HeardRecord) -> Evidence:
    activity = heard.activity
    return Evidence(
        activity=id,
        text=activity.text,
        actor=activity.actor,
        source_kind=activity.source_kind,
        source_id=activity.source_id,
        thread=activity.thread,
        at=to_datetime(activity.at),
        finding=heard.finding,
    )
