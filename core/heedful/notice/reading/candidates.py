"""What a message would propose, before the gates have their say. Only this step makes candidates."""

from collections.abc import Collection, Sequence

import attrs
import msgspec
from msgspec.structs import replace

from heedful.checks import MAX_TEXT_BYTES
from heedful.language.extraction import Mark
from heedful.language.finding import Finding, Mention, Span, rate
from heedful.language.sameness import is_first_person, signs
from heedful.language.secrets import MASK
from heedful.log.events import EdgePayload
from heedful.log.records import Change, Kind, Message, TurnRecord
from heedful.log.topics import statement_topic
from heedful.text.names import mention_key
from heedful.text.words import words

PERSONAL, DECISION, TASK = "personal_fact", "decision", "open_question_or_task"
NOTHING = Finding(entities=(), signals=(), evidence=(), score=rate(())[0], action="ignore", version="")
# The kinds that a verb wants. What is asked of an assistant is no task for the inbox.
OF_A_CHAT: Collection[Kind] = ("statement", "news")
OF_A_MESSAGE: Collection[Kind] = ("statement", "news", "task")
_COVERED = 0.6  # With this share of its words in another, a text is a rewording of it.


class Candidate(msgspec.Struct, frozen=True, kw_only=True):
    """The gates judge it by its finding's entities, unless it stands *by_statement*, of its *subject*.

    Its *change* is to the fact *target*, to the open suggestion that it *follows*, or to the candidate of
    the same reading whose *number* is *earlier*. One with a *reason* only tells why its turn made no fact.
    """

    text: str
    finding: Finding = NOTHING
    kind: Kind | None = None
    by_statement: bool = True
    proposed: bool = False
    reason: str | None = None
    subject: str | None = None
    speaker: str | None = None  # Stands in for a subject, but leaves the topic the same whoever says it.
    key: str | None = None
    tags: tuple[str, ...] = ()
    valid_from: int | None = None
    valid_to: int | None = None
    occurs_at: int | None = None
    links: tuple[EdgePayload, ...] = ()
    change: Change | None = None
    target: int | None = None
    follows: int | None = None
    implied: bool = False
    retracted: bool = False
    forget: bool = False
    number: int | None = None
    earlier: int | None = None
    kept: int | None = None  # The kept turn in which it was said.

    @property
    def is_personal(self) -> bool:
        """Whether it is plainly about its speaker or their people, whatever names it holds."""
        is_marked = self.key or self.change or self.valid_to is not None or "always" in self.tags
        return bool(is_marked) or PERSONAL in self.finding.signals

    @property
    def is_own(self) -> bool:
        """Whether it stands by itself, whatever is known of the names in it."""
        is_settled = self.proposed or self.number is None or self.is_personal
        return is_settled or is_first_person(self.text)

    @property
    def topics(self) -> list[str]:
        """Its topic, and then the one that format 1, which was blind to signs, may have stored."""
        if self.change == "ends":  # One retraction may end several facts.
            return [statement_topic(f"ends {self.target} {self.follows}", self.text)]
        subject = self.subject if self.by_statement else None
        blind, signed = statement_topic(subject, self.text), signs(self.text)
        return [statement_topic(f"{subject} {signed}", self.text), blind] if signed else [blind]


@attrs.frozen
class Reading:
    """What was made of some turns: the candidates and the marks of each, by its number."""

    candidates: dict[int, list[Candidate]] = attrs.Factory(dict)
    marks: dict[int, list[Mark]] = attrs.Factory(dict)


def of_turn(
    turn: TurnRecord,
    extracted: Sequence[Candidate],
    marks: Sequence[Mark],
    whole: Finding | None,
    *,
    amended: bool,
) -> list[Candidate]:
    """The extractor's statements, joined by what the classifiers found in the *whole* text, if that counts.

    *amended* says that a plugin's classifier changed that finding.
    """
    message, kinds = turn.message, {mark.kind for mark in marks}
    if "off_record" in kinds:
        return [Candidate(text="", reason="off_record")]
    found = [_with_kind(each, message) for each in extracted]
    if whole is not None and (amended or kinds <= {"foreign"}):
        found = _joined(of_finding(message, whole, trusted=amended), found, amended=amended)
    found = [each for each in found if each.kind in (OF_A_MESSAGE if turn.alone else OF_A_CHAT)]
    if MASK in message.text and not any(MASK in each.text for each in found) and not (turn.alone and found):
        found.append(Candidate(text=MASK, reason="secret"))  # So that the caller learns of the masking.
    if not found and "foreign" in kinds:
        return [Candidate(text=message.text, reason="other_language")]
    if not found and turn.alone:
        return [Candidate(text=message.text, finding=whole or NOTHING, reason="")]
    return found


