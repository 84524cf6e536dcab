"""Runs admitted turns through the pipeline: reads them, commits what came of them, and has that reviewed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import attrs
import msgspec

from heedful.errors import HeedfulError
from heedful.log.records import Message, OutcomeRecord, TurnRecord
from heedful.log.requests import Request
from heedful.notice import pipeline
from heedful.notice.gates.privacy import owner_digest
from heedful.notice.inbox import views
from heedful.notice.intake import kept, queue
from heedful.notice.intake.admit import Admitted
from heedful.notice.intake.context import Held
from heedful.notice.reading import candidates
from heedful.notice.reading.candidates import Candidate, Reading
from heedful.notice.transaction import Settled, Transaction
from heedful.notice.values import Outcome, Policy
from heedful.shell.setup.noticing import warn
from heedful.shell.sync.session import Session
from heedful.shell.verbs import policy, reading, review
from heedful.shell.verbs.storing import vectors_of
from heedful.shell.verbs.transact import Committed, begin, transact
from heedful.state import State
from heedful.upkeep import deleting

T = TypeVar("T")
# After these, turns wait. The last is a batch with more statements than the store takes in one commit.
_FAILURES = ("extractor", "unavailable", "limit_exceeded")
_MOST_FAILURES = 16  # In a row. Halving a batch down to one bad turn takes about ten.
_MOST_TURNS = 1000
_ENTRIES_FOR_A_TURN = 32  # Enough for several statements, where a store limits the size of a commit.
_MOST_CHARACTERS = 256 * 1024


class Outdated(Exception):
    """The memory has changed since the turns were read, in a way that counts."""


@attrs.define
class Pipeline:
    """One call's run, under the *policy* that it began with.

    With a *position*, the call has bet that the log still ends there, and loses with `Outdated`.
    """

    session: Session
    policy: Policy
    position: int | None = None
    is_away: bool = False  # Whether the extractor is no longer worth calling.
    _failures: int = 0
    _warned: bool = False

    def run(
        self, admitted: Admitted, request: Request | None = None, given: Candidate | None = None
    ) -> list[Settled]:
        """Settle the turns, by the candidate that is *given* or else by reading them.

        If they cannot be read they wait. A batch is then halved, so that one bad turn holds up no other.
        """
        extracting = self.session.environment.extracting
        if given is None and self.policy.mode != "off" and not extracting.is_allowed(self.policy):
            self._fail(f"the policy forbids external calls to the extractor {extracting.name}", is_away=True)
        if not self.is_away:
            try:
                return self._settle(admitted, request, given)
            except HeedfulError as error:
                if error.code not in _FAILURES or given is not None:
                    raise
                self._fail(str(error), is_away=error.code == "unavailable")
        halves = not self.is_away and sum(turn.role == "user" for turn in admitted.turns) > 1
        held, settled = self.enqueue(admitted, request, failed=not halves)
        parts = (held[: len(held) // 2], held[len(held) // 2 :]) if halves else ()
        return settled + [each for part in parts if part for each in self.run(queue.Queued(part))]

    def run_queued(self, conversations: Sequence[Sequence[Held]]) -> list[Settled]:
        settled: list[Settled] = []
        for turns in conversations:
            for part in self.parts(turns, lambda held: held[1]):
                self.policy = policy.current(self.session)
                settled += self.run(queue.Queued(part))
        return settled

    def enqueue(
        self, admitted: Admitted, request: Request | None = None, *, failed: bool = False
    ) -> tuple[list[Held], list[Settled]]:
        """Store the turns, to be read later. A message that came alone gets an outcome that says so."""
        held: list[Held] = []

        def step(state: State, tx: Transaction) -> Settled | None:
            self._check_bet(state)
            held[:] = admitted.take(tx, waits=True).values()
            queue.wait(tx, held, failed=failed)
            for id, turn in held if not isinstance(admitted, queue.Queued) else ():
                if turn.alone:
                    owner = owner_digest(turn.message.owner)
                    tx.settled.append(
                        (id, OutcomeRecord(tx.now, "suppressed", "waiting", None, None, None, owner))
                    )
            return _telling(tx.settled)

        return held, _settled(transact(self.session, step, request))

    def replace_wordings(self, edits: Sequence[Message]) -> None:
        """What the earlier wordings of edited messages made goes, before the new ones are read."""
        old = self.session.peek(lambda state, _: deleting.old_wordings(state, edits)) if edits else None
        if old is not None and (old.facts or old.activities):
            self.session.read(lambda state, _: self._check_bet(state))
            self.position = None
            transact(self.session, lambda state, tx: deleting.edited(state, tx, edits))

    def outcomes(self, settled: Sequence[Settled], *, settled_too: bool = False) -> list[Outcome]:
        def look(state: State, now: int) -> list[Outcome]:
            view = partial(views.outcome, state.tables, state.knowledge, settled_too=settled_too)
            return [view(id, record, now) for id, record in settled]

        return self.session.peek(look) if settled else []

    def parts(self, items: Sequence[T], turn_of: Callable[[T], TurnRecord]) -> Iterator[Sequence[T]]:
        """*items*, in runs that fit one commit."""
        most, start, size = (
            max(1, min(_MOST_TURNS, self.session.store.max_batch // _ENTRIES_FOR_A_TURN)),
            0,
            0,
        )
        for stop, item in enumerate(items, 1):
            size += len(turn_of(item).message.text)
            if stop - start == most or size >= _MOST_CHARACTERS or stop == len(items):
                yield items[start:stop]
                start, size = stop, 0

    def _settle(self, admitted: Admitted, request: Request | None, given: Candidate | None) -> list[Settled]:
        session = self.session

        def look(state: State, now: int) -> tuple[dict[int, TurnRecord], list[TurnRecord]]:
            # A dry run tells which turns are still wanted, so that no plugin is shown any other.
            wanted = admitted.take(begin(session, state, now), waits=False)
            turns = {number: turn for number, (_, turn) in wanted.items()}
            return turns, admitted.context(state.tables, state.knowledge, now) if turns else []

        turns, context = ({}, []) if session.was_done(request) else session.peek(look)
        read = self._read(turns, context, given)
        # The last come first, since of many turns the encoder still has those in its cache.
        keepable = [turn for turn in reversed(turns.values()) if kept.is_keepable(turn)]
        texts = [kept.quotation(turn.message.text) for turn in keepable if turn.role == "user"]
        replies = [kept.quotation(turn.message.text) for turn in keepable if turn.role != "user"]
        if self._reviewed(self.policy) == "rules":
            found = (each for of_turn in read.candidates.values() for each in of_turn)
            texts += [each.text for each in found if each.kind == "statement" and each.change != "ends"]

        def step(state: State, tx: Transaction) -> Settled | None:
            self._check_bet(state)
            tx.offer_waiting()
            # One that was refused when the others were read waits, and is read later.
            taken = admitted.take(tx, waits=False)
            queue.wait(tx, [taken.pop(number) for number in taken.keys() - turns.keys()], failed=True)
            keep_days = session.environment.settings.notice.keep_days
            pipeline.settle_turns(tx, taken, read, self._reviewed(tx.policy), keep_days)
            return _telling(tx.settled)

        settled = _settled(transact(session, step, request, vectors_of(session, texts + replies), texts))
        self.position, self._failures = None, 0
        review.review(session, {record.suggestion for _, record in settled if record.suggestion is not None})
        return settled

    def _read(
        self, turns: dict[int, TurnRecord], context: list[TurnRecord], given: Candidate | None
    ) -> Reading:
        if given is None or not turns:
            return reading.read(self.session, self.policy, turns, context)
        finding, _ = reading.findings(self.session, self.policy, [given.text])[given.text]
        return Reading({0: [candidates.proposed(given, turns[0].message, finding)]})

    def _reviewed(self, in_force: Policy) -> pipeline.Reviewed:
        reviewing = self.session.environment.reviewing
        if reviewing is None or not reviewing.is_allowed(in_force):
            return "person"
        return "rules" if reviewing.is_rules else "plugin"

    def _check_bet(self, state: State) -> None:
        if self.position not in (None, state.ledger.position):
            raise Outdated

    def _fail(self, cause: str, *, is_away: bool) -> None:
        if not self._warned:
            warn(f"{cause}; the turns wait, and are tried again")
        self._warned, self._failures = True, self._failures + 1
        self.is_away = is_away or self._failures > _MOST_FAILURES


def _telling(settled: Sequence[Settled]) -> Settled | None:
    """The first outcome that tells something. It is the result that a `request_id` stores."""
    return min(settled, key=lambda each: each[1].status == "ignored", default=None)


def _settled(committed: Committed[Settled | None]) -> list[Settled]:
    is_repeat = committed.result is not None and not committed.settled
    return [msgspec.convert(committed.result, Settled)] if is_repeat else committed.settled
