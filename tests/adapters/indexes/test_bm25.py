"""The fast paths of the BM25 index, against the formula written plainly."""

import math
import random
from zlib import crc32

import numpy as np
import pytest

from heedful import HeedfulError
from heedful.settings import RecallSettings, Settings
from heedful_adapters.indexes import bm25, whoosh
from heedful_adapters.indexes.bm25 import query as query_module
from heedful_adapters.indexes.bm25.index import Bm25Index
from tests.support.vectors import mapped, needs

SIZE = 6000
WORDS = [f"w{rank}" for rank in range(3000)]
ODDS = np.cumsum([1 / (rank + 1) for rank in range(len(WORDS))]).tolist()


def words(chance, count):
    return chance.choices(WORDS, cum_weights=ODDS, k=count)


@pytest.fixture(scope="module")
def items():
    chance = random.Random(0)
    return [words(chance, chance.randint(0, 30)) for _ in range(SIZE)]


def queries(count):
    chance = random.Random(1)
    mixed = [words(chance, chance.choice([1, 2, 3, 6, 80])) for _ in range(count)]
    return [{term: chance.choice([1e-6, 0.05, 0.2, 1.0, 1.0]) for term in terms} for terms in mixed]


def masks(size=SIZE):
    draws = np.random.default_rng(0).random(size)
    return [draws < share for share in (1, 0.6, 0.02)]


def holding(items, k1=1.2, b=0.75):
    index = Bm25Index(k1, b)
    index.add(list(items), list(items.values()))
    return index


def answers(index, size=SIZE):
    found = [index.search(query, mask, 128) for query in queries(25) for mask in masks(size)]
    return [(ids.tolist(), scores.tolist()) for ids, scores in found]


def plain_scores(items, query, k1, b):
    lengths = np.array([len(terms) for terms in items])
    scores = np.zeros(len(items))
    for term, weight in query.items():
        counts = np.array([terms.count(term) for terms in items])
        held = counts > 0
        rarity = math.log(1 + (len(items) - held.sum() + 0.5) / (held.sum() + 0.5))
        norms = k1 * (1 - b + b * lengths / lengths.mean())
        scores[held] += weight * rarity * (k1 + 1) * counts[held] / (counts + norms)[held]
    return scores


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0, 0.5), (0.4, 0), (3, 1)])
def test_scores_are_bm25_under_the_settings(items, k1, b):
    index = bm25.heedful_text_indexes()["bm25"](Settings(recall=RecallSettings(k1=k1, b=b)))
    index.load(mapped(holding(dict(enumerate(items))).save()))
    for query in queries(6):
        expected = plain_scores(items, query, k1, b)
        np.testing.assert_allclose(index.score(query, np.arange(SIZE)), expected, rtol=1e-9, atol=1e-7)


def test_whoosh_scores_as_bm25_does(items):
    needs("whoosh")
    index = whoosh.heedful_text_indexes()["whoosh"](Settings(recall=RecallSettings(k1=0.9, b=0.4)))
    index.add(range(300), items[:300])
    for query in queries(6):
        expected = plain_scores(items[:300], query, 0.9, 0.4)
        np.testing.assert_allclose(index.score(query, np.arange(300)), expected)


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0, 0.5), (50, 1)])
def test_pruning_gives_what_scoring_every_posting_gives(items, k1, b, monkeypatch):
    index = holding(dict(enumerate(items)), k1, b)
    scans, contenders = [], query_module.contenders
    monkeypatch.setattr(query_module, "contenders", lambda *args: scans.append(1) or contenders(*args))
    pruned = answers(index)
    assert 0 < len(scans) < len(pruned)
    monkeypatch.setattr(query_module, "MAX_FREQUENT_TERMS", 0)
    assert pruned == answers(index)


def test_search_gives_the_best_of_what_score_gives(items):
    index = holding(dict(enumerate(items)))
    for query in queries(40):
        scores = index.score(query, np.arange(SIZE))
        for mask, limit in zip(masks() * 2, (1, 16, 128, 5000, 128, 16), strict=True):
            allowed = np.flatnonzero(mask & (scores > 0))
            expected = allowed[np.argsort(-scores[allowed], kind="stable")][:limit]
            ids, found = index.search(query, mask, limit)
            assert (ids.tolist(), found.tolist()) == (expected.tolist(), scores[expected].tolist())


def test_any_history_gives_the_same_bits(items):
    chance, live = random.Random(2), dict(enumerate(items))
    index, end = holding(live), SIZE
    for step in ["add", "remove", "load", "add", "remove", "bulk", "remove", "optimize", "add", "load"]:
        if step in ("add", "bulk"):
            new = {end + n: words(chance, 22) for n in range(2500 if step == "bulk" else 100)}
            for batch in [list(new)] if step == "bulk" else [[id_] for id_ in new]:
                index.add(batch, [new[id_] for id_ in batch])
            live |= new
            end += len(new)
        elif step == "remove":
            best = {id_ for ids, _ in answers(index, end) for id_ in ids[:1]}
            index.remove(sorted(best), [live.pop(id_) for id_ in sorted(best)])
        elif step == "load":
            saved, index = mapped(index.save()), Bm25Index(1.2, 0.75)
            index.load(saved)
        else:
            index.optimize()
        assert answers(index, end) == answers(holding(live), end), step


def test_a_save_does_not_change_with_later_writes(items):
    index = holding(dict(enumerate(items[:50])))
    saved = index.save()
    before = mapped(saved)
    index.add([50], [items[50]])
    index.remove([3], [items[3]])
    assert all(np.array_equal(saved[name], before[name]) for name in saved)


def test_terms_with_one_hash_stay_apart():
    twins = ["plumless", "buckeroo"]
    assert crc32(twins[0].encode()) == crc32(twins[1].encode())
    index = holding({0: twins[:1], 1: twins[1:]})
    index.optimize()
    assert [index.search({term: 1}, np.ones(2, bool), 5)[0].tolist() for term in twins] == [[0], [1]]


def test_very_many_repeats_count_alike_in_a_large_batch_and_a_small_one():
    items = [["spam"] * 500, *[["egg"]] * 2500]
    small = Bm25Index(1.2, 0.75)
    for id_, terms in enumerate(items):
        small.add([id_], [terms])
    found = [
        index.search({"spam": 1}, np.ones(2501, bool), 5)
        for index in (small, holding(dict(enumerate(items))))
    ]
    assert np.array_equal(*found)
    assert found[0][0].tolist() == [0]


def test_an_empty_item_far_past_the_others_can_be_removed_after_a_load():
    index = holding({0: ["tea"], 5000: []})
    index.optimize()
    index.remove([5000], [[]])
    assert index.score({"tea": 1}, np.array([0])) == holding({0: ["tea"]}).score({"tea": 1}, np.array([0]))


def test_an_id_past_the_limit_is_refused():
    with pytest.raises(HeedfulError, match="67,108,864 facts"):
        holding({2**26: ["word"]})
