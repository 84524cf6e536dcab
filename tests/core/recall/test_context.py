import asyncio

import pytest

import heedful

HOBBIES = "chess climbing knitting surfing pottery birding running baking fencing sailing painting skiing"


def parts(recall):
    """The ids under each heading."""
    found = {}
    for line in recall.rendered.splitlines():
        if line.startswith("## "):
            ids = found[line[3:]] = []
        elif line.startswith("- [f"):
            ids.append(int(line[4 : line.index("]")]))
    return found


@pytest.fixture
def kim(memory):
    memory.remember("is allergic to peanuts", entity="kim", tags=["always"])
    memory.remember("lives in Lisbon", entity="kim", key="city")
    memory.remember("sees the dentist", entity="kim", occurs_at="2026-03-20")
    memory.remember("is in Tokyo", entity="kim", valid_from="2026-03-14", valid_to="2026-03-18")
    memory.remember("retires", entity="kim", valid_from="2040-01-01")
    memory.remember_many({"text": f"enjoys {hobby}", "entity": "kim"} for hobby in HOBBIES.split())
    return memory


def test_the_parts_come_in_order(kim):
    recall = kim.context("order me pad thai", user="kim", k=8)
    found = parts(recall)
    assert list(found) == ["profile", "coming up", "memory"]
    assert (found["profile"], found["coming up"], len(found["memory"])) == ([0, 1], [3, 2], 8)
    assert [hit.id for hit in recall.facts] == [id for ids in found.values() for id in ids]
    assert len({hit.id for hit in recall.facts}) == 12
    assert "is in Tokyo (2026-03-14 → 2026-03-18; upcoming)" in recall.rendered
    assert "sees the dentist (2026-03-11; active; event on 2026-03-20)" in recall.rendered


def test_the_first_part_stays_the_same_from_turn_to_turn(kim):
    first = kim.context("chess", user="kim").rendered.partition("## coming up")[0]
    kim.remember("plays the cello", entity="kim")
    kim.remember("works at Feedzai", entity="kim", key="employer")
    for query in None, "am I allergic to peanuts?", "where do I live?":
        assert kim.context(query, user="kim").rendered.startswith(first)


@pytest.mark.parametrize("count_tokens", [None, lambda text: len(text.split())])
def test_the_budget_is_hard_and_the_profile_takes_at_most_half(kim, count_tokens):
    kim.remember_many({"text": f"rule {number}", "entity": "kim", "tags": ["always"]} for number in range(50))
    count = count_tokens or (lambda text: len(text.encode()) / 4)
    for budget in range(0, 200, 7):
        block = kim.context("chess", user="kim", token_budget=budget, count_tokens=count_tokens).rendered
        assert count(block) <= budget
        if block.startswith("## profile"):
            assert count(block.split("\n## ")[0]) <= budget / 2
    assert "chess" in block


def test_spare_budget_goes_to_facts_that_fit_less(memory):
    memory.remember("is allergic to peanuts", entity="kim")
    memory.remember_many({"text": f"enjoys {hobby}", "entity": "kim"} for hobby in HOBBIES.split())
    assert "peanuts" in memory.context("order me pad thai", user="kim").rendered


def test_i_means_the_user(memory):
    memory.remember("drives a Fiat", entity="bob")
    memory.remember("drives a Volvo", entity="kim")
    assert memory.context("what do I drive?", user="kim").facts[0].entity == "kim"
    assert memory.context("what do I drive?", user="bob").facts[0].entity == "bob"
    assert memory.context("what does Bob drive?", user="kim").facts[0].entity == "bob"


@pytest.mark.parametrize("user", ["kim", "newcomer"])
@pytest.mark.parametrize("query", [None, "order me pad thai"])
def test_other_peoples_facts_do_not_fill_the_block(kim, user, query):
    kim.remember("hates opera", entity="bob", tags=["always"])
    kim.remember("has an exam", entity="bob", occurs_at="2026-03-12")
    kim.remember("answer briefly", tags=["always"])
    block = kim.context(query, user=user).rendered
    assert "bob" not in block
    assert "answer briefly" in block


def test_with_no_query_it_is_the_profile(kim):
    found = parts(kim.context(user="kim"))
    assert found == {"profile": [0, 1], "coming up": [3, 2], "memory": list(range(16, 4, -1))}


def test_a_query_reaches_what_begins_much_later(kim):
    assert parts(kim.context("when do I retire?", user="kim"))["memory"][0] == 4


def test_an_empty_memory_gives_no_block(memory):
    assert memory.context("hello", user="kim") == memory.context() == heedful.Recall("", [], [], False)


def test_it_is_in_the_async_api():
    async def ask():
        async with await heedful.open_async("memory://") as memory:
            await memory.remember("is vegan", entity="kim", tags=["always"])
            return await memory.context("hi", user="kim")

    assert parts(asyncio.run(ask())) == {"profile": [0]}
