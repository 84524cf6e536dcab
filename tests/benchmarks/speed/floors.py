"""The least that a call could cost on this design, each beside plugmem's whole call.

A recall cannot do without the head's check, the index's scores and the facts that it returns. Here it gets
its terms and its mask ready made, and nothing is checked, fused, compared or rendered. A durable write cannot
do without one SQLite commit, nor the store's append without its lock, its head and its receipt.
"""

import sqlite3
from contextlib import closing
from functools import partial
from itertools import count

from heedful.facts.times import LATEST, PRESENT
from heedful.ports import Entry
from heedful.scheduling import TIMERS, Commit
from heedful.text.words import STOP_WEIGHT
from tests.benchmarks.speed import timing
from tests.benchmarks.speed.engines import OURS, THEIRS


def recalling(data, ours, theirs):
    """*ours* and *theirs* are open memories."""
    knowledge, limit = (
        ours._session.replica.state.knowledge,
        ours._session.environment.settings.recall.candidates,
    )

    def bare(words, stop_words, mask):
        ours.store.head(ours.name)
        ids, _ = knowledge.text_index.search(words, mask, limit)
        if stop_words:
            knowledge.text_index.score(stop_words, ids)
        knowledge.facts.take(ids[:8])

    rows, terms = {}, [_terms(knowledge.analyzer.query(query)) for query, _ in data.queries]
    for row, tags in ("text_floor", []), ("tagged_floor", ["tag0"]):
        mask = knowledge.facts.tagged(knowledge.facts.mask(PRESENT, LATEST), tags)
        calls = {
            OURS: [partial(bare, *each, mask) for each in terms],
            THEIRS: [partial(theirs.recall, query, tags=tags, k=8) for query, _ in data.queries],
        }
        rows[row] = timing.medians(timing.interleaved(calls, warm=True))
    return rows


def writing(data, ours, theirs):
    """It appends an entry of a fact's size to a log of its own in our store, and to a bare SQLite file."""
    [fact] = ours.store.read(ours.name, len(data.facts) // 2, 1)
    positions, head = count(1), None

    def append():
        nonlocal head
        entries = Commit([Entry(next(positions), fact.skeleton, fact.payload)], spares=TIMERS)
        head = ours.store.append("floor", head, entries)
        assert head

    with closing(sqlite3.connect(f"{ours.path()}.bare", isolation_level=None)) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 64;
            CREATE TABLE entries (skeleton, payload);
        """)
        commit = partial(db.execute, "INSERT INTO entries VALUES (?, ?)", (fact.skeleton, fact.payload))
        rows = {}
        for row, call in ("commit_floor", commit), ("append_floor", append):
            facts = data.more_facts(len(data.queries) // 2)
            calls = {OURS: [call] * len(facts), THEIRS: [partial(theirs.remember, **each) for each in facts]}
            rows[row] = timing.medians(timing.interleaved(calls, warm=True))
    ours.store.drop("floor")
    return rows


def _terms(weights):
    words = {term: weight for term, weight in weights.items() if weight > STOP_WEIGHT}
    return (words, {term: weights[term] for term in weights.keys() - words}) if words else (weights, {})
