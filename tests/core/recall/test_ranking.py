import random

import pytest


def test_the_newer_of_two_equal_facts_comes_first(open_memory):
    memory = open_memory(fusion="sum", w_recency=1, half_life_days=10)
    memory.remember_many(
        {"text": "tea", "key": day, "valid_from": day} for day in ("2026-03-01", "2026-03-11")
    )
    hits = memory.recall("tea", explain=True).facts
    assert [(hit.id, hit.score, hit.explanation.boosts) for hit in hits] == [
        (1, 2, {"recency": 2}),
        (0, 1.5, {"recency": 1.5}),
    ]


def test_rank_fusion_adds_weighted_reciprocal_ranks(open_memory):
    memory = open_memory(fusion="rrf", rrf_k=10, w_vec=2, w_recency=0)
    memory.remember("tea", vector=[1, 1])
    memory.remember("tea and cake", vector=[1, 0])
    hits = memory.recall("tea", vector=[1, 0], explain=True).facts
    assert [hit.score for hit in hits] == pytest.approx([1 / 12 + 2 / 11, 1 / 11 + 2 / 12])
    assert {name: part.rank for name, part in hits[0].explanation.sources.items()} == {
        "lexical": 2,
        "semantic": 1,
    }


def test_sum_fusion_adds_weighted_scores(open_memory):
    memory = open_memory(fusion="sum", w_lex=3, w_vec=1, w_recency=0)
    memory.remember("tea", vector=[1, 0])
    (hit,) = memory.recall("tea", vector=[1, 0], explain=True).facts
    assert hit.score == pytest.approx(4)
    assert [part.share for part in hit.explanation.sources.values()] == pytest.approx([0.75, 0.25])
    assert memory.recall("tea").facts[0].explanation is None


@pytest.mark.parametrize(
    ("weight", "source"),
    [("w_lex", "lexical"), ("w_graph", "graph"), ("w_time", "temporal"), ("w_vec", "semantic")],
)
def test_a_weight_of_zero_turns_a_source_off(open_memory, weight, source):
    memory = open_memory(**{weight: 0})
    memory.remember("tea", entity="kim", vector=[1, 0])
    (hit,) = memory.recall("Kim's tea today", vector=[1, 0]).facts
    assert set(hit.sources) == {"lexical", "graph", "temporal", "semantic"} - {source}


@pytest.mark.parametrize("fusion", ["learned", "sum", "rrf"])
def test_answers_are_the_same_after_erasure_and_from_a_snapshot(open_memory, tmp_path, fusion):
    rng = random.Random(0)
    names = [f"name{number}" for number in range(90)]
    vocabulary = ["tea", "cake", "dog", "cat", "why?", "shed", "roof"]
    memory = open_memory(tmp_path / "memory.db", fusion=fusion)
    memory.remember_many(
        {
            "text": " ".join(rng.choices(vocabulary, k=4)),
            "entity": rng.choice(names),
            "thread": rng.choice([None, *"abcdef"]),
        }
        for _ in range(400)
    )
    for _ in range(150):
        memory.link(rng.choice(names[:4]), "knows", rng.choice(names[4:]))
    for id in range(30):  # These gave many names their numbers.
        memory.forget(id)

    def answers(handle):
        queries = [None, "tea", "the dog of name7", "when was the roof today"]
        return [
            handle.recall(query, entities=[name], explain=True) for query in queries for name in names[:9]
        ]

    before = answers(memory)
    assert all(recall.facts for recall in before)
    assert answers(open_memory(tmp_path / "memory.db", fusion=fusion)) == before
    memory.maintain("full")
    assert answers(memory) == before
    memory.checkpoint()
    assert answers(open_memory(tmp_path / "memory.db", fusion=fusion)) == before
