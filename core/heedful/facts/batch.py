"""Several changes to facts and edges in one commit, in which each sees those before it."""

from collections.abc import Iterable

import attrs
import numpy as np
from msgspec.structs import replace

from heedful.errors import HeedfulError
from heedful.facts import decide
from heedful.facts.audience import names_of
from heedful.facts.columns import NONE
from heedful.facts.drafts import Draft
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import FOREVER
from heedful.log.events import EdgePayload, Ended, Event, FactPayload, Forgot, Linked, Stated, Unlinked
from heedful.ports import Ids, Mask
from heedful.text.names import identity_key

_LENT = "entity", "key", "thread", "tags", "metadata"


@attrs.define
class Version:
    """A fact, as the commit will leave it. A *successor* that was forgotten or retracted does not count.

    Its *ends* are the one that it was stated with, and each sooner one that it was given since. They are
    all kept, so that any can be undone.
    """

    payload: FactPayload
    start: int
    ends: list[int]
    revises: int = NONE
    successor: int = NONE
    believed: bool = True

    @property
    def stop(self) -> int:
        return self.ends[-1]

    @property
    def own_stop(self) -> int:
        return self.ends[0]

    def end(self, at: int) -> None:
        """A fact cannot end before it begins, and one that already ends sooner is left as it is."""
        if max(at, self.start) < self.stop:
            self.ends.append(max(at, self.start))

    def undo_end(self, at: int) -> bool:
        """Undo `end(at)`. Return whether it had that end."""
        if had := max(at, self.start) in self.ends[1:]:
            self.ends.remove(max(at, self.start))
        return had

    @property
    def said(self) -> tuple[int, int]:
        """Orders facts by when they were said. Of two said at one moment, the later message is the later."""
        at, source = self.payload.said_at, self.payload.source
        activity = None if source is None else source.activity
        return self.start if at is None else at, NONE if activity is None else activity

    @property
    def speaker(self) -> str | None:
        return self.payload.source.actor if self.payload.source else None


