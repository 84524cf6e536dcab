"""One question put to one memory."""

from collections.abc import Sequence
from datetime import UTC, tzinfo
from functools import cached_property

import msgspec

from heedful.facts.encodings import Vectors
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import to_datetime
from heedful.log.tables import Tables
from heedful.recall.excerpts import Span
from heedful.recall.lines import Lines
from heedful.recall.question import Question
from heedful.settings import RecallSettings


class Search(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    """*vector* is the query's in the memory's own space, and *encoded* the encoder's."""

    knowledge: Knowledge
    tables: Tables
    question: Question
    vector: Vectors | None = None
    encoded: Vectors | None = None
    settings: RecallSettings
    now: int
    zone: tzinfo = UTC

    @property
    def valid_at(self) -> int:
        return self.now if self.question.times.valid is None else self.question.times.valid

    @cached_property
    def lines(self) -> Lines:
        times = self.question.times
        now = to_datetime(self.now if times.known is None else min(times.known, self.now))
        valid_at = now if times.valid is None else to_datetime(times.valid)
        return Lines(now=now, valid_at=valid_at, zone=self.zone)

    @property
    def asks_nothing(self) -> bool:
        return self.question.query is None and self.vector is None and not self.question.entities

    def spans(self, id: int) -> Sequence[Span]:
        """The parts of a kept turn that were pasted or supposed."""
        marks = self.tables.marks
        return marks.rows[id].spans if marks.holds(id) else ()
