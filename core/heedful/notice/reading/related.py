"""What an extractor is shown of the memory, so that it can tell what the new turns change."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.encodings import Vectors
from heedful.facts.knowledge import Knowledge
from heedful.facts.times import optional_datetime, to_datetime
from heedful.facts.values import Edge, Fact
from heedful.log.events import Source
from heedful.log.records import Message
from heedful.log.tables import Tables
from heedful.notice.gates.privacy import Viewer

MOST_COMPARED = 8  # More turns come from a log, whose own statements are compared with one another.
_NEWEST, _KEYED, _MATCHES, _NEAREST, _EDGES, _SUGGESTED = 32, 24, 8, 6, 64, 32
_MOST_MATCHES = 256
_LONGEST_QUERY = 2000
_MANY = 4096


def facts(knowledge: Knowledge, said: Sequence[Message], vectors: Sequence[Vectors], now: int) -> list[Fact]:
    """The speakers' newest and keyed facts, the newest of their people's, and those like what is *said*.

    *vectors* are the encoder's for what is said.
    """
    table = knowledge.facts
    if not len(table) or not said:
        return []
    is_open, speakers = table.audience.limit(table.open(now), said[0].audience), _speakers(knowledge, said)
    is_theirs = is_open & table.sourced.values
    shown = [is_theirs.nonzero()[0][-_NEWEST:]]
    for speaker in speakers:
        own = (is_open & (table.entity.values == speaker)).nonzero()[0]
        shown += own[-_NEWEST:], own[table.key.values[own] != NONE][-_KEYED:]
        is_theirs[own] = True
    is_open[np.concatenate(shown)] = False
    if count := np.count_nonzero(is_open):
        text = " ".join(each.text[:_LONGEST_QUERY] for each in said)
        query = dict.fromkeys(knowledge.analyzer.document(text, None), 1.0)
        most = min(_MATCHES * (1 + len(said)), _MOST_MATCHES)
        shown.append(knowledge.text_index.search(query, is_open, most)[0])
        if count > _MANY:  # A stranger's fact is then near by chance. One who is named is found by words.
            people = [edge.dst for edge in edges(knowledge, said, now)]
            is_open = is_open & is_theirs | table.about(is_open, people)
        shown += (knowledge.encodings.nearest(each, is_open, _NEAREST) for each in vectors)
    return table.take([id for id in sorted(set(np.concatenate(shown).tolist())) if not table.is_replaced(id)])


def edges(knowledge: Knowledge, said: Sequence[Message], now: int) -> list[Edge]:
    table, shown = knowledge.edges, set()
    for speaker in set(_speakers(knowledge, said)) - {NONE}:
        ids = table.audience.among(table.by_entity[speaker], said[0].audience)
        shown.update(ids[table.open(now, ids)][-_EDGES:].tolist())
    return table.take(sorted(shown)) if shown else []


def suggested(tables: Tables, said: Sequence[Message]) -> list[Fact]:
    """The speakers' open suggestions, as facts with negative ids: "I meant adidas" may correct one."""
    return list(islice(_newest_suggested(tables, said), _SUGGESTED))[::-1]


def _newest_suggested(tables: Tables, said: Sequence[Message]) -> Iterator[Fact]:
    speakers = {(each.actor, Viewer.of(each)) for each in said}
    newest = tables.suggestions.next_id if tables.suggestions.has("open") else 0
    for id in reversed(range(max(0, newest - 8 * _SUGGESTED), newest)):
        record = tables.suggestions.rows.get(id)
        if record is None or record.standing != "open":
            continue
        proposal = tables.proposals.rows[id]
        origin = tables.heard.rows[record.activity].message
        if (origin.actor, Viewer.of(origin)) in speakers and proposal.change != "ends":
            yield Fact(
                shown_as(id),
                proposal.text,
                proposal.entity,
                proposal.key,
                origin.thread,
                proposal.tags,
                {},
                to_datetime(origin.at if proposal.valid_from is None else proposal.valid_from),
                optional_datetime(proposal.valid_to),
                to_datetime(origin.at),
                None,
                Source(record.activity, id, origin.actor, origin.source_kind, origin.source_id, None),
            )


def shown_as(id: int) -> int:
    """The id under which a suggestion is shown, and the other way round."""
    return -1 - id


def _speakers(knowledge: Knowledge, said: Sequence[Message]) -> list[int]:
    """What a speaker with no name says has no entity."""
    numbers = (NONE if name is None else knowledge.entities.find(name) for name in {s.actor for s in said})
    return [number for number in numbers if number is not None]