def of_finding(message: Message, finding: Finding, *, trusted: bool = False) -> Candidate | None:
    """What the classifiers would suggest. A personal fact is for the extractor to find, unless *trusted*."""
    text = finding.statement.strip() or message.text.strip()
    text = text.encode()[:MAX_TEXT_BYTES].decode(errors="ignore")
    if PERSONAL in finding.signals:
        key = finding.key if message.actor else None
        own = Candidate(text=text, finding=finding, kind="statement", subject=message.actor, key=key)
        return own if trusted else None
    kind = kind_of(finding)
    by_statement = kind != "news" and not finding.entities
    return Candidate(text=text, finding=finding, kind=kind, by_statement=by_statement, speaker=message.actor)


def proposed(candidate: Candidate, message: Message, finding: Finding) -> Candidate:
    """What a caller proposes of its own actor is a statement, whatever the classifiers make of it."""
    is_own = message.actor is not None and candidate.subject == message.actor
    return replace(candidate, finding=finding, kind="statement" if is_own else kind_of(finding))


def kind_of(finding: Finding) -> Kind:
    if PERSONAL in finding.signals or DECISION in finding.signals:
        return "statement"
    return "task" if TASK in finding.signals else "news"


def with_signal(finding: Finding, candidate: Candidate, text: str) -> Finding:
    """The finding in *text* as it is stored. The extractor's word makes a statement a personal fact."""
    finding = _placed(finding, candidate.text, text)
    signals, evidence = finding.signals, finding.evidence
    if candidate.kind == "statement" and kind_of(finding) != "statement":
        signals += (PERSONAL,)
        evidence += (Span(signal=PERSONAL, text=text, start=0, end=len(text)),)
    score, action = rate(signals)
    statement, key = candidate.text, candidate.key
    return replace(
        finding, signals=signals, evidence=evidence, score=score, action=action, statement=statement, key=key
    )


def _placed(finding: Finding, statement: str, text: str) -> Finding:
    """Move the spans from the *statement* to the *text* that it came from. Those that it lacks are empty."""
    if statement == text:
        return finding
    offset = text.find(statement)

    def place(start: int, end: int) -> dict[str, int]:
        at = offset + start if offset >= 0 else text.find(statement[start:end])
        return {"start": at, "end": at + end - start} if at >= 0 else {"start": 0, "end": 0}

    spans = (replace(each, **place(each.start, each.end)) for each in finding.evidence)
    return replace(
        finding,
        entities=tuple(replace(each, **place(each.start, each.end)) for each in finding.entities),
        evidence=tuple(each for each in spans if each.end),
    )


def _with_kind(candidate: Candidate, message: Message) -> Candidate:
    """News is filed under its company, and not under whoever told it."""
    finding = candidate.finding
    is_news = _tells_of_money(finding) and not (candidate.key or is_first_person(candidate.text))
    kind = candidate.kind or ("news" if is_news and PERSONAL not in finding.signals else "statement")
    if kind != "news":
        return replace(candidate, kind=kind)
    subject = None if candidate.subject == message.actor else candidate.subject
    if subject and all(each.key != mention_key(subject) for each in finding.entities):
        start = max(0, candidate.text.find(subject))
        named = Mention(name=subject, key=mention_key(subject), kind="organization", start=start, end=start)
        finding = replace(finding, entities=(named, *finding.entities))
    companies = (each.name for each in finding.entities if each.kind == "organization")
    return replace(
        candidate,
        kind=kind,
        subject=subject or next(companies, None),
        speaker=message.actor,
        finding=replace(finding, signals=finding.signals or ("organization_candidate",)),
        by_statement=candidate.change is not None or not finding.entities,
    )


def _joined(classified: Candidate | None, extracted: list[Candidate], *, amended: bool) -> list[Candidate]:
    """The classifiers' candidate takes the place of the statements in it that are not the speaker's own."""
    if classified is None or not (classified.finding.signals or classified.finding.entities):
        return extracted
    if not classified.finding.signals or not (classified.by_statement or classified.finding.entities):
        return extracted or [classified]  # Only a watchlisted, open or dismissed name gives it weight.
    text = set(words(classified.text))
    absorbed = [
        each for each in extracted if _covers(text, each.text) and not _stands_beside(each, classified)
    ]
    rest = [each for each in extracted if each not in absorbed]
    is_plugins = amended and classified.kind != "statement"
    if not is_plugins and _covers({word for each in rest for word in words(each.text)}, classified.text):
        return extracted
    subject = next((each.subject for each in absorbed if each.kind == "news"), None)
    return [replace(classified, subject=subject or classified.subject), *rest]


def _stands_beside(candidate: Candidate, classified: Candidate) -> bool:
    if candidate.is_personal or classified.kind == "statement":
        return candidate.is_personal
    if classified.by_statement:
        return True
    if classified.speaker is None:  # It would be about no one.
        return False
    return (
        candidate.kind != "news"
        and is_first_person(candidate.text)
        and not _tells_of_money(candidate.finding)
    )


def _tells_of_money(finding: Finding) -> bool:
    return "organization_candidate" in finding.signals and "finance_signal" in finding.signals


def _covers(known: set[str], text: str) -> bool:
    own = set(words(text))
    return bool(known) and len(own & known) >= _COVERED * len(own)
