"""Makes statements of one speaker's earnest words, and remembers them for the speaker's next turn."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from heedful.facts.values import Fact
from heedful.language.extraction import Conversation, Mark, Statement, Turn
from heedful.language.extractor import changes, keeping, retractions, timing
from heedful.language.extractor.claims import Change, Claim, Known, with_beside
from heedful.language.extractor.people import People
from heedful.language.extractor.spans import KEPT, Span
from heedful.language.extractor.stating import LONGEST_BESIDE, Surroundings, claim_of
from heedful.language.extractor.terms import is_name, terms
from heedful.language.sameness import is_first_person
from heedful.language.secrets import MASK
from heedful.ports import Encoder
from heedful.text.names import name_key

_MOST_OF_A_TURN, _MOST_KNOWN = 100, 120
_JUST_NOW = timedelta(hours=1)


class Speaker:
    def __init__(
        self, first: Turn, conversation: Conversation, encoder: Encoder, *, between_people: bool
    ) -> None:
        self.playing = first.speaker in conversation.playing
        self._name, self._encoder, self._thresholds = first.speaker, encoder, encoder.thresholds
        self._between_people, self._asked = between_people, False
        self._people = People(first.speaker, conversation)
        theirs = [fact for fact in conversation.facts if self._may_change(fact)]
        fresh = self._just_said(theirs, first, conversation.context)
        self._known = [_known(fact, fact.id, fresh=fact.id in fresh) for fact in theirs]
        for each, fact in zip(self._known, theirs, strict=True):
            each.vector = conversation.vectors.get(fact.id)

    def says(
        self, turn: Turn, index: int, spans: Sequence[Span], earlier: Sequence[str], reply: str
    ) -> Iterator[Statement | Mark]:
        """*earlier* are the users' turns before this one, the nearest first."""
        self._asked = "?" in reply[-LONGEST_BESIDE:]
        if any(self._hushes(span, spans[at + 1 : at + 2], turn.text) for at, span in enumerate(spans)):
            yield Mark(turn=index, kind="off_record")
            self.said_nothing()
            return
        said: list[Known] = []
        previous = next((each.words for each in reversed(self._known) if each.fresh), "")
        for at, span in enumerate(spans):
            if len(said) == _MOST_OF_A_TURN:
                break
            if self._gives_a_value(span, earlier[0] if earlier else ""):
                claim = Claim(
                    text=span.text, entity=self._name, span=span, kind="fix", subject=None, certain=True
                )
                yield self._state(claim, turn, index, said)
            elif span.chance_of("undo", "forget", "hush") > max(
                self._thresholds["request"], span.chance_of(*KEPT)
            ):
                yield from self._take_back(span, index, said, is_followed=self._is_corrected(spans[at + 1 :]))
            elif self._is_kept(span) or keeping.is_asked_for(span, turn.text):
                around = Surroundings(
                    in_turn=[each.text for each in spans[max(0, at - 3) : at]],
                    earlier=[each[-600:] for each in earlier],
                    reply=reply,
                    previous=previous,
                )
                claim = claim_of(span, around, self._people, self._thresholds)
                yield self._state(claim, turn, index, said)
            elif MASK not in span.text:
                yield from self._introductions(span, index)
        for each in self._known:
            each.fresh = each in said
        del self._known[:-_MOST_KNOWN]

    def said_nothing(self) -> None:
        for each in self._known:
            each.fresh = False

    def _hushes(self, span: Span, following: Sequence[Span], text: str) -> bool:
        """A request that names nothing, and runs on into a statement, is about that statement."""
        if span.chance_of("hush") > self._thresholds["request"]:
            return True
        if span.chance_of("hush", "forget") <= self._thresholds["request"] or terms(span.text):
            return False
        return any(self._is_kept(each) and "." not in text[span.end - 1 : each.start] for each in following)

    def _gives_a_value(self, span: Span, last_turn: str) -> bool:
        """Whether it may be a correction, and has the form of one that fits exactly one fact just said."""
        fresh = [each for each in self._known if each.fresh]
        if span.chance_of("fix") <= 0.1:  # "I meant" is cue enough for the very last thing that was said.
            says_so = "i meant " in span.text.lower()
            fresh = [each for each in fresh if says_so and last_turn.rstrip().endswith(each.words)]
        return " " in span.text and changes.reworded(fresh, span.text) is not None

    def _is_kept(self, span: Span) -> bool:
        return keeping.is_kept(span, self._thresholds, asked=self._asked, between_people=self._between_people)

    def _is_corrected(self, following: Sequence[Span]) -> bool:
        return any(self._is_kept(span) and span.likeliest(*KEPT) == "fix" for span in following[:2])

    def _state(self, claim: Claim, turn: Turn, index: int, said: list[Known]) -> Statement:
        links = self._people.links(self._people.related(claim.words, claim.span.subject))
        if claim.subject and claim.subject.name and self._people.has_namesake(claim.subject.name):
            claim.key, claim.certain = None, False
        if claim.kind == "plan" and not timing.times(
            claim, turn.at
        ):  # It must not replace what holds until then.
            claim.key = None
        change: Change | None
        if correction := claim.kind == "fix" and changes.corrected(claim, self._known, self._encoder):
            change, reworded = correction
            self._correct(claim, change.target, reworded, is_sure=not change.implied)
        else:
            # Two statements of one turn are both meant to hold.
            if any(each.key == claim.key and each.entity == claim.entity for each in said):
                claim.key = None
            change = changes.replaced(
                claim, [each for each in self._known if each not in said], self._encoder
            )
        target = change.target.handle if change else None
        # "It's fine now" ends a fact, and says nothing without it.
        only_ends = (
            bool(change)
            and claim.kind == "end"
            and claim.text.endswith(f"(after: {change and change.target.words})")
        )
        statement = Statement(
            text=claim.text,
            turn=index,
            entity=claim.entity,
            key=claim.key,
            tags=claim.tags,
            revises=None if correction or only_ends else target,
            ends=target if only_ends else None,
            corrects=target if correction else None,
            implied=bool(change and change.implied),
            links=links,
            **timing.times(claim, turn.at),
        )
        if change and not change.implied:
            self._known.remove(change.target)
        if not only_ends:
            said.append(_known(statement, statement, fresh=True))
            self._known.append(said[-1])
        return statement

    def _correct(self, claim: Claim, old: Known, reworded: str | None, *, is_sure: bool) -> None:
        """A correction takes the place of the fact, and so must stand alone as that did."""
        stands_alone = (
            is_first_person(claim.words.split("meant")[-1]) or claim.subject or claim.matter & old.matter
        )
        if reworded or not stands_alone:
            claim.text = reworded or with_beside(claim.text, "correcting", old.words[:LONGEST_BESIDE])
            is_renamed = old.entity and old.entity in old.text and old.entity not in claim.text
            claim.entity, claim.key = (
                self._name if is_renamed else old.entity,
                None if is_renamed else old.key,
            )
            claim.tags = old.tags
        if not is_sure:
            claim.key = None

    def _take_back(
        self, span: Span, index: int, said: list[Known], *, is_followed: bool
    ) -> Iterator[Statement | Mark]:
        is_forget = span.chance_of("forget", "hush") > span.chance_of("undo")
        if is_followed and not is_forget:  # "Scratch that, I meant adidas" only corrects.
            return
        if said and not terms(span.text):  # "That" is then what this turn has said.
            for each in self._known:
                each.fresh = each in said
        if is_forget:  # The request may repeat what is to be forgotten.
            yield Mark(turn=index, kind="retracted", start=span.start, end=span.end)
        for change in retractions.meant(span.text, self._known, self._encoder, is_forget=is_forget):
            target = change.target
            yield Statement(
                text=span.text[: keeping.LONGEST],
                turn=index,
                entity=target.entity,
                ends=target.handle,
                implied=change.implied,
                retracted=not is_forget,
                forget=is_forget,
            )
            if not change.implied:
                self._known.remove(target)

    def _introductions(self, span: Span, index: int) -> Iterator[Statement]:
        """ "What should I get my wife Dana?" is not worth keeping, but it tells who Dana is."""
        if span.chance_of("none", *KEPT) < 0.9:
            return
        for person in self._people.related(span.text[: keeping.LONGEST]):
            words = span.text.replace(",", "") if person.name and is_name(person.name) else span.text
            is_plain = person.name and f"{person.relation} {person.name}" in words
            if is_plain and not self._people.knows(person) and (links := self._people.links([person])):
                text = f"{person.name} is my {person.relation}"
                yield Statement(text=text, turn=index, entity=person.name, links=links)

    def _may_change(self, fact: Fact) -> bool:
        """What they said themselves, what no one said, and what is about them."""
        actor = fact.source.actor if fact.source else None
        if actor is None or actor == self._name:
            return True
        return name_key(self._name or "") in (
            name_key(actor),
            name_key(fact.entity or actor),
        )

    def _just_said(self, facts: Sequence[Fact], turn: Turn, context: Sequence[Turn]) -> set[int]:
        """The facts of the speaker's last turn. Outside a thread, they are the newest of the hour."""
        noticed = [fact for fact in facts if fact.source]
        newest = max(noticed, key=lambda fact: (fact.recorded_at, abs(fact.id)), default=None)
        if not newest or not newest.source:
            return set()
        last = [fact for fact in noticed if fact.recorded_at == newest.recorded_at]
        own = [each.text for each in context if each.role == "user" and each.speaker == turn.speaker]
        if own:
            words = terms(own[-1]).keys()
            return {fact.id for fact in last if words & terms(fact.text).keys()}
        is_recent = newest.thread is None and abs(turn.at - newest.recorded_at) < _JUST_NOW
        return {
            fact.id
            for fact in last
            if is_recent and fact.source and fact.source.source_id == newest.source.source_id
        }


def _known(said: Fact | Statement, handle: int | Statement, *, fresh: bool) -> Known:
    return Known(text=said.text, entity=said.entity, key=said.key, tags=said.tags, handle=handle, fresh=fresh)
