"""Who a clause is about: the speaker, "my wife Dana", or the "she" who was just mentioned."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache

import attrs

from heedful.facts.values import Edge
from heedful.notice.classifier.network import Floats
from heedful.notice.extraction import Link
from heedful.notice.extractor import model
from heedful.notice.extractor.clauses import Clause
from heedful.text.names import name_key
from heedful.text.ordinary import GRAMMAR

_WOMEN = """
    wife girlfriend gf fiancée fiancee mother mum mom mama daughter sister aunt auntie niece grandmother
    grandma granny gran nan granddaughter stepdaughter stepmother stepmom goddaughter landlady girl
"""
_MEN = """
    husband hubby boyfriend bf fiancé father dad papa son brother uncle nephew grandfather grandpa grandad
    grandson stepson stepfather stepdad godson boy
"""
_EITHER = """
    partner spouse fiance ex child kid baby toddler eldest oldest youngest twin cousin sibling friend mate
    roommate roomate flatmate housemate neighbour neighbor landlord colleague coworker co-worker teammate
    boss manager supervisor assistant cofounder co-founder mentor advisor intern contact client doctor
    dentist therapist teacher tutor coach trainer accountant lawyer nanny ceo cfo cto dog puppy pup cat
    kitten rabbit parrot horse hamster
"""
_GROUPS = "parents in-laws grandparents kids children twins sons daughters boys girls dogs cats"
_GENDERS = dict.fromkeys(_WOMEN.split(), "she") | dict.fromkeys(_MEN.split(), "he")
_GENDERS |= dict.fromkeys(_GROUPS.split(), "they")
_RELATION = rf"(?:{'|'.join([*_GENDERS, *_EITHER.split()])})(?:[- ]in[- ]law)?"
_OWN = re.compile(rf"(?i)\b(?:my|our) (?:[\w-]+ ){{0,3}}?({_RELATION})(?:s(?= [a-z]))?\b")
_BEFORE_NAME = re.compile(
    rf"(?i)\b({_RELATION})(?:['’]?s name is| is called| is named| is| named| called|[,:]| -)? \(?(?:dr\.? )?$"
)
_AFTER_NAME = re.compile(rf"(?i)(?: is|,|['’]s| \() ?(?:my|our) (?:[\w-]+ ){{0,2}}?({_RELATION})\b(?!['’])")
_CAPITALISED = re.compile(r",? ([A-ZÀ-Þ][a-zß-ÿ]+)\b")
_PRONOUN = re.compile(r"(?i)(she|he|they|who|her|his|their|thier)(?:['’]?(s|re|ve|ll|d))?\b ?(\w*)")
_PRONOUNS = {"her": "she", "his": "he", "their": "they", "thier": "they"}
_SPEAKER = re.compile(r"(?i)(?:i|we)(?=\b|m\b|ve\b)")
_SINGULAR = {"are": "is", "have": "has", "do": "does", "were": "was", "go": "goes", "don": "doesn"}
_LEANS = 0.06  # How far a name's vector must lie towards "she" or "he" to count.


@attrs.define(eq=False, kw_only=True)
class Person:
    """Someone other than the speaker, or an organization. The name may be learnt after the relation."""

    name: str | None = None
    relation: str | None = None
    is_organization: bool = False
    turn: int = -1  # When they were last mentioned.

    @property
    def label(self) -> str:
        return self.name or f"my {self.relation}"

    @property
    def pronoun(self) -> str | None:
        if self.is_organization:
            return "they"
        return _GENDERS.get(re.split("[- ]", self.relation or "")[0])


@attrs.frozen(kw_only=True)
class About:
    """A clause's *text* with its subject spelt out. The *subject* is None if it is the speaker or a thing."""

    text: str
    subject: Person | None
    links: tuple[Link, ...]


