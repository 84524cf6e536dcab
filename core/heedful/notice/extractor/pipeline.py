"""Takes a conversation through each step, turn by turn."""

from collections.abc import Iterator, Sequence

import attrs

from heedful.notice.extraction import Conversation, Statement, Turn
from heedful.notice.extractor import answers, changes, clauses, joining, slots, timing
from heedful.notice.extractor.clauses import Clause
from heedful.notice.extractor.corrections import Corrections
from heedful.notice.extractor.drafts import Draft, draft_of, is_reminder
from heedful.notice.extractor.earlier import Earlier
from heedful.notice.extractor.framing import Frames
from heedful.notice.extractor.people import People
from heedful.notice.secrets import MASK

# The least chance at which a clause is kept. People tell each other more that is worth keeping.
_WORTH_KEEPING, _WORTH_KEEPING_BETWEEN_PEOPLE = 0.5, 0.25


@attrs.frozen(kw_only=True)
class _Speaker:
    people: People
    earlier: Earlier


def extract(conversation: Conversation) -> list[Statement]:
    turns = [*conversation.context, *conversation.turns]
    read = clauses.read([turn.text if turn.role == "user" else "" for turn in turns])
    names = {turn.speaker for turn in turns if turn.role == "user"}
    between_people = len(names) > 1 and all(turn.role != "assistant" for turn in turns)
    speakers = {
        name: _Speaker(
            people=People(name, conversation.edges, filter(None, names)),
            earlier=Earlier(name, conversation.facts),
        )
        for name in names
    }
    frames = Frames()
    statements: list[Statement] = []
    for number, (turn, said) in enumerate(zip(turns, read, strict=True)):
        if turn.role == "assistant":
            frames.hear_assistant(turn.text)
        if turn.role != "user":
            continue
        speaker, own = speakers[turn.speaker], list(frames.own(said))
        if number and answers.may_answer(own) and (question := _question(turns[number - 1], turn)):
            own = answers.with_question(question, own)
        if number >= len(conversation.context):
            drafts = _drafts(own, speaker, number, between_people=between_people)
            statements += _statements(drafts, turn, number - len(conversation.context), speaker.earlier)
        else:
            for clause in own:
                speaker.people.about(clause, number)
        speaker.earlier.end_turn(turn.text)
    return statements


def _question(before: Turn, turn: Turn) -> str:
    is_other = before.role == "assistant" or (before.role == "user" and before.speaker != turn.speaker)
    return answers.question_in(before.text) if is_other else ""


def _drafts(said: Sequence[Clause], speaker: _Speaker, number: int, *, between_people: bool) -> list[Draft]:
    def redraft(text: str) -> Draft | None:
        clause = clauses.whole(text)
        return draft_of(clause, speaker.people.about(clause, number)) if clause else None

    drafts: list[Draft] = []
    corrections = Corrections(drafts=drafts, earlier=speaker.earlier, redraft=redraft)
    least = _WORTH_KEEPING_BETWEEN_PEOPLE if between_people else _WORTH_KEEPING
    for clause in said:
        if MASK in clause.text or corrections.takes(clause):
            continue
        about = speaker.people.about(clause, number)
        if clause.worth < least and not is_reminder(clause):
            if drafts and joining.completes(clause, drafts[-1]):
                joining.join(drafts[-1], clause)
            elif about.links:  # "What should I get my wife Dana?" still tells who Dana is.
                drafts += filter(None, (redraft(f"{link.dst} is my {link.rel}") for link in about.links))
            continue
        draft = draft_of(clause, about)
        draft.key = slots.key(draft)
        if corrections.restates(draft):
            continue
        if drafts and joining.continues(draft, drafts[-1], between_people=between_people):
            joining.join(drafts[-1], clause)
        else:
            drafts.append(draft)
    corrections.finish()
    return drafts


def _statements(drafts: list[Draft], turn: Turn, index: int, earlier: Earlier) -> Iterator[Statement]:
    slots.share_out(drafts)
    # A new value goes first, so that "I left Acme, starting at Globex" revises one fact with its successor.
    for draft in sorted(drafts, key=lambda draft: draft.kind == "end"):
        if not draft.action:
            drafts += changes.apply(draft, earlier)
    for draft in drafts:
        statement = Statement(
            text=draft.text,
            turn=index,
            entity=(draft.subject and draft.subject.name) or turn.speaker,
            key=draft.key,
            tags=slots.tags(draft),
            revises=draft.target if draft.action == "revises" else None,
            corrects=draft.target if draft.action == "corrects" else None,
            ends=draft.target if draft.action == "ends" else None,
            implied=draft.implied,
            links=draft.links,
            **timing.times(draft, turn.at),
        )
        if draft.action != "ends" and draft.kind != "end":
            earlier.add(statement, draft.slot if draft.key or draft.slot in slots.PLURAL else None)
        yield statement
