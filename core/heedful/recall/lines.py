"""How a fact, a kept turn and an edge are each written as one line of a block."""

import re
from datetime import UTC, datetime, time, tzinfo

import attrs

from heedful.facts.values import Edge, Fact
from heedful.text.names import name_key

# Line breaks, terminal control codes and overrides of the text's direction.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def inert(line: str) -> str:
    return line if line.isprintable() else _CONTROLS.sub(" ", line)


@attrs.frozen(kw_only=True)
class Lines:
    """What has ended by *now* is closed, and what begins after *valid_at* is upcoming."""

    now: datetime
    valid_at: datetime
    zone: tzinfo

    def fact(self, fact: Fact) -> str:
        if fact.turn:
            return self._quotation(fact)
        subject = "" if fact.entity is None else f"{fact.entity}: "
        notes = self._interval(fact)
        if fact.occurs_at is not None:
            notes += f"; event on {self._day(fact.occurs_at)}"
        speaker = fact.source and fact.source.actor
        if speaker and name_key(speaker) != name_key(fact.entity or ""):
            notes += f"; said by {speaker}"
        tags = " #" + " #".join(fact.tags) if fact.tags else ""
        return inert(f"- [f{fact.id}] {subject}{fact.text} ({notes}){tags}")

    def edge(self, edge: Edge) -> str:
        interval = f" ({self._interval(edge)})" if edge.valid_to else ""
        return inert(f"- links: {edge.src} —{edge.rel}→ {edge.dst}{interval}")

    def _quotation(self, turn: Fact) -> str:
        # An assistant's turn has no entity, and its source's actor is the user whom it answered.
        by_assistant = turn.source is not None and turn.source.source_kind == "assistant"
        speaker = "the assistant" if by_assistant else turn.entity or "someone"
        text = turn.text.replace('"', "'")  # So that a turn cannot close its own quotation.
        return inert(f'- [f{turn.id}] on {self._day(turn.valid_from)}, {speaker} said: "{text}"')

    def _interval(self, row: Fact | Edge) -> str:
        start = self._day(row.valid_from)
        # What began as it was recorded has begun, even if a fast clock recorded it.
        state = "upcoming" if self.valid_at < row.valid_from != row.recorded_at else "active"
        if row.valid_to is None:
            return f"{start}; {state}"
        return f"{start} → {self._day(row.valid_to)}; {'closed' if row.valid_to <= self.now else state}"

    def _day(self, moment: datetime) -> str:
        # A plain date is stored as midnight in UTC, and is that date in every zone.
        if self.zone is not UTC and moment.time() != time.min and 1 < moment.year < 9999:
            moment = moment.astimezone(self.zone)
        return moment.date().isoformat()
