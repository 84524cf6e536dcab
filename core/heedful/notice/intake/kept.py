"""Kept turns: rows of the fact table that quote what was said. One expires at its valid_to."""

from collections.abc import Iterable, Iterator

import numpy as np

from heedful.checks import MAX_TEXT_BYTES
from heedful.facts.columns import NONE
from heedful.facts.drafts import Draft
from heedful.facts.table import FactTable
from heedful.facts.times import DAY, LATEST
from heedful.log.events import Source
from heedful.log.records import TurnRecord
from heedful.notice.intake.context import CONTEXT_TURNS


def is_keepable(turn: TurnRecord) -> bool:
    is_spoken = turn.role in ("user", "assistant")
    return turn.keep and is_spoken and turn.message.visibility != "private" and not turn.repeat


def quotation(text: str) -> str:
    return text.encode()[:MAX_TEXT_BYTES].decode(errors="ignore")


def draft(id: int, turn: TurnRecord, keep_days: float | None, now: int) -> Draft:
    """An assistant's turn has no entity. Its actor is the user, with whom it is forgotten."""
    said = turn.message
    expires = None if keep_days is None else min(max(now, said.at) + round(keep_days * DAY), LATEST)
    return Draft(
        quotation(said.text),
        entity=said.actor if turn.role == "user" else None,
        thread=said.thread,
        valid_from=said.at,
        valid_to=expires,
        source=Source(id, None, said.actor, said.source_kind, said.source_id, None),
        turn=True,
        private_to=said.audience,
    )


def expired(facts: FactTable, now: int) -> list[int]:
    ids: list[int] = np.flatnonzero(
        facts.turn.values & facts.kept.values & (facts.valid_to.values <= now)
    ).tolist()
    return ids


def with_replies(facts: FactTable, turns: Iterable[int | None]) -> list[int]:
    """These kept turns, and the assistant's reply to each, which is apt to repeat it."""
    found = [id for id in turns if id is not None and id in facts]
    return found + [reply for id in found for reply in _replies(facts, id)]


def _replies(facts: FactTable, id: int) -> Iterator[int]:
    """A reply may take several turns, around tool calls. In a group, others may speak before it."""
    speaker, id = _actor(facts, id), _next(facts, id)
    for _ in range(CONTEXT_TURNS):
        if id == NONE or _is_reply(facts, id) or _actor(facts, id) == speaker:
            break
        id = _next(facts, id)
        if id != NONE and _is_reply(facts, id) and _actor(facts, id) not in (None, speaker):
            return  # It is addressed to someone else.
    while id != NONE and _is_reply(facts, id):
        yield id
        id = _next(facts, id)


def _actor(facts: FactTable, id: int) -> str | None:
    source = facts.body(id).source
    return None if source is None else source.actor


def _next(facts: FactTable, id: int) -> int:
    """With no thread, the turn that follows is the next one of the same call."""
    if facts.thread.values[id] != NONE:
        return int(facts.after.values[id])
    recorded = facts.recorded_at.values
    return id + 1 if id + 1 in facts and recorded[id + 1] == recorded[id] else NONE


def _is_reply(facts: FactTable, id: int) -> bool:
    source = facts.body(id).source
    return source is not None and source.source_kind == "assistant"
