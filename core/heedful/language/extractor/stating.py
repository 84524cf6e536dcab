"""Makes a claim of a kept span: its subject, what must stand beside its words, its key and its tags."""

import re
from collections.abc import Mapping, Sequence

import attrs

from heedful.language.classifier.personal_facts import suits
from heedful.language.extractor.claims import Claim, with_beside
from heedful.language.extractor.people import People
from heedful.language.extractor.spans import KEPT, Span
from heedful.language.secrets import MASK

ALLERGY = re.compile(r"(?i)\ballerg|anaphyla|\bintoleran|\bc?o?eliac")
LONGEST_BESIDE = 160  # Characters.
_IDENTITY = ("name", "pronouns", "occupation", "diet")
_QUESTION = re.compile(r"(?:[^.!?\n]|\.(?=\w))++\?")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|its|that|thats|those|them)\b")
_NO_PRESENT_VALUE = re.compile(
    r"(?i)^(?:\S+ ){0,2}\w*n['’]t\b|\b(?:also|too|as well|almost|nearly|grew up|works? with)\b"
    r"|(?:['’]m|\bam|\bim|\bis) from\b"
)
_OF_ANOTHER = re.compile(r"(?i)(?:shes?|hes?|his|her)\b")


@attrs.frozen(kw_only=True)
class Surroundings:
    """What came before a span: in its turn, in the *earlier* turns (the nearest first), and in the *reply*.

    *previous* is the last statement of the speaker's last turn.
    """

    in_turn: Sequence[str] = ()
    earlier: Sequence[str] = ()
    reply: str = ""
    previous: str = ""

    @property
    def question(self) -> str:
        questions = _QUESTION.findall(self.reply[-2 * LONGEST_BESIDE :])
        return " ".join(questions[-1].split()) if questions else ""


def claim_of(span: Span, around: Surroundings, people: People, thresholds: Mapping[str, float]) -> Claim:
    kind, text = span.likeliest(*KEPT), span.text
    is_answer = span.chance("answer") > 0.3 and kind != "fix" and around.question
    is_other = span.chance("other") > (0.25 if span.subject else 0.5) or bool(_OF_ANOTHER.match(text))
    if is_answer:
        text = with_beside(text, "asked", around.question)
    subject, pronoun = None, None
    if is_other := kind == "news" or bool(is_other and kind != "rule"):
        subject, pronoun = people.subject(span, text, [" ".join(around.in_turn), *around.earlier])
    if subject and people.is_speaker(subject.name):
        subject, is_other = None, False
    previous = around.in_turn[-1] if around.in_turn else around.previous
    if pronoun and not subject:  # The last statement that mentions anyone.
        previous = next(
            (each for each in (*around.in_turn[::-1], around.previous) if people.mentioned(each)), ""
        )
    if pronoun and subject:
        text = with_beside(text, pronoun, subject.words)
    elif kind != "fix" and not is_answer and (pronoun or _leans(span, around)):
        is_usable = 0 < len(previous) <= LONGEST_BESIDE and MASK not in previous
        text = with_beside(text, "after", previous) if is_usable else text
    name = subject.name if subject else None
    claim = Claim(
        text=text,
        entity=name or people.speaker,
        span=span,
        kind=kind,
        subject=subject,
        certain=(bool(subject) or not is_other) and span.chance_of(*KEPT) > thresholds["keep"],
    )
    claim.relation = None if name or not is_other else (subject and subject.relation) or "someone"
    claim.key = _key(claim, thresholds["key"])
    claim.tags = ("always",) if _bears_on_every_answer(claim, is_other, thresholds["rule"]) else ()
    return claim


def _leans(span: Span, around: Surroundings) -> bool:
    """Whether it is clear only with the statement before it."""
    if " " not in span.text:
        return bool(around.in_turn) and span.key[0] == "none"
    needs_one = span.chance_of("end", "rule") + span.chance("new") > 0.5 and _POINTS_BACK.search(span.text)
    return span.chance("leans") > (0.1 if needs_one else 0.4)


def _key(claim: Claim, least: float) -> str | None:
    """A key ends the fact that had it, so the words must suit it as well. A change needs less confidence."""
    span, (key, chance) = claim.span, claim.span.key
    is_sure = chance > (min(least, 0.5) if claim.is_change else least) and span.chance("also") < 0.3
    if not is_sure or key == "none" or claim.relation or claim.kind not in ("fact", "fix", "plan"):
        return None
    is_plain = claim.subject or claim.is_change or claim.text != span.text or suits(key, span.text.lower())
    return key if is_plain and not _NO_PRESENT_VALUE.search(span.text) else None


def _bears_on_every_answer(claim: Claim, is_other: bool, least: float) -> bool:
    """Allergies, standing instructions and who the speaker is."""
    is_allergy = claim.span.chance("allergy") > (0.2 if ALLERGY.search(claim.text) else 0.7)
    is_identity = claim.key in _IDENTITY and not is_other
    return (is_allergy or is_identity or claim.span.chance_of("rule") > least) and claim.kind not in (
        "end",
        "news",
    )
