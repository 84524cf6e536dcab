"""The verbs that take in activity and settle it."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from heedful import checks
from heedful.facts.drafts import draft
from heedful.facts.times import When
from heedful.log.events import Event
from heedful.log.records import Activity, OutcomeRecord, Visibility
from heedful.notice import classify, gates, intake, policy, views
from heedful.notice.candidate import Candidate, candidate_of
from heedful.notice.finding import Finding
from heedful.notice.values import Outcome, Policy
from heedful.shell.sync.session import Request, request
from heedful.shell.verbs.storing import Handle
from heedful.state import State

_Settled = tuple[int, OutcomeRecord]


class Noticing(Handle):
    def observe(
        self,
        text: str,
        *,
        actor: str | None = None,
        source_kind: str = "message",
        source_id: str | None = None,
        event_kind: str | None = None,
        visibility: Visibility = "room",
        at: When | None = None,
        thread: str | None = None,
        request_id: str | None = None,
    ) -> int | None:
        """Queue activity for `scan`. Return its id, or None if the policy is off and nothing was stored."""
        delivery = intake.delivery(text, actor, source_kind, source_id, event_kind, visibility, at, thread)
        quiet_seconds = self._environment.settings.notice.quiet_seconds

        def queue(state: State, now: int) -> tuple[list[Event], int | None]:
            if self._policy(state).mode == "off":
                return [], None
            return intake.observe(state.tables, delivery.stamped(now), quiet_seconds, now)

        return self._session.write(queue, request(request_id, "observe", delivery))

    def scan(self, *, request_id: str | None = None) -> list[Outcome]:
        """Run what is due through the gates. However many workers scan, each activity is settled once."""
        self._session.require_writable()
        asked = request(request_id, "scan")
        repeated = self._session.was_done(asked)
        due = [] if repeated else self._session.read(lambda state, now: intake.due(state.tables, now))
        outcomes = [outcome for id in due if (outcome := self._settle_waiting(id))]
        if asked is not None:
            ids = self._session.write(lambda *_: ([], [outcome.id for outcome in outcomes]), asked)
            if repeated:
                return self._session.read(
                    lambda state, now: views.outcomes_of(state.tables, state.knowledge, ids, now)
                )
        return outcomes

    def notice(
        self,
        text: str,
        *,
        actor: str | None = None,
        source_kind: str = "message",
        source_id: str | None = None,
        event_kind: str | None = None,
        visibility: Visibility = "room",
        at: When | None = None,
        thread: str | None = None,
        request_id: str | None = None,
    ) -> Outcome:
        """`observe` and `scan` this one activity, with no wait."""
        delivery = intake.delivery(text, actor, source_kind, source_id, event_kind, visibility, at, thread)
        return self._settle_now(delivery, None, request(request_id, "notice", delivery))

    def propose(
        self,
        text: str,
        *,
        actor: str | None = None,
        entity: str | None = None,
        key: str | None = None,
        tags: Iterable[str] | None = None,
        at: When | None = None,
        source_kind: str = "proposal",
        request_id: str | None = None,
    ) -> Outcome:
        """Suggest this very statement, whatever the classifier makes of it. The gates still apply."""
        fact = draft(text, entity, key, tags=tags)
        candidate = Candidate(fact.text, True, fact.entity, fact.key, fact.tags or ())
        delivery = intake.delivery(text, actor, source_kind, None, None, "room", at, None)
        return self._settle_now(delivery, candidate, request(request_id, "propose", delivery, candidate))

    def outcomes(self, viewer: str | None = None, *, limit: int = 100) -> list[Outcome]:
        """The latest outcomes, newest first. A private one shows only to its actor, as *viewer*."""
        viewer, limit = checks.optional_name(viewer, "viewer"), checks.whole(limit, "limit", 1)
        return self._session.read(
            lambda state, now: views.outcomes(state.tables, state.knowledge, viewer, limit, now)
        )

    def policy(self) -> Policy:
        """The policy in force: the stricter of the settings' and this memory's own."""
        return self._session.read(lambda state, _: self._policy(state))

    def set_policy(self, /, *, request_id: str | None = None, **fields: Any) -> Policy:
        """Change fields of this memory's own policy, or unset them with None. Return the policy in force."""
        changes = policy.checked(fields, self._environment.signals)
        self._session.write(
            lambda state, now: (policy.change(state.tables, changes, now), None),
            request(request_id, "set_policy", changes),
        )
        return self.policy()

    def _policy(self, state: State) -> Policy:
        return policy.in_force(state.tables, self._environment.settings.policy)

    def _settle_now(
        self, delivery: intake.Delivery, candidate: Candidate | None, asked: Request | None
    ) -> Outcome:
        self._session.require_writable()

        def choose(state: State, now: int) -> tuple[int, Activity]:
            waiting = intake.waiting_like(state.tables, delivery.activity)
            return state.tables.next_activity if waiting is None else waiting, delivery.stamped(now)

        outcome = self._settle(delivery.activity, choose, candidate, asked)
        assert outcome is not None
        return outcome

    def _settle_waiting(self, id: int) -> Outcome | None:
        waiting = self._session.peek(lambda state, _: state.tables.pending.rows.get(id))
        if waiting is None:
            return None

        def choose(state: State, now: int) -> tuple[int, Activity] | None:
            unchanged = state.tables.pending.rows.get(id) == waiting and waiting.due <= now
            return (id, waiting.activity) if unchanged else None

        return self._settle(waiting.activity, choose, None, None)

    def _settle(
        self,
        said: Activity,
        choose: Callable[[State, int], tuple[int, Activity] | None],
        given: Candidate | None,
        asked: Request | None,
    ) -> Outcome | None:
        """Classify with no lock held. Then *choose* says whether to settle it, and under which id."""
        finding = self._classify(said.text)
        candidate, decided = given or candidate_of(said, finding), False

        def decide(state: State, now: int) -> tuple[list[Event], _Settled | None]:
            nonlocal decided
            chosen, decided = choose(state, now), True
            if chosen is None:
                return [], None
            return gates.settle(
                state.tables, state.knowledge, self._policy(state), *chosen, finding, candidate, now
            )

        settled = msgspec.convert(self._session.write(decide, asked), _Settled | None)
        if settled is None:
            return None
        id, record = settled
        outcome = self._session.peek(
            lambda state, now: views.outcome(state.tables, state.knowledge, id, record, now, settled_too=True)
        )
        if decided and outcome.suggestion is not None:
            self._environment.registry.announce(
                "heedful_suggested", memory=self._session.name, suggestion=outcome.suggestion
            )
        return msgspec.structs.replace(
            outcome,
            finding=finding if decided else outcome.finding or finding,
            text=said.text,
            actor=said.actor,
        )

    def _classify(self, text: str) -> Finding:
        known = self._session.read(
            lambda state, _: classify.known_names(state.knowledge, self._policy(state).watchlist, text)
        )
        return classify.read(text, known, self._environment.classifiers)
