"""The verbs that take in activity and settle it."""

from collections.abc import Callable

import msgspec

from heedful import checks
from heedful.facts.drafts import Draft
from heedful.log.events import Event
from heedful.log.records import Activity, OutcomeRecord
from heedful.log.requests import ProposalArguments, Request, request
from heedful.notice import classify, gates, intake, views
from heedful.notice.candidate import Candidate, candidate_of
from heedful.notice.finding import Finding
from heedful.notice.intake import Delivery
from heedful.notice.values import Outcome
from heedful.shell.sync.session import Session
from heedful.shell.verbs import policy
from heedful.state import State

_Settled = tuple[int, OutcomeRecord]


def observe(session: Session, delivery: Delivery, request_id: str | None) -> int | None:
    quiet_seconds = session.environment.settings.notice.quiet_seconds

    def queue(state: State, now: int) -> tuple[list[Event], int | None]:
        if policy.in_force(session, state).mode == "off":
            return [], None
        return intake.observe(state.tables, delivery.stamped(now), quiet_seconds, now)

    return session.write(queue, request(request_id, "observe", delivery.arguments()))


def scan(session: Session, request_id: str | None) -> list[Outcome]:
    session.require_writable()
    asked = request(request_id, "scan")
    repeated = session.was_done(asked)
    due = [] if repeated else session.read(lambda state, now: intake.due(state.tables, now))
    settled = [outcome for id in due if (outcome := _settle_waiting(session, id))]
    if asked is not None:
        ids = session.write(lambda *_: ([], [outcome.id for outcome in settled]), asked)
        if repeated:
            return session.read(lambda state, now: views.outcomes_of(state.tables, state.knowledge, ids, now))
    return settled


def notice(session: Session, delivery: Delivery, request_id: str | None) -> Outcome:
    return _settle_now(session, delivery, None, request(request_id, "notice", delivery.arguments()))


def propose(session: Session, fact: Draft, delivery: Delivery, request_id: str | None) -> Outcome:
    candidate = Candidate(fact.text, True, fact.entity, fact.key, fact.tags or ())
    proposal = ProposalArguments(fact.text, True, fact.entity, fact.key, fact.tags or (), None)
    asked = request(request_id, "propose", delivery.arguments(), proposal)
    return _settle_now(session, delivery, candidate, asked)


def outcomes(session: Session, viewer: str | None, limit: int) -> list[Outcome]:
    viewer, limit = checks.optional_name(viewer, "viewer"), checks.whole(limit, "limit", 1)
    return session.read(lambda state, now: views.outcomes(state.tables, state.knowledge, viewer, limit, now))


def _settle_now(
    session: Session, delivery: Delivery, candidate: Candidate | None, asked: Request | None
) -> Outcome:
    session.require_writable()

    def choose(state: State, now: int) -> tuple[int, Activity]:
        waiting = intake.waiting_like(state.tables, delivery.activity)
        return state.tables.next_activity if waiting is None else waiting, delivery.stamped(now)

    outcome = _settle(session, delivery.activity, choose, candidate, asked)
    assert outcome is not None
    return outcome


def _settle_waiting(session: Session, id: int) -> Outcome | None:
    waiting = session.peek(lambda state, _: state.tables.pending.rows.get(id))
    if waiting is None:
        return None

    def choose(state: State, now: int) -> tuple[int, Activity] | None:
        unchanged = state.tables.pending.rows.get(id) == waiting and intake.due_at(waiting, now) <= now
        return (id, waiting.activity) if unchanged else None

    return _settle(session, waiting.activity, choose, None, None)


def _settle(
    session: Session,
    said: Activity,
    choose: Callable[[State, int], tuple[int, Activity] | None],
    given: Candidate | None,
    asked: Request | None,
) -> Outcome | None:
    """Classify with no lock held. Then *choose* says whether to settle it, and under which id."""
    finding = _classify(session, said.text)
    candidate, decided = given or candidate_of(said, finding), False

    def decide(state: State, now: int) -> tuple[list[Event], _Settled | None]:
        nonlocal decided
        chosen, decided = choose(state, now), True
        if chosen is None:
            return [], None
        in_force = policy.in_force(session, state)
        return gates.settle(state.tables, state.knowledge, in_force, *chosen, finding, candidate, now)

    settled = msgspec.convert(session.write(decide, asked), _Settled | None)
    if settled is None:
        return None
    id, record = settled
    outcome = session.peek(
        lambda state, now: views.outcome(state.tables, state.knowledge, id, record, now, settled_too=True)
    )
    if decided and outcome.suggestion is not None:
        session.environment.registry.announce(
            "heedful_suggested", memory=session.name, suggestion=outcome.suggestion
        )
    return msgspec.structs.replace(
        outcome, finding=finding if decided else outcome.finding or finding, text=said.text, actor=said.actor
    )


def _classify(session: Session, text: str) -> Finding:
    watchlist = policy.current(session).watchlist
    known = session.peek(lambda state, _: classify.known_names(state.knowledge, watchlist, text))
    return classify.read(text, known, session.environment.classifiers)
