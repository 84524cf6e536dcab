"""The reading step: showing turns to the extractor and the classifiers, with no lock held."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from heedful.facts.encodings import Vectors, clipped
from heedful.facts.times import to_datetime
from heedful.language.extraction import Conversation, Turn
from heedful.language.finding import Finding
from heedful.language.secrets import mask
from heedful.log.records import TurnRecord
from heedful.notice.gates.privacy import is_opted_out
from heedful.notice.intake import admit, frames
from heedful.notice.reading import candidates, classify, related
from heedful.notice.reading.candidates import Reading
from heedful.notice.values import Policy
from heedful.shell.setup.noticing import warn
from heedful.shell.sync.session import Session
from heedful.state import State


def read(
    session: Session, policy: Policy, turns: Mapping[int, TurnRecord], context: Sequence[TurnRecord]
) -> Reading:
    """The candidates and marks of *turns*, by the same numbers."""
    if not any(turn.role == "user" for turn in turns.values()):
        return Reading()
    extracting = session.environment.extracting
    said = [turn.message.text for turn in turns.values() if turn.role == "user"]
    is_compared = len(said) <= related.MOST_COMPARED and session.peek(_has_encodings)
    vectors = list(session.environment.encoder.vectors(list(map(clipped, said)))) if is_compared else []
    shown = session.peek(partial(_conversation, session, list(turns.values()), context, vectors))
    if policy.mask_secrets and extracting.is_external:  # `remember` stores what it is given, secrets too.
        shown = replace(
            shown, facts=[replace(fact, text=mask(fact.text), metadata={}) for fact in shown.facts]
        )
    extracted = extracting.extract(shown, partial(admit.clean, policy))
    # In a chat, the classifiers have a say only where the owner has asked for more than statements.
    reads_all = bool(session.environment.classifiers or policy.watchlist)
    whole = {
        n: turn.message.text for n, turn in turns.items() if turn.role == "user" and (turn.alone or reads_all)
    }
    stated = [each.text for found in extracted.candidates.values() for each in found]
    found, reading = findings(session, policy, [*whole.values(), *stated]), Reading()
    for place, (number, turn) in enumerate(turns.items()):
        if turn.role == "user":
            marks = reading.marks[number] = extracted.marks.get(place, [])
            own = [replace(each, finding=found[each.text][0]) for each in extracted.candidates.get(place, ())]
            finding, amended = found[whole[number]] if number in whole else (None, False)
            if not (turn.alone or amended or classify.names_any(policy.watchlist, turn.message.text)):
                finding = None
            reading.candidates[number] = candidates.of_turn(turn, own, marks, finding, amended=amended)
    return reading


def findings(session: Session, policy: Policy, texts: Sequence[str]) -> dict[str, tuple[Finding, bool]]:
    """What the classifiers find in each text, and whether a plugin had a part in it."""
    distinct, classifiers = list(dict.fromkeys(texts)), session.environment.classifiers
    known = session.peek(
        lambda state, _: [classify.known_names(state.knowledge, policy.watchlist, text) for text in distinct]
    )
    return {
        text: classify.read(text, names, classifiers, warn)
        for text, names in zip(distinct, known, strict=True)
    }


def _conversation(
    session: Session,
    turns: Sequence[TurnRecord],
    context: Sequence[TurnRecord],
    vectors: Sequence[Vectors],
    state: State,
    now: int,
) -> Conversation:
    tables, knowledge = state.tables, state.knowledge
    said = [turn.message for turn in turns if turn.role == "user"]
    facts = related.facts(knowledge, said, vectors, now)
    return Conversation(
        turns=[_shown(session, turn) for turn in turns],
        context=[_shown(session, turn) for turn in context if not is_opted_out(tables, turn.message.actor)],
        facts=[*facts, *related.suggested(tables, said)],
        edges=related.edges(knowledge, said, now),
        playing=frames.playing(tables, turns, context),
        vectors=knowledge.encodings.get([fact.id for fact in facts]),
    )


def _has_encodings(state: State, _: int) -> bool:
    return len(state.knowledge.encodings.stored.held.values) > 0


def _shown(session: Session, turn: TurnRecord) -> Turn:
    said, at = turn.message, to_datetime(turn.message.at)
    if 1 < at.year < 9999:  # At the calendar's ends, local time may not exist.
        at = at.astimezone(session.environment.zone())
    return Turn(role=turn.role, text=said.text, speaker=said.actor if turn.role == "user" else None, at=at)
