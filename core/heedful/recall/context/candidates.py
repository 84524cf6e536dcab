"""Which statements are compared with a query by their meaning. In a small memory, all of them are."""

import math
from itertools import islice

import numpy as np
from msgspec.structs import replace

from heedful.facts.columns import NONE
from heedful.facts.encodings import Vectors
from heedful.facts.table import hashed_name
from heedful.ports import Ids, Mask
from heedful.recall import statements
from heedful.recall.ranking import rank
from heedful.recall.scores import NOTHING, Floats, union
from heedful.recall.search import Search
from heedful.recall.sources import Found
from heedful.recall.statements import ALL_ENCODED, ALL_UNENCODED, NEWEST, chosen
from heedful.recall.temporal import newest

# So many rows that are not yet encoded are, for one query. The ranking of `recall` picks them or, in a large
# memory, BM25.
_BY_WORDS = 12
# Among more strangers' facts than this, some fit any query a little by chance, and cost time. One then counts
# only with the first of these cosines, or with the second if its words match well. That misses some answers.
_MANY_STRANGERS = 10_000
_CLEAR_COSINE, _WITH_WORDS = 0.45, 0.35
_BEST_MATCH, _DENSE_MATCH = 0.4, 0.16  # The `words` of the best match; of any, over the root of its length.
_LOOKED_INTO = 32


def compared(search: Search, found: Found, offered: Ids, query: Vectors) -> Ids:
    """*offered* is what the sources found, and *query* is the encoder's vector."""
    knowledge, facts = search.knowledge, search.knowledge.facts
    mask = statements.spoken(knowledge, found.mask)
    if statements.are_few(mask):
        return mask.nonzero()[0]
    matches, encodings = found.lexical.ids if found.lexical else NOTHING.ids, knowledge.encodings

    def with_turns(mask: Mask, *parts: Ids) -> list[Ids]:
        ids = np.concatenate(parts)
        origins = facts.origin.values[ids]
        return [own[mask[own]] for own in (ids, origins[origins != NONE])]

    def nearest(mask: Mask) -> list[Ids]:
        near = encodings.nearest(query, mask, found.limit // 2)
        return [newest(mask, NEWEST), *with_turns(mask, near, offered)]

    def by_words(unencoded: Mask) -> list[Ids]:
        ids = matches[:_BY_WORDS] if np.count_nonzero(unencoded) > statements.LARGE else _ranked(search)
        return [statements.newest_unencoded(knowledge, mask, unencoded), ids[unencoded[ids]]]

    parts, stored, strangers = [], encodings.held(), _strangers(search, found, mask)
    if np.count_nonzero(strangers) > _MANY_STRANGERS:
        near = encodings.nearest(query, strangers, found.limit // 2, _CLEAR_COSINE)
        parts += with_turns(strangers & stored, near, *found.offers)
        parts.append(_clear_by_words(search, found, matches[strangers[matches]][:_LOOKED_INTO], query))
        mask = mask ^ strangers
    parts += chosen(mask & stored, ALL_ENCODED, nearest)
    return union(parts + chosen(mask & ~stored, ALL_UNENCODED, by_words))


def words(search: Search, found: Found, ids: Ids) -> Floats:
    """BM25, scaled so that one rare word of a query of one word has about 1."""
    if not (found.lexical and found.terms):
        return np.zeros(len(ids))
    terms, count = found.terms, len(search.knowledge.facts)
    # A word that one row has scores about the logarithm of their number.
    scale = math.log(1 + count / 1.5) * math.sqrt(max(1, sum(terms.values())))
    return found.lexical.scores_of(ids) / scale


def distance(search: Search, found: Found, ids: Ids) -> Floats:
    """0 for a row of someone who is asked about, of nobody, or said by the user, and 1 for a stranger's."""
    if search.question.user is None and found.reach is None:
        return np.zeros(len(ids))
    return np.where(_is_own(search, ids), 0, 1 - found.reach.closeness(ids) if found.reach else 1)


def _strangers(search: Search, found: Found, mask: Mask) -> Mask:
    """The rows of *mask* whose `distance` is 1."""
    if search.question.user is None and found.reach is None:
        return np.zeros_like(mask)
    others: Mask = mask & ~_is_own(search, slice(None))
    return others ^ found.reach.among(found.reach.walk.rings, others) if found.reach else others


def _clear_by_words(search: Search, found: Found, ids: Ids, query: Vectors) -> Ids:
    """*ids* are the best matches, in order. The encoder reads only those that match well."""
    scores = words(search, found, ids)
    lengths = [search.knowledge.facts.body(id).text.count(" ") + 1 for id in ids.tolist()]
    is_good = scores / np.sqrt(lengths) >= _DENSE_MATCH
    is_good[:1] |= scores[:1] >= _BEST_MATCH
    read = statements.read(search.knowledge, ids[is_good][:_BY_WORDS])
    clear: Ids = read.ids[np.vecdot(read.vectors, query) >= _WITH_WORDS]
    return clear


def _is_own(search: Search, ids: Ids | slice) -> Mask:
    facts, user = search.knowledge.facts, search.question.user
    own: Mask = facts.entity.values[ids] == NONE
    for name in search.knowledge.entities.aliases.of(user) if user else ():
        own |= facts.speaker.values[ids] == hashed_name(name)
    return own


def _ranked(search: Search) -> Ids:
    question = replace(search.question, explain=False, fill=True, k=_BY_WORDS)
    hits = islice(rank(replace(search, question=question, encoded=None)).hits, _BY_WORDS)
    return np.array([hit.id for hit in hits], np.intp)
