"""The verbs that take in messages and turns. Each admits what it is given, and hands it to the pipeline."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from heedful import checks
from heedful.facts.drafts import Draft
from heedful.log.events import Event
from heedful.log.records import Message, PendingRecord
from heedful.log.requests import ProposalArguments, Request, or_spelled, request
from heedful.notice.gates import quota
from heedful.notice.gates.privacy import Viewer, refusal
from heedful.notice.inbox import views
from heedful.notice.intake import admit, deliveries, erased, queue, repeats
from heedful.notice.intake.turns import Call, dated, message_arguments
from heedful.notice.reading import classify
from heedful.notice.reading.candidates import Candidate
from heedful.notice.transaction import Settled
from heedful.notice.values import Outcome, Policy
from heedful.shell.setup.noticing import warn
from heedful.shell.sync.session import Session
from heedful.shell.verbs import policy, review
from heedful.shell.verbs.pipeline import Outdated, Pipeline
from heedful.shell.verbs.transact import transact
from heedful.state import State

_Ask = Callable[[Message], Request | None]
_SHORT_RUN = 32  # The turns that are read at once, when other memories may be waiting.


def notice(session: Session, message: Message, request_id: str | None) -> Outcome:
    return _settle_now(
        session, message, None, lambda said: request(request_id, "notice", message_arguments(said))
    )


def propose(session: Session, fact: Draft, message: Message, request_id: str | None) -> Outcome:
    if fact.valid_to is not None and fact.valid_to < session.peek(lambda _, now: dated(message, now).at):
        raise checks.invalid("valid_to is before the time at which it was said; give an earlier at")
    tags, times = fact.tags or (), {"valid_to": fact.valid_to, "occurs_at": fact.occurs_at}

    def ask(said: Message) -> Request | None:
        proposal = ProposalArguments(said.text, True, fact.entity, fact.key, tags, None)
        return request(request_id, "propose", message_arguments(said), proposal, **times)

    given = Candidate(text=fact.text, proposed=True, subject=fact.entity, key=fact.key, tags=tags)
    return _settle_now(
        session, message, replace(given, valid_to=fact.valid_to, occurs_at=fact.occurs_at), ask
    )


def observe(session: Session, message: Message, request_id: str | None) -> int | None:
    session.require_writable()
    masked = _masked(session, policy.current(session), message)

    def decide(state: State, now: int) -> tuple[list[Event], int | None]:
        if refusal(state.tables, policy.in_force(session, state), masked) or erased.is_old(
            state.tables, dated(masked, now)
        ):
            return [], None
        return queue.observe(
            state.tables, dated(masked, now), session.environment.settings.notice.quiet_seconds, now
        )

    asked = (request(request_id, "observe", message_arguments(said)) for said in (masked, message))
    return session.write(decide, or_spelled(*asked))


def notice_turns(session: Session, call: Call, request_id: str | None) -> list[Outcome]:
    pipeline = _begin(session)
    asked = _turns_request(pipeline.policy, "notice_turns", call, request_id)
    if session.was_done(asked):
        review.review(session, None)
        return _repeated(session, asked)
    # A program with no worker must get its retries too. This thread's come first, to keep their order.
    waiting = (
        []
        if (key := call.conversation) is None
        else session.peek(lambda s, now: queue.due_turns(s.tables, now, key))
    )
    settled = pipeline.run_queued(waiting)
    parts = _admit(pipeline, call)
    settled += [each for part in parts for each in pipeline.run(part)]
    if not parts:
        review.review(session, None)  # The repeat of a call that died finishes its work.
    elif not pipeline.is_away:
        pipeline.run_queued(session.peek(lambda state, now: queue.failed_turns(state.tables, now)[:1]))
    return _recorded(pipeline, settled, asked)


def observe_turns(session: Session, call: Call, request_id: str | None) -> int:
    pipeline = _begin(session)
    asked = _turns_request(pipeline.policy, "observe_turns", call, request_id)
    parts = [] if session.was_done(asked) else _admit(pipeline, call)
    count = sum(len(pipeline.enqueue(part)[0]) for part in parts)
    return count if asked is None else session.write(lambda *_: ([], count), asked)


def scan(session: Session, request_id: str | None, until: float = math.inf) -> list[Outcome]:
    """Past the monotonic time *until*, it leaves the rest of the queue for later."""
    pipeline, asked = _begin(session), request(request_id, "scan")
    if session.was_done(asked):
        return _repeated(session, asked)
    turns = session.peek(lambda state, now: queue.due_turns(state.tables, now))
    settled: list[Settled] = []
    for pending in session.peek(lambda state, now: queue.due_messages(state.tables, now)):
        settled += _run_message(
            pipeline, _masked(session, pipeline.policy, pending[1].message), pending=pending
        )
        if time.monotonic() >= until:
            break
    if until < math.inf:
        turns = [each[at : at + _SHORT_RUN] for each in turns for at in range(0, len(each), _SHORT_RUN)]
    for run in turns:
        settled += pipeline.run_queued([run])
        if time.monotonic() >= until:
            break
    review.review(session, ())
    cap = pipeline.policy.max_suggestions_per_hour
    if session.peek(lambda state, now: quota.Quota(state.tables, cap, now).waiting()):
        transact(session, lambda _, tx: tx.offer_waiting())
    return _recorded(pipeline, settled, asked)


def mask(session: Session, text: str) -> str:
    return admit.clean(
        policy.current(session),
        checks.text(text, "text", checks.MAX_ACTIVITY_BYTES, blank=True),
        session.environment.encoder,
    )


def next_due(session: Session, state: State, now: int) -> int | None:
    """When a scan will next have work, if nothing more is written."""
    cap = policy.in_force(session, state).max_suggestions_per_hour
    times = queue.next_due(state.tables, now), quota.next_due(state.tables, cap, now)
    return min((at for at in times if at is not None), default=None)


def outcomes(session: Session, viewer: str | None, trusted: bool, limit: int) -> list[Outcome]:
    limit = checks.whole(limit, "limit", 1)
    return session.read(
        lambda state, now: views.outcomes(
            state.tables, state.knowledge, Viewer.listing(state.tables, viewer, trusted=trusted), limit, now
        )
    )


def _begin(session: Session) -> Pipeline:
    session.require_writable()
    return Pipeline(session, policy.current(session))


def _masked(session: Session, in_force: Policy, message: Message) -> Message:
    return replace(message, text=admit.clean(in_force, message.text, session.environment.encoder))


def _settle_now(session: Session, message: Message, given: Candidate | None, ask: _Ask) -> Outcome:
    def attempt(pipeline: Pipeline) -> Outcome:
        undated = _masked(session, pipeline.policy, message)
        asked = or_spelled(ask(undated), ask(message))  # Earlier formats digested the text as it was given.
        masked = session.peek(lambda _, now: dated(undated, now))
        settled = _run_message(
            pipeline, masked, asked, given and replace(given, text=checks.text(masked.text))
        )
        first = min(settled, key=lambda each: each[1].status == "ignored")
        [outcome] = pipeline.outcomes([first], settled_too=True)
        finding = outcome.finding or classify.classify(masked.text)
        return replace(outcome, finding=finding, text=masked.text, actor=masked.actor)

    session.require_writable()
    # With no plugin to see the text, bet that the memory is as last seen. That saves asking the store first.
    if not session.environment.classifiers and session.environment.extracting.name == "builtin":
        with suppress(Outdated):
            return attempt(
                session.peek(lambda s, _: Pipeline(session, policy.in_force(session, s), s.ledger.position))
            )
    return attempt(_begin(session))


def _run_message(
    pipeline: Pipeline,
    message: Message,
    asked: Request | None = None,
    given: Candidate | None = None,
    pending: tuple[int, PendingRecord] | None = None,
) -> list[Settled]:
    def is_edit(state: State, _: int) -> bool:
        is_taken = asked is not None and asked.id in state.ledger.receipts
        is_refused = refusal(state.tables, pipeline.policy, message) is not None
        return deliveries.is_edited(state.tables, message) and not (is_taken or is_refused)

    if given is None and pipeline.session.peek(is_edit):
        pipeline.replace_wordings([message])
    return pipeline.run(admit.NewMessage(message, pending), asked, given)


def _admit(pipeline: Pipeline, call: Call) -> list[admit.NewTurns]:
    """The call's new turns, in parts that fit a commit."""
    session, in_force = pipeline.session, pipeline.policy
    if call.skipped:
        warn(f"{len(call.skipped)} of the earlier turns cannot be read, and were left out; {call.skipped[0]}")
    turns = [turn for turn in call.turns if turn.role != "system" and in_force.mode != "off"]
    out, earlier, now = session.peek(
        lambda state, now: (
            admit.opted_out(state.tables, turns),
            admit.preceding(state.tables, state.knowledge, call, state.ledger.forgot_at, now),
            now,
        )
    )

    def seen(digests: list[str]) -> list[bool]:
        return session.peek(lambda state, _: list(map(state.tables.seen.marks.__contains__, digests)))

    if in_force.mask_secrets:
        may_be_cut = bool(turns) and not session.peek(lambda s, _: repeats.is_first_said(s.tables, turns[0]))
        encoder = session.environment.encoder
        history, words = admit.masked_history(turns, earlier, seen, encoder, may_be_cut=may_be_cut)
    else:
        history, words = turns, list(map(repeats.words_of, turns))
    before = earlier[-1] if earlier else None
    new = session.peek(lambda state, _: repeats.new_turns(state.tables, history, words, before, now))
    if unread := [each for each in new if each.number in out]:
        transact(session, lambda _, tx: admit.pass_over(tx, unread))
    out |= session.peek(lambda state, _: admit.passed_over(state.tables, words, new))
    allowed = [each for each in new if each.number not in out]
    new, old = session.peek(lambda state, _: erased.sift(state.tables, history, words, allowed))
    system = [turn for turn in call.turns if turn.role == "system"][-1:]
    instructions = admit.masked(system) if in_force.mask_secrets and new else system
    parts = [
        admit.NewTurns(
            call=call, history=history, new=part, instructions=instructions, hidden=out | old, now=now
        )
        for part in pipeline.parts(new, lambda marked: marked.turn)
    ]
    pipeline.replace_wordings([message for part in parts for message in part.edited])
    return parts


def _turns_request(in_force: Policy, verb: str, call: Call, request_id: str | None) -> Request | None:
    """Format 2 masked each turn by itself."""
    if request_id is None:
        return None
    masked = admit.masked(call.turns) if in_force.mask_secrets else call.turns
    texts = (
        [turn.message.text for turn in masked],
        [admit.clean(in_force, turn.message.text) for turn in call.turns],
    )
    return or_spelled(*(request(request_id, verb, call.arguments(each)) for each in texts))


def _recorded(pipeline: Pipeline, settled: list[Settled], asked: Request | None) -> list[Outcome]:
    if asked is not None:
        pipeline.session.write(lambda *_: ([], [id for id, _ in settled]), asked)
    return pipeline.outcomes(settled)


def _repeated(session: Session, asked: Request | None) -> list[Outcome]:
    ids: list[int] = session.write(lambda *_: ([], []), asked)
    return session.read(lambda state, now: views.outcomes_of(state.tables, state.knowledge, ids, now))
