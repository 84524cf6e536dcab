"""How well each fact and kept turn fits a query. A score means the same in every memory."""

import re
from collections.abc import Iterator

import numpy as np

from heedful.facts.encodings import READ, Vectors
from heedful.ports import Ids, Mask
from heedful.recall import statements, topics
from heedful.recall.context.candidates import compared, distance, words
from heedful.recall.scores import NOTHING, Floats, Pool, among, union
from heedful.recall.search import Search
from heedful.recall.sources import Found, gather
from heedful.settings import RecallSettings

# A fit is the cosine with the query, plus these. The score is exp(fit).
_TOPIC = 0.4  # Times the overlap of its topics with those that the query needs.
_WORDS = 0.25  # Times its BM25, where one rare word of a query of one word has about 1.
_DATE = 0.25  # Times its nearness to a date that the query names.
_NEW = 0.1  # Times the probability that it tells of a change, which makes it likelier to be current.
_STRANGER = -0.2  # It is of someone whom the query does not concern.
_UNSTATED = -0.1  # It is a turn in which no fact was found.
_REPLY = -0.35  # It is the assistant's, and the query does not ask what the assistant said.
_OF_TURN = 0.3  # So much of a fact's cosine is that of the turn in which it was said, if that is higher.
_EMBEDDED = 0.25, 0.4  # The cosine that the least match by an embedder counts as, and what the best adds.
FLOOR = 0.23  # The least fit of a row that only its meaning finds.
# The encoder reads no reply, and only the ends of a long text. So for the best few by their
# words, having all of the query's words counts as this cosine.
_HAS_ALL, _LOOKED_INTO = 0.6, 8

_DEFAULTS = RecallSettings()
_ASKS_OF_ASSISTANT = re.compile(
    r"\byou(?:'d|'ve| had| have| once| \w+ly)? (?:\w+ed|said|told|gave|wrote|made|sent|found|came up)\b"
    r"|\b(?:did|had) (?:you|we)\b|\bwe (?:discussed|talked|spoke|came up|decided)\b|\bremind me (?:of|wh|how)"
    r"|\b(?:our|your) (?:\w+ )?(?:conversation|chat|discussion|answer|reply|advice|suggestion|recommend)",
    re.IGNORECASE,
)


def scored(search: Search, present: Mask) -> tuple[Pool, Found]:
    """The rows that fit the query at all, and what the sources found."""
    knowledge, settings = search.knowledge, search.settings
    facts, found = knowledge.facts, gather(search, max(settings.candidates, search.question.k), present)
    offered = [
        found.lexical.ids if found.lexical else NOTHING.ids,
        (found.near or NOTHING).ids,
        *found.offers,
    ]
    ids, meaning = _meaning(search, found, union(offered))
    if found.near:
        near = np.isin(found.near.ids, ids)
        rows, least, most = ids.searchsorted(found.near.ids[near]), *_EMBEDDED
        meaning[rows] = np.maximum(meaning[rows], least + most * found.near.scores[near])
    for id, share in _unread(search, found):
        row = ids.searchsorted(id)
        meaning[row] = max(meaning[row], _HAS_ALL * share**2)
    parts = {
        "lexical": words(search, found, ids) * (_WORDS * settings.w_lex / _DEFAULTS.w_lex),
        "semantic": np.maximum(meaning, 0) * (settings.w_vec / _DEFAULTS.w_vec),
    }
    if found.period:
        parts["temporal"] = found.period.nearness(ids) * (_DATE * settings.w_time / _DEFAULTS.w_time)
    is_reply, origins = facts.reply.values[ids], facts.origin.values[ids]
    unstated = facts.turn.values[ids] & ~among(ids, origins[~is_reply])
    unasked = not _ASKS_OF_ASSISTANT.search(search.question.query or "")
    against = {
        "another's": distance(search, found, ids) * (_STRANGER * settings.w_graph / _DEFAULTS.w_graph),
        "no fact": _UNSTATED * (unstated & ~is_reply),
        "the assistant's": _REPLY * unasked * is_reply,
    }
    fits = np.add.reduce([*parts.values(), *against.values()])
    # Words and dates find a row by themselves, which a query in another language depends on.
    plain = sum(own for name, own in parts.items() if name != "semantic")
    rows = np.flatnonzero((fits >= FLOOR) | (plain > 0) & ~is_reply & (fits > 0))
    pool = Pool(
        ids=ids[rows],
        scores=np.exp(np.minimum(fits[rows], 500)),
        parts={name: own[rows] for name, own in parts.items()},
        factors={name: np.exp(own[rows]) for name, own in against.items() if own.any()},
    )
    return pool, found


def _meaning(search: Search, found: Found, offered: Ids) -> tuple[Ids, Floats]:
    """The candidates, and how near each is to the query. A reply is as near as the turn that it answers."""
    facts, query = search.knowledge.facts, search.encoded
    if query is None:
        return offered, np.zeros(len(offered))
    read = statements.read(search.knowledge, compared(search, found, offered, query))
    unread = found.lexical.ids[:_LOOKED_INTO] if found.lexical else NOTHING.ids
    ids = union([read.ids, offered[facts.reply.values[offered]], (found.near or NOTHING).ids, unread])
    nearness = np.zeros(len(facts) + 1)  # The last is for NONE, which is -1.
    nearness[read.ids] = _nearness(read, query)
    meaning, of_turn = nearness[ids], nearness[facts.origin.values[ids]]
    shares = np.where(facts.reply.values[ids], 1, _OF_TURN)
    return ids, meaning + shares * np.maximum(of_turn - meaning, 0)


def _unread(search: Search, found: Found) -> Iterator[tuple[int, float]]:
    """Rows that the encoder has not read whole, each with the share of the query's terms that it has."""
    knowledge, terms = search.knowledge, found.terms
    for id in found.lexical.ids[:_LOOKED_INTO].tolist() if found.lexical and terms else ():
        if knowledge.facts.reply.values[id] or len(knowledge.facts.body(id).text) > READ:
            yield id, len(terms.keys() & knowledge.terms(id)) / len(terms)


def _nearness(read: statements.Statements, query: Vectors) -> Floats:
    topical = np.vecdot(read.topics, topics.of_request(query))
    nearness: Floats = np.vecdot(read.vectors, query) + _TOPIC * topical + _NEW * np.exp(read.change)
    return nearness
