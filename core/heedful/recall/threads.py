"""Reading a fact in its context: a match lends some of its score to the lines around it."""

import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.ports import Ids, Mask
from heedful.recall.scores import Scored, union
from heedful.text.words import ASKS

# What a match lends to the next two lines, and to the two before it.
_SHARES = np.array([[0.3], [0.2], [0.3], [0.15]])
_TO_REPLY = 0.25  # A line that asks lends this much more to the next,
_ASKING = 0.85  # and keeps only this much, since it is seldom the answer.
_TOPIC = 0.25  # Each line moves this far toward the best match of its thread.


def in_context(knowledge: Knowledge, matches: Scored, mask: Mask, weight: float) -> Scored:
    """*matches* and those of their neighbours that are in *mask*. A fact with no thread stays as it is."""
    facts = knowledge.facts
    threaded = facts.thread.values[matches.ids] != NONE
    ids, scores = matches.ids[threaded], matches.scores[threaded]
    if not len(ids):
        return matches
    neighbours = np.array([*two_steps(facts.after.values, ids), *two_steps(facts.before.values, ids)])
    usable = (neighbours != NONE) & mask[neighbours]
    replied = usable[0] & (knowledge.text_index.score({ASKS: 1.0}, ids) > 0)
    lent = _SHARES * scores
    lent[0] += _TO_REPLY * scores * replied

    pool = union([matches.ids, neighbours[usable]])
    own = matches.at(pool)
    gains = np.bincount(pool.searchsorted(neighbours[usable]), lent[usable], len(pool)).astype(np.float64)
    gains[pool.searchsorted(ids)] -= (1 - _ASKING) * scores * replied

    threads = facts.thread.values[pool]
    best = np.zeros(len(facts.threads.names) + 1)
    np.maximum.at(best, threads, own)
    gains += _TOPIC * (best[threads] - own) * (threads != NONE)
    return Scored(pool, own + weight * gains)


def two_steps(links: Ids, ids: Ids) -> tuple[Ids, Ids]:
    """The facts that *links* lead to from *ids*, in one step and in two."""
    first = links[ids]
    return first, np.where(first == NONE, NONE, links[first])
