"""Keeps one statement from taking several places in a block."""

from collections.abc import Hashable

from heedful.facts.values import Fact


def statement(fact: Fact, dated: bool = False) -> Hashable:
    """What copies share. Case, spacing, a final stop, tags and the time of recording do not count.

    For a *dated* question the day counts too: "went for a run" on two days is then two statements.
    """
    words = " ".join(fact.text.casefold().split()).rstrip(".!")
    ends = None if fact.turn else fact.valid_to  # A turn's end is only the day when it expires.
    return fact.entity, fact.key, words, ends, fact.occurs_at, fact.turn, dated and fact.valid_from.date()