class Batch:
    """Facts that are *leaving* will be forgotten by the same commit, so they count as gone."""

    def __init__(self, knowledge: Knowledge, now: int) -> None:
        self._knowledge, self._now = knowledge, now
        self._spellings = knowledge.entities.spellings()
        self._versions: dict[int, Version] = {}
        self._logged_ends: dict[int, list[int]] = {}
        self._links: dict[EdgePayload, tuple[int, int, int] | None] = {}  # An id, provenance and start.
        self._new: dict[str | None, list[int]] = {}  # By the person that they are about.
        # Kept apart, since a run of one kind of event folds faster.
        self._stated: list[Event] = []
        self._linked: list[Event] = []
        self._unlinked: list[Event] = []
        self._forgot: list[Event] = []
        self.texts: dict[int, str] = {}  # Of the new facts and kept turns.
        self.leaving: set[int] = set()

    @property
    def events(self) -> list[Event]:
        ended = [
            Event(Ended(self._now, id, None if end == FOREVER else end))
            for id, each in self._versions.items()
            for end in _changes(self._logged_ends[id], each.ends)
        ]
        return [*self._stated, *self._linked, *ended, *self._unlinked, *self._forgot]

    def version(self, id: int) -> Version | None:
        facts = self._knowledge.facts
        if id not in self._versions and id in facts and not facts.turn.values[id]:
            columns = facts.valid_from, facts.revises, facts.successor, facts.believed
            start, revises, successor, believed = (column.values.item(id) for column in columns)
            if believed and facts.is_void(successor):
                successor = NONE
            self._logged_ends[id] = ends = _standing(facts.ends_of(id))
            self._versions[id] = Version(facts.payload(id), start, ends[:], revises, successor, believed)
        return self._versions.get(id)

    def version_of(self, id: int) -> Version:
        """The fact *id*, which must be there."""
        if self.version(id) is None:
            decide.require_latest(self._knowledge, id)  # It says why not.
        return self._versions[id]

    def latest(self, id: int) -> Version:
        """The fact *id*, which must have no successor."""
        version = self.version_of(id)
        if version.successor != NONE:
            raise HeedfulError("conflict", f"fact {id} was superseded by fact {version.successor}")
        return version

    def versions(self, stored: Iterable[int], entity: str | None) -> dict[int, Version]:
        """The believed facts among *stored*, and among this commit's new facts of *entity*."""
        ids = (*stored, *self._new.get(self._person(entity), ()))
        found = {id: self.version(id) for id in ids if id not in self.leaving}
        return {id: version for id, version in found.items() if version and version.believed}

    def lasting(self, stored: Ids, entity: str | None, until: int) -> dict[int, Version]:
        """Those `versions` that do not end before *until*."""
        ids = stored[(self._knowledge.facts.valid_to.values[stored] >= until) | self._may_differ(stored)]
        return {id: each for id, each in self.versions(ids.tolist(), entity).items() if each.stop >= until}

    def shows(self, version: Version, user: str) -> bool:
        """`Audience.shows`, for a fact that may be new in this commit."""
        only = version.payload.private_to
        return not only or only in names_of(self._knowledge.entities.aliases, user)

    def is_theirs(self, version: Version, user: str) -> bool:
        """Whether the fact is private to *user*, was said by them or is about them."""
        names, fact = names_of(self._knowledge.entities.aliases, user), version.payload
        people = [fact.private_to] if fact.private_to else [version.speaker, fact.entity]
        return any(name and identity_key(name) in names for name in people)

    def in_slot(self, entity: str | None, key: str, since: int | None = None) -> dict[int, Version]:
        """The facts that fill, or once filled, a slot. One that was stated with an end fills none.

        With *since*, only those that were ever true, and not both said and over before that time.
        """
        facts, ids = self._knowledge.facts, self._knowledge.in_slot(entity, key)
        if since is not None:
            stops = facts.valid_to.values[ids]
            is_recent = np.maximum(stops, facts.said_at.values[ids]) >= since
            ids = ids[(is_recent & (stops > facts.valid_from.values[ids])) | self._may_differ(ids)]
        return {
            id: each
            for id, each in self.versions(ids.tolist(), entity).items()
            if since is None or (each.stop > each.start and (each.stop >= since or each.said[0] >= since))
            if each.payload.key == key and each.own_stop == FOREVER
        }

    def add(self, draft: Draft, revises: int | None = None, *, corrects: bool = False) -> int:
        """Return the new fact's id. What it *revises* ends where it begins, and lends what it lacks."""
        id = len(self._knowledge.facts) + len(self._stated)
        start = self._now if draft.valid_from is None else draft.valid_from
        old = None if revises is None else self.latest(revises)
        if old is not None:
            fields = [name for name in _LENT if getattr(draft, name) is None]
            draft = replace(draft, **{name: getattr(old.payload, name) for name in fields})
        payload = decide.payload(draft, self._now, self._spellings)
        if old is not None:
            old.successor, old.believed = id, not corrects
            old.end(FOREVER if corrects else start)
        stated = Stated(self._now, id, start, draft.valid_to, revises, corrects, draft.turn)
        self._stated.append(Event(stated, payload))
        self.texts[id] = draft.text
        if not draft.turn:
            self._logged_ends[id] = ends = [FOREVER if draft.valid_to is None else draft.valid_to]
            self._versions[id] = Version(payload, start, ends[:], NONE if revises is None else revises)
            self._new.setdefault(self._person(payload.entity), []).append(id)
        return id

    def retract(self, id: int) -> None:
        """The fact was never true. It is corrected by a row that is forgotten at once, so by nothing."""
        version, nothing = self.latest(id), len(self._knowledge.facts) + len(self._stated)
        version.successor, version.believed = nothing, False
        self._stated.append(Event(Stated(self._now, nothing, None, None, id, True), FactPayload("nothing")))
        self._forgot += [Event(Forgot(self._now, (nothing,), (), (), copy)) for copy in (False, True)]

    def link(self, ends: EdgePayload, provenance: int, start: int) -> None:
        """Make the edge, unless it is open already."""
        ends = replace(self._spelled(ends), private_to=self.version_of(provenance).payload.private_to or None)
        edges = self._knowledge.edges
        if ends in self._links:
            is_open = self._links[ends] is not None
        else:
            is_open = bool(edges.still_open(edges.versions_of(ends), self._now))
        if not is_open:
            earlier = edges.valid_to.values[edges.versions_of(ends)].tolist()
            start = max([start, *(stop for stop in earlier if stop != FOREVER)])  # No two versions overlap.
            own_stop = self.version_of(provenance).own_stop
            stop = None if own_stop == FOREVER else max(start, own_stop)
            self._links[ends] = (id := len(edges) + len(self._linked)), provenance, start
            self._linked.append(Event(Linked(self._now, id, start, stop, provenance=provenance), ends))

    def vouched_by(self, fact: int) -> list[EdgePayload]:
        """The open edges whose provenance is *fact*."""
        edges = self._knowledge.edges
        for id in edges.resting_on(fact):
            if edges.valid_to.values[id] > self._now:
                self._links.setdefault(edges.payload(id), (id, fact, edges.valid_from.values.item(id)))
        return [ends for ends, link in self._links.items() if link is not None and link[1] == fact]

    def unlink(self, ends: EdgePayload, at: int) -> None:
        """End one of the edges that `vouched_by` gave."""
        link, self._links[ends] = self._links[ends], None
        assert link is not None
        self._unlinked.append(Event(Unlinked(self._now, link[0], max(at, link[2]))))

    def relink(self, fact: int, at: int) -> None:
        """The edges that rest on *fact*, and that ended with it *at* that time, last as long as it does."""
        edges, stop = self._knowledge.edges, self.version_of(fact).stop
        for id in edges.resting_on(fact):
            if edges.valid_to.values[id] == max(at, edges.valid_from.values[id]):
                self._unlinked.append(Event(Unlinked(self._now, id, None if stop == FOREVER else stop)))

    def relink_as(self, old: int, new: int, start: int) -> None:
        """Give the fact *new* an edge for each that rests on *old*, which it stands in for."""
        edges = self._knowledge.edges
        for id in edges.resting_on(old):
            if old in self.leaving:
                self._links[edges.payload(id)] = None
            self.link(edges.payload(id), new, start)

    def _may_differ(self, ids: Ids) -> Mask:
        """Which of the facts this commit may have changed, so that their columns cannot be trusted."""
        return np.array([id in self._versions for id in ids.tolist()], np.bool_)

    def _person(self, entity: str | None) -> str | None:
        return entity and identity_key(self._knowledge.entities.aliases.of(entity)[0])

    def _spelled(self, ends: EdgePayload) -> EdgePayload:
        return EdgePayload(self._spellings[ends.src], ends.rel, self._spellings[ends.dst])


def _standing(history: list[int]) -> list[int]:
    """The ends in a fact's *history* that no later end has undone."""
    ends = history[:1]
    for end in history[1:]:
        ends = [*(each for each in ends if each > end), end]
    return ends


def _changes(logged: list[int], ends: list[int]) -> list[int]:
    """The ends to log after the standing ones that are *logged*, so that *ends* stand."""
    same = 0
    while same < min(len(logged), len(ends)) and logged[same] == ends[same]:
        same += 1
    return ends[same if same == len(logged) else same - 1 :]
