"""The live facts that a statement may repeat or contradict."""

from collections.abc import Iterator

import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import PRESENT, Times
from heedful.facts.values import Reason, Similar
from heedful.facts.vectors import unit
from heedful.ports import Ids, Mask, Vector
from heedful.text.words import words

MOST = 8
_JACCARD = 0.5
_COSINE = 0.85
_CANDIDATES = 16  # Past so many, the text index picks the facts whose words are compared.

_Hint = tuple[int, float, Reason]


def to_fact(knowledge: Knowledge, id: int, now: int) -> list[Similar]:
    """Among the facts that were live just before fact *id* was recorded."""
    facts = knowledge.facts
    if id not in facts:
        return []
    recorded = facts.recorded_at.values.item(id)
    live = facts.mask(PRESENT if recorded == now else Times(recorded, recorded), now).copy()
    live[id:] = False
    if facts.revises.values[id] != NONE:
        live[facts.revises.values[id]] = False
    space = knowledge.space
    vector = space.index.get([id])[0] if space is not None and id in space else None
    entity, key = facts.entity.values.item(id), facts.key.values.item(id)
    return _best(knowledge, _hints(knowledge, live, facts.body(id).text, entity, key, vector))


def to_statement(
    knowledge: Knowledge, text: str, entity: str | None, key: str | None, now: int
) -> list[Similar]:
    owner = NONE if entity is None else knowledge.entities.find(entity)
    if owner is None:
        return []
    slot = knowledge.facts.keys.numbers.get(key or "", NONE)
    return _best(knowledge, _hints(knowledge, knowledge.facts.mask(PRESENT, now), text, owner, slot, None))


def holds(knowledge: Knowledge, text: str, mask: Mask) -> bool:
    """Whether one of the facts in *mask* has the same words."""
    wanted = words(text)
    return any(words(knowledge.facts.body(id).text) == wanted for id in _closest(knowledge, text, mask))


def _hints(
    knowledge: Knowledge, live: Mask, text: str, entity: int, key: int, vector: Vector | None
) -> Iterator[_Hint]:
    """The strongest reason comes first."""
    facts = knowledge.facts
    if entity == NONE:
        peers = np.flatnonzero(live & (facts.entity.values == NONE))
    else:
        peers = facts.by_entity[entity].astype(np.intp)
        peers = peers[live[peers]]
    if key != NONE:
        for id in peers[facts.key.values[peers] == key][-MOST:].tolist():
            yield id, 1.0, "same_key"
    candidates = (
        peers.tolist() if len(peers) <= _CANDIDATES else _closest(knowledge, text, _only(peers, live))
    )
    own = set(words(text))
    for id in candidates if own else ():
        other = set(words(facts.body(id).text))
        shared = len(own & other)
        overlap = shared / (len(own) + len(other) - shared)
        if overlap >= _JACCARD:
            yield id, overlap, "lexical_overlap"
    if vector is not None and knowledge.space is not None:
        ids, cosines = knowledge.space.index.search(unit(vector), live, MOST)
        for id, cosine in zip(ids.tolist(), cosines.tolist(), strict=True):
            if cosine >= _COSINE:
                yield id, min(cosine, 1.0), "vector_cosine"


def _only(ids: Ids, like: Mask) -> Mask:
    mask = np.zeros(len(like), np.bool_)
    mask[ids] = True
    return mask


def _closest(knowledge: Knowledge, text: str, mask: Mask) -> list[int]:
    query = dict.fromkeys(knowledge.analyzer.document(text, None), 1.0)
    ids: list[int] = knowledge.text_index.search(query, mask, _CANDIDATES)[0].tolist()
    return ids


def _best(knowledge: Knowledge, hints: Iterator[_Hint]) -> list[Similar]:
    first: dict[int, _Hint] = {}
    for hint in hints:
        first.setdefault(hint[0], hint)
    ranked = sorted(first.values(), key=lambda hint: (hint[2] != "same_key", -hint[1], hint[0]))
    return [Similar(id, score, reason, knowledge.facts.body(id).text) for id, score, reason in ranked[:MOST]]