class People:
    """Those whom one speaker has mentioned, the latest last."""

    def __init__(self, speaker: str | None, edges: Iterable[Edge], present: Iterable[str]) -> None:
        self._speaker, self._present = speaker, set(map(name_key, present))
        own = (edge for edge in edges if speaker and name_key(edge.src) == name_key(speaker))
        self._known = deque((Person(name=edge.dst, relation=edge.rel) for edge in own), maxlen=64)
        self._subject: Person | None = None  # Of the clause before.
        self._said_i = "I"

    def about(self, clause: Clause, turn: int) -> About:
        text, subject = self._with_subject(clause, turn)
        links = []
        for start, person, is_new_link in sorted(self._mentions(clause, text), key=lambda each: each[0]):
            if start == 0 and not subject and not text.startswith(" and I", len(person.label)):
                subject = person
            if is_new_link and self._speaker and person.name and person.relation:
                owner = subject.name if subject and subject is not person else self._speaker
                links += [Link(owner, person.relation, person.name)] if owner else []
            self._mention(person, turn)
        if subject:
            self._mention(subject, turn)
        elif speaker := _SPEAKER.match(text):
            self._said_i = speaker[0]
        self._subject = subject
        return About(text=text, subject=subject, links=tuple(links))

    def _with_subject(self, clause: Clause, turn: int) -> tuple[str, Person | None]:
        """Puts back a subject that was left out, and a name in place of a pronoun."""
        text = clause.text
        if clause.place != "start" and clause.lead in (",", "and", ", and") and clause.kept_as != "rule":
            be = "is" if self._subject else "are" if self._said_i.lower() == "we" else "am"
            words = [self._subject.label if self._subject else self._said_i, be, text]
            return " ".join(words[:: 1 if clause.place == "start_after_be" else 2]), self._subject
        found = _PRONOUN.match(text)
        if not found:
            return text, None
        word, verb = found[1].lower(), found[3]
        person = self._referent(_PRONOUNS.get(word, word), turn)
        if not person:
            return text, None if word not in ("she", "he", "her", "his") else Person()
        rest = text[found.start(3) :]
        if word in _PRONOUNS:
            return f"{person.label}'s {rest}", person
        if short := (found[2] or "").lower():
            has = short == "ve" or (short == "s" and verb in ("got", "been", "had"))
            be = "are" if person.pronoun == "they" and not person.is_organization else "is"
            return (
                f"{person.label} {'has' if has else {'ll': 'will', 'd': 'would'}.get(short, be)} {rest}",
                person,
            )
        if word == "they" and person.pronoun != "they" and verb not in GRAMMAR - _SINGULAR.keys():
            rest = _SINGULAR.get(verb, verb + "s" * (not verb.endswith(("ed", "ly")))) + rest[len(verb) :]
        return f"{person.label} {rest}", person

    def _referent(self, pronoun: str, turn: int) -> Person | None:
        latest = [person for person in reversed(self._known) if person.turn >= 0]
        if pronoun in ("they", "who"):
            near = [person for person in latest[:2] if turn - person.turn <= 2 * (pronoun == "they")]
            fitting = [person for person in near if person.pronoun == "they" and pronoun == "they"]
            alone = [
                person for person in near[:1] if pronoun == "who" or (not person.pronoun and len(near) == 1)
            ]
            return next(iter(fitting + alone), None)
        possible = [person for person in latest[:6] if person.pronoun in (pronoun, None)]
        likely = [person for person in possible if (person.pronoun or _lean(person.name)) in (pronoun, None)]
        if possible:
            # A name is weak evidence of gender, so it decides only among those mentioned together.
            return next((person for person in likely if person.turn == possible[0].turn), possible[0])
        linked = [person for person in self._known if person.pronoun == pronoun]
        return linked[0] if len(linked) == 1 else None

    def _mentions(self, clause: Clause, text: str) -> Iterator[tuple[int, Person, bool]]:
        """Where each person is mentioned, and whether the clause says how they are related."""
        names, owned = list(clause.names.get("person", ())), list(_OWN.finditer(text))
        if clause.slot == "name" and not owned and not _PRONOUN.match(clause.text):
            return
        names += [after[1] for own in owned if (after := _CAPITALISED.match(text, own.end()))]
        for name in dict.fromkeys(names):
            start = text.find(name)
            if start < 0 or name.lower() in GRAMMAR - {"will", "may"} or self._is_present(name):
                continue
            if re.fullmatch(_RELATION, name.lower()):
                continue
            told = _BEFORE_NAME.search(text, max(0, start - 40), start) or _AFTER_NAME.match(
                text, start + len(name)
            )
            phrase = next((own for own in owned if told and own.start(1) == told.start(1)), None)
            if phrase:
                owned.remove(phrase)
                start = min(start, phrase.start())
            relation = told[1].lower() if told else None
            if relation in _GROUPS.split():
                relation = relation.removesuffix("ren").removesuffix("s")
            yield start, self._named(name.title() if name.islower() else name, relation), bool(told)
        for own in owned:
            yield own.start(), self._related(own[1].lower()), False
        for name in clause.names.get("organization", ()):
            if (start := text.find(name)) >= 0 and name.lower() not in GRAMMAR:
                yield start, Person(name=name, is_organization=True), False

    def _named(self, name: str, relation: str | None) -> Person:
        known = [person for person in self._known if person.name and name_key(person.name) == name_key(name)]
        unnamed = [person for person in self._known if not person.name and person.relation == relation]
        person = (known or unnamed or [Person()])[-1]
        person.name, person.relation = person.name or name, relation or person.relation
        return person

    def _related(self, relation: str) -> Person:
        """ "My wife" is the one who is known. "My friend" may be any friend."""
        known = [person for person in self._known if person.relation == relation]
        several = relation in (
            "friend",
            "mate",
            "colleague",
            "coworker",
            "cousin",
            "client",
            "neighbour",
            "neighbor",
        )
        return known[0] if len(known) == 1 and not several else Person(relation=relation)

    def _is_present(self, name: str) -> bool:
        """Whether it is someone in the conversation, perhaps by a short form: Mel for Melanie."""
        key = name_key(name)
        return any(each == key or (len(key) > 2 and each.startswith(key)) for each in self._present)

    def _mention(self, person: Person, turn: int) -> None:
        if person.name or person.relation:
            if person in self._known:
                self._known.remove(person)
            person.turn = turn
            self._known.append(person)


def relation_of(text: str) -> str | None:
    """The relation that a text opens with, as "sister" in "my sister lives in Rome"."""
    found = _OWN.match(text)
    return found[1].lower() if found else None


def _lean(name: str | None) -> str | None:
    lean = float(model.directions([name.split()[0]])[0] @ _towards_she()) if name else 0
    return "she" if lean > _LEANS else "he" if lean < -_LEANS else None


@cache
def _towards_she() -> Floats:
    women, men = (
        ["she", "her", "woman", "mary", "anna", "sarah"],
        ["he", "his", "man", "john", "peter", "david"],
    )
    direction: Floats = model.directions(women).mean(0) - model.directions(men).mean(0)
    return direction
