"""Which format an event needs. An entry is stamped with that, so older releases read all that they can."""

from collections.abc import Callable, Iterable
from functools import cache
from operator import attrgetter
from typing import Any

from msgspec import Struct, structs

from heedful.errors import HeedfulError
from heedful.log import events, records
from heedful.log.events import Event, Table

NEWEST = 2

# All that format 1 has. These lists never change: whatever is not in them needs a later format.
FIRST_TABLES = frozenset(
    ("pending", "heard", "outcome", "suggestion", "proposal", "dismissal", "job", "policy", "about")
)
_FIRST_FIELDS: dict[type, str] = {
    events.Created: "commit",
    events.Stated: "commit at id valid_from valid_to revises corrects",
    events.Linked: "commit at id valid_from valid_to revises corrects provenance",
    events.Ended: "commit at id valid_to",
    events.Unlinked: "commit at id valid_to",
    events.Forgot: "commit at facts edges records copy",
    events.Modelled: "commit space model dim active",
    events.Embedded: "commit fact space",
    events.Requested: "commit request arguments result",
    events.Put: "commit at table id",
    events.Dropped: "commit at table id",
    events.Swept: "commit at keep permanent next_ids",
    events.Erased: "commit through",
    events.Loading: "commit",
    events.Loaded: "commit at digest next_ids",
    events.FactPayload: "text entity key thread tags metadata source",
    events.Source: "activity suggestion actor source_kind source_id approved_by",
    events.EdgePayload: "src rel dst",
    events.VectorPayload: "scale",
    records.Activity: "text actor source_kind source_id event_kind visibility at thread",
    records.PendingRecord: "activity origin first_seen due",
    records.HeardRecord: "activity finding suggestions",
    records.OutcomeRecord: "at status reason suggestion origin delivery owner",
    records.SuggestionRecord: "activity created_at owner standing settled_at fact",
    records.ProposalRecord: "text entity key entities topics tags",
    records.DismissalRecord: "topic name by at owner suggestion",
    records.JobRecord: "suggestion text entities actor source_id by created_at "
    "status worker lease_until attempts result",
    records.PolicyRecord: "fields",
    records.PolicyFields: "mode max_suggestions_per_hour max_jobs_per_day "
    "allow_external_calls disabled_signals watchlist",
    records.AboutRecord: "description owner tags archived",
}


def needed_by(event: Event) -> int:
    skeleton, payload = event.skeleton, event.payload
    fits = _fits_first(skeleton) and FIRST_TABLES.issuperset(_tables_of(skeleton))
    if isinstance(skeleton, events.Closing):
        fits = fits and skeleton.valid_to is not None
    if fits and payload is not None:
        inner = _inner(payload)
        fits = _fits_first(payload) and (inner is None or _fits_first(inner))
    return 1 if fits else 2


def require_known(what: str, format: int) -> None:
    if format > NEWEST:
        raise HeedfulError(
            "newer_format",
            f"{what} has format {format}, and this heedful reads up to {NEWEST}; upgrade heedful",
        )


def _fits_first(value: Struct) -> bool:
    later_fields, defaults = _later_fields(type(value))
    return bool(later_fields(value) == defaults)


@cache
def _later_fields(kind: type[Struct]) -> tuple[Callable[[Any], object], object]:
    """A getter of the fields that format 1 lacks, and what it gives while none of them is set."""
    if kind not in _FIRST_FIELDS:
        return type, None
    later = [field for field in structs.fields(kind) if field.name not in _FIRST_FIELDS[kind].split()]
    if not later:
        return type, kind
    return attrgetter("__class__", *(field.name for field in later)), (kind, *(f.default for f in later))


def _tables_of(skeleton: events.AnySkeleton) -> Iterable[Table]:
    match skeleton:
        case events.Stated():  # First, since a bulk load has little else.
            return ()
        case events.Put(table=table) | events.Dropped(table=table):
            return (table,)
        case events.Forgot():
            return [table for table, _ in skeleton.records]
        case events.Swept() | events.Loaded():
            return skeleton.next_ids
    return ()


def _inner(payload: events.Payload) -> Struct | None:
    """The stored class inside *payload* that may have later fields of its own."""
    match payload:
        case events.FactPayload():
            return payload.source
        case records.PendingRecord() | records.HeardRecord():
            return payload.activity
        case records.PolicyRecord():
            return payload.fields
    return None
