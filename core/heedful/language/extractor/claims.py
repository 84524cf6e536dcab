"""A statement while it is being worked out, and what is known of the facts that it may change."""

import re
from collections.abc import Mapping
from functools import cached_property

import attrs

from heedful.language.extraction import Statement
from heedful.language.extractor import people
from heedful.language.extractor.spans import Span
from heedful.language.extractor.terms import LIGHT, sort_of, terms
from heedful.ports import Vector
from heedful.text.names import name_key

_BESIDE = re.compile(r" \((?:asked|after|correcting|s?he|they): .*\)$")
_MORE = re.compile(r"(?i)[,;]? (?:and|n|but|plus) |; ")


def with_beside(words: str, label: str, missing: str) -> str:
    """The speaker's *words*, with what they leave out in brackets after them."""
    return f"{words} ({label}: {missing})"


@attrs.define(eq=False, kw_only=True, slots=False)
class Said:
    """Some *text* that is filed under an *entity*."""

    text: str
    entity: str | None
    key: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """What the speaker said, without what was added beside it."""
        return _BESIDE.sub("", self.text)

    @cached_property
    def relation(self) -> str | None:
        """Whom it is about, if that is someone with no name, such as the entity's sister."""
        return None if self.key else people.unnamed_subject(self.text, self.entity)

    @cached_property
    def terms(self) -> Mapping[str, str]:
        return terms(self.text)

    @cached_property
    def matter(self) -> set[str]:
        """The terms that tell what it is about, apart from whom."""
        return self.terms.keys() - LIGHT - terms(f"{self.entity or ''} {self.relation or ''}").keys()

    @cached_property
    def values(self) -> dict[str, str]:
        """The sort of each term that is a name, a number or a part of a date."""
        return {stem: sort for stem in self.matter if (sort := sort_of(self.terms[stem]))}

    @property
    def says_several(self) -> bool:
        """Whether a part of it may stay true when another part ends. "Monday and Friday" is one value."""
        parts = [terms(part).values() for part in _MORE.split(self.words)]
        return sum(any(sort_of(word) in ("name", None) for word in part) for part in parts) > 1

    def has_subject_of(self, other: "Said") -> bool:
        is_of_one = self.entity == other.entity or name_key(self.entity or "") == name_key(other.entity or "")
        return is_of_one and self.relation == other.relation

    def names(self, other: "Said") -> bool:
        """Whether it mentions the one whom *other* is about."""
        return not self.terms.keys().isdisjoint(terms(other.relation or other.entity or ""))


@attrs.define(eq=False, kw_only=True, slots=False)
class Known(Said):
    """A fact or an earlier statement, which is cited by its *handle*. One that is *fresh* was just said."""

    handle: int | Statement
    fresh: bool = False
    vector: Vector | None = None


@attrs.define(eq=False, kw_only=True, slots=False)
class Claim(Said):
    """A kept *span* of this *kind*. Unless it and its *subject* are *certain*, it ends nothing."""

    span: Span
    kind: str
    subject: people.Person | None
    certain: bool

    @property
    def is_change(self) -> bool:
        return self.span.chance_of("end", "fix") + self.span.chance("new") > 0.4


@attrs.frozen
class Change:
    """What a statement does to a *target*. It is *implied* if that is not sure, and a question waits."""

    target: Known
    implied: bool
