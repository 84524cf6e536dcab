"""The verbs by which a person acts on suggestions, and a host on jobs."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts.drafts import draft
from heedful.facts.values import Remembered
from heedful.log.events import Event
from heedful.notice import inbox, jobs, views
from heedful.notice.tables import Tables
from heedful.notice.values import Dismissal, Job, Suggestion
from heedful.shell.sync.session import request
from heedful.shell.verbs.notice import Noticing
from heedful.state import State

Subject = TypeVar("Subject", int, str)


class Reviewing(Noticing):
    def inbox(self, viewer: str | None = None) -> list[Suggestion]:
        """The open suggestions, best first. A private one shows only to its actor, as *viewer*."""
        viewer = checks.optional_name(viewer, "viewer")
        return self._session.read(lambda state, now: views.inbox(state.tables, state.knowledge, viewer, now))

    def approve(
        self,
        id: int,
        *,
        by: str | None = None,
        text: str | None = None,
        entity: str | None = None,
        tags: Iterable[str] | None = None,
        revises: int | None = None,
        request_id: str | None = None,
    ) -> Remembered:
        """Make a suggestion a fact, edited or as a revision if asked. Approving twice makes one fact."""
        id, by = checks.whole(id, "id"), checks.optional_name(by, "by")
        revised = None if revises is None else checks.whole(revises, "revises")
        self._session.require_writable()
        proposed = self._session.read(lambda state, _: inbox.proposed_text(state.tables, id, by))
        # With nothing proposed, it is settled already or is not there, and `events` says which.
        edit = draft((proposed or "unused") if text is None else text, entity, tags=tags)

        def events(state: State, now: int) -> list[Event] | int:
            fact = inbox.require(state.tables, id, by, "open", "approved").fact
            if fact is not None:
                return fact
            if proposed is None:
                raise HeedfulError(
                    "conflict", f"suggestion {id} changed while it was being approved; try again"
                )
            return inbox.approve(state.tables, state.knowledge, id, by, edit, revised, now)

        asked = request(request_id, "approve", id, by, text and edit.text, edit.entity, edit.tags, revised)
        fact, degraded = self._store_facts([] if proposed is None else [edit], events, asked)
        return Remembered(fact, self._similar(fact), degraded)

    def dismiss(self, id: int, *, by: str | None = None, request_id: str | None = None) -> None:
        """Close a suggestion, and suppress its entities, or else its statement, from now on."""
        self._act(inbox.dismiss, "dismiss", checks.whole(id, "id"), by, request_id)

    def reopen(self, id: int, *, by: str | None = None, request_id: str | None = None) -> None:
        """Undo `dismiss`, which is possible until `maintain` erases the suggestion's text."""
        self._act(inbox.reopen, "reopen", checks.whole(id, "id"), by, request_id)

    def dismiss_entity(self, name: str, *, by: str | None = None, request_id: str | None = None) -> None:
        """Suppress an entity from now on, under any spelling, and close its suggestion."""
        self._act(inbox.dismiss_entity, "dismiss_entity", checks.name(name, "name"), by, request_id)

    def undismiss(self, name: str, *, by: str | None = None, request_id: str | None = None) -> bool:
        """Lift a dismissal, or *by*'s private one. Return whether there was one."""
        return self._act(inbox.undismiss, "undismiss", checks.name(name, "name"), by, request_id)

    def dismissals(self, viewer: str | None = None) -> list[Dismissal]:
        """What is suppressed, oldest first."""
        viewer = checks.optional_name(viewer, "viewer")
        return self._session.read(lambda state, _: views.dismissals(state.tables, viewer))

    def research(self, id: int, *, by: str | None = None, request_id: str | None = None) -> Job:
        """Record a job on a suggestion, for the host to run. The memory never runs one."""
        id, by = checks.whole(id, "id"), checks.optional_name(by, "by")
        created: list[Event] = []

        def decide(state: State, now: int) -> tuple[list[Event], int]:
            created[:], job = jobs.research(state.tables, state.knowledge, self._policy(state), id, by, now)
            return list(created), job

        job = self._job(self._session.write(decide, request(request_id, "research", id, by)))
        if created:
            self._environment.registry.announce("heedful_job_created", memory=self._session.name, job=job)
        return job

    def jobs(self) -> list[Job]:
        """Every job, oldest first."""
        return self._session.read(
            lambda state, _: [views.job(state.tables, id) for id in sorted(state.tables.jobs.rows)]
        )

    def claim_job(
        self, worker: str | None = None, *, lease: float = 300, request_id: str | None = None
    ) -> Job | None:
        """Take the oldest job that no one holds, for *lease* seconds. After that another host may take it."""
        worker, lease = checks.optional_name(worker, "worker"), checks.seconds(lease, "lease")
        id = self._session.write(
            lambda state, now: jobs.claim(state.tables, self._policy(state), worker, lease, now),
            request(request_id, "claim_job", worker, lease),
        )
        return None if id is None else self._job(id)

    def finish_job(
        self,
        id: int,
        *,
        worker: str | None = None,
        result: str | None = None,
        failed: bool = False,
        request_id: str | None = None,
    ) -> Job:
        """Close a job, unless a *worker* is named and another holds it. Its *result* is no fact."""
        id, worker = checks.whole(id, "id"), checks.optional_name(worker, "worker")
        result = None if result is None else checks.text(result, "result", blank=True)
        self._session.write(
            lambda state, now: (jobs.finish(state.tables, id, worker, result, failed, now), None),
            request(request_id, "finish_job", id, worker, result, bool(failed)),
        )
        return self._job(id)

    def _job(self, id: int) -> Job:
        return self._session.peek(lambda state, _: views.job(state.tables, id))

    def _act(
        self,
        rule: Callable[[Tables, Subject, str | None, int], list[Event]],
        verb: str,
        subject: Subject,
        by: str | None,
        request_id: str | None,
    ) -> bool:
        """Return whether it changed anything."""
        by = checks.optional_name(by, "by")

        def decide(state: State, now: int) -> tuple[list[Event], bool]:
            events = rule(state.tables, subject, by, now)
            return events, bool(events)

        return self._session.write(decide, request(request_id, verb, subject, by))
