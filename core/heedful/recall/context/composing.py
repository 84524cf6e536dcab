"""Makes one block of what one or more memories offer."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

import attrs

from heedful.checks import MAX_TEXT_BYTES
from heedful.recall import budget
from heedful.recall.context.entries import Entry, Line
from heedful.recall.context.gathering import MOST_UPCOMING, Offer, least_good
from heedful.recall.context.sheet import MEMORY, PROFILE, UPCOMING, Placed, Sheet
from heedful.recall.excerpts import Sought
from heedful.recall.question import Question
from heedful.recall.values import Recall

# The share of the budget that the block may have used by the end of each step.
_SAFETY_SHARE, _PROFILE_SHARE, _UPCOMING_SHARE = 0.75, 0.3, 0.4
_BEST_EXCERPT = 2 * budget.EXCERPT
_WIDENED = 3  # So many of the best hits get the budget that is left, if they were cut.


def compose(offers: Mapping[str, Offer], question: Question) -> Recall:
    """*offers* are keyed by what their memory's ids begin with in the block, which is "" for a single one."""
    block = _Block(offers, Sheet(question, next(iter(offers.values())).lines))
    sheet = block.sheet

    for prefix, entry in _in_turn(offers, "safety"):
        # An allergy is shown even if there is no room for what may outdate it.
        for lines in dict.fromkeys((len(entry), 1)):
            block.add(prefix, entry[:lines], PROFILE, _SAFETY_SHARE, (0, *entry[0].order))
    for prefix, entry in _in_turn(offers, "profile"):
        # Oldest first, so that a new fact leaves the lines before it as they were.
        block.add(prefix, entry, PROFILE, _PROFILE_SHARE, (1, *entry[0].order))
    for rank, (prefix, entry) in zip(range(MOST_UPCOMING), _in_turn(offers, "upcoming"), strict=False):
        block.add(prefix, entry, UPCOMING, _UPCOMING_SHARE, (rank,))

    unasked, count = len(sheet.placed), 0
    for prefix, entry in _good(offers, question):
        if count == question.k and question.query is not None:
            block.truncated = True
            break
        count += block.add(prefix, entry, MEMORY, 1, (count,), budget.EXCERPT if count else _BEST_EXCERPT)
    for edge in (edge for offer in offers.values() for edge in offer.edges):
        block.truncated |= not sheet.add_edge(edge)
    if question.token_budget is None:
        for each in [each for each in sheet.placed if each.is_cut]:
            sheet.replace(each, attrs.evolve(each, size=MAX_TEXT_BYTES))
    for each in [each for each in sheet.placed[unasked:] if each.is_cut][:_WIDENED]:
        sizes = budget.sizes(each.size + sheet.room(), each.size + budget.LEAST_EXCERPT // 4)
        any(sheet.replace(each, attrs.evolve(each, size=size)) for size in sizes)

    truncated = block.truncated or any(offer.cut for offer in offers.values())
    hits = [each.line.hit for each in sheet.in_order()]
    return Recall(sheet.rendered(), hits, sheet.edges, truncated or any(each.is_cut for each in sheet.placed))


def _in_turn(offers: Mapping[str, Offer], part: str) -> Iterator[tuple[str, Entry]]:
    """Each memory's first entry, then each one's second, and so on."""
    for entries in zip_longest(*(getattr(offer, part) for offer in offers.values())):
        yield from ((prefix, entry) for prefix, entry in zip(offers, entries, strict=True) if entry)


def _good(offers: Mapping[str, Offer], question: Question) -> list[tuple[str, Entry]]:
    """The entries that fit the query well, beside the best of any memory."""
    fitting = sorted(_in_turn(offers, "fitting"), key=lambda each: -each[1][0].hit.score)
    least = least_good(fitting[0][1][0].hit.score, question) if fitting and question.query is not None else 0
    return [(prefix, entry) for prefix, entry in fitting if entry[0].hit.score >= least]


@attrs.define
class _Block:
    _offers: Mapping[str, Offer]
    sheet: Sheet
    truncated: bool = False
    _shown: set[tuple[str, int]] = attrs.Factory(set)

    def add(
        self,
        prefix: str,
        entry: Entry,
        part: str,
        share: float,
        rank: tuple[int, ...],
        size: int = budget.EXCERPT,
    ) -> bool:
        """Add all of an entry's lines that are not there yet, or none. Return whether any were added."""
        if (prefix, entry[0].hit.id) in self._shown:
            return False
        lines, sought = (
            [line for line in entry if (prefix, line.hit.id) not in self._shown],
            self._offers[prefix].sought,
        )
        if part != MEMORY:
            sought = Sought(sought.analyzer, {})  # These parts do not depend on the query.
        for each in self._sizes(lines, part, share, size):
            new = [
                Placed(
                    prefix=prefix,
                    line=line,
                    part=part,
                    sought=sought,
                    size=each,
                    follows=at > 0,
                    rank=(*rank, at),
                )
                for at, line in enumerate(lines)
            ]
            if self.sheet.add(new, share):
                self._shown.update((prefix, id) for line in lines for id in line.covers)
                self.sheet.linked.update((prefix, line.hit.id) for line in entry if len(entry) > 1)
                return True
        self.truncated = True
        return False

    def _sizes(self, lines: list[Line], part: str, share: float, size: int) -> Iterator[int]:
        """The sizes to which to cut each of *lines*, until they fit."""
        yield size
        longest = min(size, max(line.passage.size for line in lines))
        least = budget.LEAST_EXCERPT if part != MEMORY or self.sheet.placed else budget.LEAST_ALONE
        yield from budget.sizes(min(longest * 3 // 4, self.sheet.room(share) // len(lines)), least)
