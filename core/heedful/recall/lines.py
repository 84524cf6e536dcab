"""How a fact, a kept turn and an edge are each written as one line of a block."""

from datetime import UTC, date, datetime, time, tzinfo

import msgspec

from heedful.facts.times import to_datetime
from heedful.facts.values import Edge, Fact
from heedful.log.events import CORRECTION
from heedful.recall.excerpts import inert
from heedful.recall.values import Hit
from heedful.text.caches import cached
from heedful.text.names import name_key

_written = cached(date.isoformat, 1024)  # It takes as long as the rest of a line.


def prefix(memory: str | None, home: str | None) -> str:
    return "" if memory == home else f"{memory}/"


def quoted(text: str) -> str:
    """Quotation marks inside become single, so that a turn cannot close its own quotation."""
    return '"' + text.replace('"', "'") + '"'


class Lines(msgspec.Struct, frozen=True, kw_only=True):
    """What has ended by *now* is closed, and what begins after *valid_at* is upcoming.

    The id of a hit from another memory than *home* begins with that memory's name.
    """

    now: datetime
    valid_at: datetime
    zone: tzinfo
    home: str | None = None

    def fact(self, fact: Hit, text: str) -> str:
        """A line of `recall`, in which the fact's words are written as *text*."""
        id = f"{prefix(fact.memory, self.home)}f{fact.id}"
        if fact.turn:
            # An assistant's turn has no entity, and its source's actor is the user whom it answered.
            by_assistant = fact.source is not None and fact.source.source_kind == "assistant"
            speaker = "the assistant" if by_assistant else fact.entity or "someone"
            return inert(f"- [{id}] on {self.day(fact.valid_from)}, {speaker} said: {quoted(text)}")
        subject = "" if fact.entity is None else f"{fact.entity}: "
        notes = self._interval(fact, "past" if self._was_planned(fact, fact.valid_from) else "active")
        if fact.occurs_at is not None:
            notes += f"; event on {self.day(fact.occurs_at)}"
        if (actor := fact.source and fact.source.actor) and name_key(actor) != name_key(fact.entity or ""):
            is_correction = fact.source is not None and fact.source.source_kind == CORRECTION
            notes += f"; {'corrected' if is_correction else 'said'} by {actor}"
        tags = " #" + " #".join(fact.tags) if fact.tags else ""
        return inert(f"- [{id}] {subject}{text} ({notes}){tags}")

    def edge(self, edge: Edge) -> str:
        interval = f" ({self._interval(edge, 'active')})" if edge.valid_to else ""
        return inert(f"- links: {edge.src} —{edge.rel}→ {edge.dst}{interval}")

    def lapse(self, fact: Fact, said_at: int) -> str:
        """Why *fact* must not be read as true now, if there is a reason."""
        if fact.occurs_at is not None and self._was_planned(fact, to_datetime(said_at)):
            return f"past: it was planned for {self.day(fact.occurs_at)}"
        if fact.valid_to is not None and fact.valid_to <= max(self.valid_at, fact.valid_from):
            return f"ended {self.day(fact.valid_to)}"
        return ""

    def times(self, fact: Fact) -> str:
        """When a fact that has not lapsed begins, occurs or ends."""
        notes = [f"from {self.day(fact.valid_from)}"] if self._is_upcoming(fact) else []
        if fact.occurs_at is not None:
            notes.append(f"on {self.day(fact.occurs_at)}")
        elif fact.valid_to is not None:
            notes.append(f"until {self.day(fact.valid_to)}")
        return " ".join(notes)

    def day(self, moment: datetime) -> str:
        # A plain date is stored as midnight in UTC, and is that date in every zone.
        if self.zone is not UTC and moment.time() != time.min and 1 < moment.year < 9999:
            moment = moment.astimezone(self.zone)
        return _written(moment.date())

    def _was_planned(self, fact: Fact, said: datetime) -> bool:
        event = fact.occurs_at
        return event is not None and self.day(said) < self.day(event) < self.day(self.valid_at)

    def _is_upcoming(self, row: Fact | Edge) -> bool:
        # What began as it was recorded has begun, even if a fast clock recorded it.
        return self.valid_at < row.valid_from != row.recorded_at

    def _interval(self, row: Fact | Edge, begun: str) -> str:
        start, state = self.day(row.valid_from), "upcoming" if self._is_upcoming(row) else begun
        if row.valid_to is None:
            return f"{start}; {state}"
        return f"{start} → {self.day(row.valid_to)}; {'closed' if row.valid_to <= self.now else state}"
