"""The lines that a memory offers for a block, each with the later statements that must come with it."""

from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from heedful.facts.columns import NONE
from heedful.facts.times import FOREVER, to_datetime
from heedful.log.events import CORRECTION
from heedful.recall import filters, outdating
from heedful.recall.context.restatements import statement
from heedful.recall.excerpts import Passage
from heedful.recall.outdating import Links
from heedful.recall.search import Search
from heedful.recall.values import Contribution, Explanation, Hit

_LONGEST_CHAIN = 16
_WEAK = 0.1  # People tell of changes loosely, so a hit from conversation brings even a link with this score.
_TELLS_MORE, _SHORT_TURN = 15, 200  # In characters.


class Line(msgspec.Struct, frozen=True, kw_only=True):
    """A *hit*, with all that is needed to write it once the lock is left."""

    hit: Hit
    passage: Passage
    day: str  # When it was said.
    who: str  # Such as "bob said: ". It is empty for what the user said of themselves.
    notes: str  # Such as " (until 2026-03-18)".
    covers: tuple[int, ...]  # The rows that it makes needless: itself, and a turn's facts.
    is_spoken: bool
    order: tuple[int, int]


Entry = tuple[Line, ...]  # A line, then the one that may outdate it, and so on.


class Entries:
    """Makes the entries of one search. What it works out of a row, it works out once."""

    def __init__(self, search: Search) -> None:
        facts = search.knowledge.facts
        self.search, self._facts = search, facts
        self.present = filters.passing(search, ())  # What may be shown whatever the query says.
        self.live = self.present & facts.mask(search.question.times, search.now)
        self.links = Links(search, self.present)
        self._is_same = search.knowledge.entities.aliases.same
        self._texts: dict[int, str] = {}
        self._stated: dict[int, list[int]] = {}

    def of(self, hits: Sequence[Hit], *, asked_for: bool) -> list[Entry]:
        """An entry for each hit. One whose chain of links is too long is left out."""
        later: dict[int, list[int]] = {}
        wanted = [hit.id for hit in hits]
        for depth in range(_LONGEST_CHAIN):
            later |= self._later(wanted, _WEAK if asked_for and not depth else outdating.LEAST)
            if not (wanted := sorted({id for each in wanted for id in later[each]} - later.keys())):
                break
        linked = self._linked(later, hits)
        entries = []
        for hit in hits:
            chain = [hit.id]
            for id in chain:
                chain += [each for each in dict.fromkeys(later.get(id, ())) if each not in chain]
            if all(id in later for id in chain):
                lines = [linked[id] for id in chain[1:]]
                if len(lines) == 1 and statement(hit) == statement(lines[0].hit):
                    lines = []
                entries.append((self._line(hit), *lines))
        return entries

    def shown_as(self, id: int) -> int:
        """A fact is shown as the turn in which it was said, if that is short and tells more.

        A turn that tells no more than its one fact is shown as that fact, whose id tools can use.
        """
        if self._facts.turn.values[id]:
            stated = self._stated_in(id)
            is_its_fact = len(stated) == 1 and self.present[stated[0]] and not self.tells_more(id)
            return stated[0] if is_its_fact else id
        turn = self._facts.origin.values.item(id)
        if turn == NONE or not self.present[turn]:
            return id
        own, whole = self._text(id), self._text(turn)
        return turn if own in whole and len(own) + _TELLS_MORE < len(whole) <= _SHORT_TURN else id

    def tells_more(self, turn: int) -> bool:
        """Whether a kept turn has much beside the words of its facts."""
        return sum(len(self._text(id)) for id in self._stated_in(turn)) + _TELLS_MORE < len(self._text(turn))

    def _text(self, id: int) -> str:
        if id not in self._texts:
            self._texts[id] = self._facts.body(id).text
        return self._texts[id]

    def _stated_in(self, id: int) -> list[int]:
        """The facts that were found in the kept turn *id*."""
        if id not in self._stated:
            facts = self._facts
            ids = (facts.origin.values[id:] == id).nonzero()[0].tolist() if facts.turn.values[id] else []
            self._stated[id] = [id + each for each in ids if not facts.reply.values[id + each]]
        return self._stated[id]

    def _later(self, ids: list[int], least: float) -> dict[int, list[int]]:
        """For each row, those that ended or may outdate what it says."""
        claims = {id: self._claims(id) for id in ids}
        distinct = sorted({claim for own in claims.values() for claim in own})
        later = {claim: ending for claim in distinct if (ending := self._ending(claim)) is not None}
        for claim, (id, score) in self.links.later(
            [each for each in distinct if each not in later], least
        ).items():
            if score >= outdating.LEAST or self._facts.activity.values[claim] != NONE:
                later[claim] = id
        return {
            id: [self.shown_as(later[each]) for each in own if each in later] for id, own in claims.items()
        }

    def _claims(self, id: int) -> list[int]:
        """What a row says, as statements. A reply is apt to repeat the turn that it answers."""
        if self._facts.reply.values[id]:
            id = self._facts.origin.values.item(id)
        return (self._stated_in(id) or [id]) if id in self._facts else []

    def _ending(self, id: int) -> int | None:
        """The row that took the place of fact *id*, or in which it was said to be over."""
        sources = self.search.tables.sources
        while id != NONE and not self.present[id]:
            ending = (sources.rows[each] for each in sources.find(id))
            for turn in (source.turn for source in ending if source.ends is not None):
                if turn is not None and self.present[turn]:
                    return int(turn)
            id = int(self._facts.successor.values[id])
            if id != NONE and self.present[id]:
                return id
        return None

    def _linked(self, later: dict[int, list[int]], hits: Sequence[Hit]) -> dict[int, Line]:
        """A line for each later statement. It has the score of the hit that first brings it."""
        scores = {hit.id: hit.score for hit in hits}
        outdated: dict[int, int] = {}
        for id, own in later.items():
            for each in own:
                outdated.setdefault(each, id)
                scores.setdefault(each, scores[id])
        if not outdated:
            return {}
        question, sources = self.search.question, [("link",)] * len(outdated)
        made = self._facts.build(
            Hit, np.array([*outdated]), question.times.known, map(scores.get, outdated), sources
        )
        if question.explain:
            why = {"link": Contribution(1, 1.0)}
            made = [replace(hit, explanation=Explanation(why, {}, (), outdated[hit.id])) for hit in made]
        return {hit.id: self._line(hit) for hit in made}

    def _line(self, hit: Hit) -> Line:
        search, stated, said_at = (
            self.search,
            self._stated_in(hit.id),
            self._facts.said_at.values.item(hit.id),
        )
        notes = (
            self._lapses(stated, said_at)
            if hit.turn
            else search.lines.lapse(hit, said_at) or search.lines.times(hit)
        )
        return Line(
            hit=hit,
            passage=Passage(hit.text, search.spans(hit.id), [*map(self._text, stated)]),
            day=search.lines.day(to_datetime(said_at)),
            who=self._who(hit),
            notes=notes and f" ({notes})",
            covers=(hit.id, *stated),
            is_spoken=self._facts.activity.values.item(hit.id) != NONE,
            order=(said_at, hit.id),
        )

    def _lapses(self, stated: list[int], said_at: int) -> str:
        """Why a turn's facts must not be read as true now."""
        facts = self._facts
        ends, events = facts.valid_to.values.item, facts.occurs_at.values.item
        if not (timed := [id for id in stated if min(ends(id), events(id)) != FOREVER]):
            return ""
        lapses = (
            self.search.lines.lapse(each, said_at)
            for each in facts.take(timed, self.search.question.times.known)
        )
        over = [lapse for lapse in lapses if lapse]
        return "partly " * (0 < len(over) < len(stated)) + "; ".join(dict.fromkeys(over))

    def _who(self, hit: Hit) -> str:
        if self._facts.reply.values[hit.id]:
            return "the assistant said: "
        user, speaker, subject = self.search.question.user, hit.source and hit.source.actor, hit.entity
        who = f"{speaker} said: " if speaker and not (user and self._is_same(user, speaker)) else ""
        if hit.source and hit.source.source_kind == CORRECTION:  # An "I" in it is not its corrector.
            who, speaker = who and f"(corrected by {speaker}) ", None
        meant = speaker or user
        if subject is None or (meant and self._is_same(meant, subject)) or (speaker and subject in hit.text):
            return who
        return f"{who}about {subject}: " if speaker else f"{who}{subject}: "
