"""Several changes to facts and edges in one commit, in which each sees those before it."""

import attrs
from msgspec.structs import replace

from heedful.errors import HeedfulError
from heedful.facts import decide
from heedful.facts.columns import NONE
from heedful.facts.drafts import Draft
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import FOREVER
from heedful.log.events import EdgePayload, Ended, Event, FactPayload, Linked, Stated, Unlinked


@attrs.define
class Version:
    """A fact, as the commit will leave it. A *successor* that was forgotten does not count."""

    payload: FactPayload
    start: int
    stop: int
    successor: int = NONE


class Batch:
    def __init__(self, knowledge: Knowledge, now: int) -> None:
        self._knowledge, self._now = knowledge, now
        self._spellings = knowledge.entities.spellings()
        self._versions: dict[int, Version] = {}
        self._links: dict[
            EdgePayload, tuple[int, int, int] | None
        ] = {}  # An edge's id, provenance and start.
        # Kept apart, since a run of one kind of event folds faster.
        self._stated: list[Event] = []
        self._linked: list[Event] = []
        self._closed: list[Event] = []
        self.texts: dict[int, str] = {}  # Of the new facts.

    @property
    def events(self) -> list[Event]:
        return [*self._stated, *self._linked, *self._closed]

    def version(self, id: int) -> Version | None:
        facts = self._knowledge.facts
        if id not in self._versions and id in facts and not facts.turn.values[id]:
            start, stop, successor = (
                c.values.item(id) for c in (facts.valid_from, facts.valid_to, facts.successor)
            )
            is_taken_back = successor != NONE and successor not in facts and facts.believed.values[id]
            self._versions[id] = Version(facts.payload(id), start, stop, NONE if is_taken_back else successor)
        return self._versions.get(id)

    def latest(self, id: int) -> Version:
        """The fact *id*, which must have no successor."""
        version = self.version(id)
        if version is None:
            decide.require_latest(self._knowledge, id)  # It says why.
        assert version is not None
        if version.successor != NONE:
            raise HeedfulError("conflict", f"fact {id} was superseded by fact {version.successor}")
        return version

    def add(self, draft: Draft, revises: int | None = None, *, corrects: bool = False) -> int:
        """Return the new fact's id. What it *revises* ends where it begins, and lends what it lacks."""
        id, start = len(self._knowledge.facts) + len(self._stated), draft.valid_from
        if revises is not None:
            old = self.latest(revises)
            lent = {
                field: getattr(old.payload, field)
                for field in ("entity", "key", "thread", "tags", "metadata")
            }
            draft = replace(draft, **{field: lent[field] for field in lent if getattr(draft, field) is None})
        payload = decide.payload(draft, self._now, self._spellings)
        start = self._now if start is None else start
        if revises is not None:
            # A fact has one successor for good. If that was forgotten, the fact can still be ended.
            follows = revises in self.texts or self._knowledge.facts.successor.values[revises] == NONE
            if not (corrects and follows):
                self.end(revises, start)
            self._versions[revises].successor = id
            revises, corrects = (revises, corrects) if follows else (None, False)
        self._stated.append(Event(Stated(self._now, id, start, draft.valid_to, revises, corrects), payload))
        self._versions[id] = Version(payload, start, FOREVER if draft.valid_to is None else draft.valid_to)
        self.texts[id] = draft.text
        return id

    def end(self, id: int, at: int) -> None:
        """A fact cannot end before it begins, and one that already ends sooner is left as it is."""
        version = self.latest(id)
        if (stop := max(at, version.start)) < version.stop:
            version.stop = stop
            self._closed.append(Event(Ended(self._now, id, stop)))

    def link(self, ends: EdgePayload, provenance: int, start: int) -> None:
        """Make the edge, unless it is open already."""
        ends = self._spelled(ends)
        edges = self._knowledge.edges
        if ends in self._links:
            is_open = self._links[ends] is not None
        else:
            is_open = bool(edges.open_versions(ends.src, ends.rel, ends.dst, self._now))
        if not is_open:
            earlier = edges.valid_to.values[edges.versions(ends.src, ends.rel, ends.dst)].tolist()
            start = max([start, *(stop for stop in earlier if stop != FOREVER)])  # No two versions overlap.
            self._links[ends] = (id := len(edges) + len(self._linked)), provenance, start
            self._linked.append(Event(Linked(self._now, id, start, provenance=provenance), ends))

    def vouched_by(self, fact: int) -> list[EdgePayload]:
        """The open edges whose provenance is *fact*."""
        edges = self._knowledge.edges
        for id in (edges.provenance.values == fact).nonzero()[0].tolist():
            if id in edges and edges.valid_to.values[id] == FOREVER:
                self._links.setdefault(edges.payload(id), (id, fact, edges.valid_from.values.item(id)))
        return [ends for ends, link in self._links.items() if link is not None and link[1] == fact]

    def unlink(self, ends: EdgePayload, at: int) -> None:
        """End one of the edges that `vouched_by` gave."""
        link, self._links[ends] = self._links[ends], None
        assert link is not None
        self._closed.append(Event(Unlinked(self._now, link[0], max(at, link[2]))))

    def _spelled(self, ends: EdgePayload) -> EdgePayload:
        return EdgePayload(self._spellings[ends.src], ends.rel, self._spellings[ends.dst])
