import numpy as np
import pytest


def texts(recall):
    return [hit.text for hit in recall.facts]


def ids(recall):
    return [hit.id for hit in recall.facts]


def fill(memory, count, text, **fields):
    """Facts that fit any query equally, but are not copies."""
    memory.remember_many({"text": text, "key": f"k{number}", **fields} for number in range(count))


class TestLexical:
    def test_a_query_of_stop_words_finds_its_fact(self, memory):
        memory.remember_many([{"text": "feeds the cat"}, {"text": "saw The Who live"}])
        assert texts(memory.recall("The Who"))[0] == "saw The Who live"

    def test_stop_words_order_facts_but_find_none_beside_other_words(self, memory):
        memory.remember_many(
            [{"text": "is very allergic"}, {"text": "is not allergic"}, {"text": "is not in"}]
        )
        assert ids(memory.recall("is not allergic")) == [1, 0]
        assert memory.recall("what is the capital of Mongolia").rendered == ""

    def test_a_word_in_every_fact_still_matches(self, memory):
        fill(memory, 300, "project")
        assert ids(memory.recall("project", k=3)) == [0, 1, 2]

    @pytest.mark.parametrize("query", ['"tea', "tea AND (", "tea*", "-tea", "text:tea", "tea\0", "\\tea^~"])
    def test_no_character_is_an_operator(self, memory, query):
        memory.remember("likes tea")
        assert ids(memory.recall(query)) == [0]

    def test_a_query_with_no_word_matches_nothing(self, memory):
        memory.remember("likes tea?")
        assert memory.recall("?!").facts == []

    def test_a_question_of_when_prefers_a_fact_that_says_when(self, memory):
        memory.remember_many([{"text": "joined the gym downtown"}, {"text": "joined the gym yesterday"}])
        assert ids(memory.recall("when did I join the gym?")) == [1, 0]
        assert ids(memory.recall("why did I join the gym?")) == [0, 1]


class TestFilters:
    def test_they_apply_before_any_cut(self, memory):
        fill(memory, 500, "tea", entity="ann", tags=["a"])
        rare = memory.remember("tea, among a great many other drinks", entity="kim", tags=["a", "b"]).id
        fill(
            memory, 500, "tea", valid_from="2020-01-01", valid_to="2021-01-01", entity="kim", tags=["a", "b"]
        )
        assert ids(memory.recall("tea", tags=["a", "b"])) == [rare]
        assert ids(memory.recall("tea", about=["KIM"])) == [rare]
        assert ids(memory.recall(entities=["kim"])) == [rare]
        assert ids(memory.recall(tags=["b"], k=1)) == [rare]

    def test_with_nothing_asked_the_newest_are_listed(self, memory):
        memory.remember("first", tags=["rare"])
        fill(memory, 3000, "more")
        memory.remember("back-dated", valid_from="1999-01-01")
        assert ids(memory.recall(k=3)) == [3001, 3000, 2999]
        assert texts(memory.recall(tags=["rare"])) == ["first"]

    @pytest.mark.parametrize("argument", ["entities", "about", "tags"])
    def test_an_unknown_name_finds_nothing(self, memory, argument):
        memory.remember("likes tea")
        assert memory.recall(**{argument: ["nobody"]}).facts == []

    def test_k_may_pass_what_a_source_offers(self, memory):
        fill(memory, 201, "tea")
        for k, truncated in (200, True), (201, False), (2**62, False):
            recall = memory.recall("tea", k=k, token_budget=None)
            assert (len(recall.facts), recall.truncated) == (min(k, 201), truncated)


class TestGraph:
    @pytest.fixture
    def chain(self, memory):
        for name in "dee", "cy", "bob", "ann":
            memory.remember("works here", entity=name)
        memory.link("ann", "hires", "bob")
        memory.link("cy", "knows", "bob")
        memory.link("cy", "pays", "dee")
        return memory

    @pytest.mark.parametrize("depth", range(4))
    def test_edges_are_walked_both_ways_nearest_first(self, chain, depth):
        recall = chain.recall(entities=["Ann"], graph_depth=depth)
        assert [hit.entity for hit in recall.facts] == ["ann", "bob", "cy", "dee"][: depth + 1]
        assert [edge.rel for edge in recall.edges] == ["hires", "knows", "pays"][:depth]

    def test_a_name_in_the_query_is_an_anchor(self, chain):
        recall = chain.recall("who are Ann's people?")
        assert [hit.sources for hit in recall.facts] == [("lexical", "graph"), ("graph",), ("graph",)]
        assert recall == chain.recall("who are Ann's people?", entities=["ann"])

    def test_its_edges_are_those_that_are_stored(self, chain):
        chain.link("dee", "pays", "eve", provenance=0)
        chain.link("dee", "knew", "fay", valid_from="2020-01-01")
        edges = chain.recall(entities=["ann"], graph_depth=9).edges
        assert sorted(edges, key=lambda edge: edge.id) == list(chain.export_edges())

    def test_a_closed_edge_leads_nowhere(self, chain):
        chain.unlink("ann", "hires", "bob")
        assert [hit.entity for hit in chain.recall(entities=["ann"]).facts] == ["ann"]

    @pytest.mark.parametrize("anchor", ["kim", "ann"])
    def test_an_old_fact_that_fits_is_found_behind_better_matches(self, memory, anchor):
        memory.remember("drinks green tea", entity="kim")
        fill(memory, 300, "walks far", entity="kim")
        fill(memory, 300, "drinks tea", entity="bob")
        memory.link("ann", "knows", "kim")
        assert ids(memory.recall("tea", entities=[anchor]))[0] == 0

    def test_an_anchor_does_not_bury_the_match(self, memory):
        fill(memory, 50, "walks far", entity="kim")
        memory.remember("drinks tea", entity="bob")
        assert texts(memory.recall("tea", entities=["kim"]))[0] == "drinks tea"

    def test_the_walk_is_bounded_and_a_hub_comes_last(self, memory):
        memory.link("ann", "knows", "bob")
        memory.link("bob", "owns", "boat")
        memory.link("ann", "knows", "hub")
        for number in range(100):
            memory.link("hub", "has", f"spoke{number}")
        edges = memory.recall(entities=["ann"], token_budget=None).edges
        assert len({edge.src for edge in edges} | {edge.dst for edge in edges}) == 64
        assert "boat" in [edge.dst for edge in edges]

    def test_its_limit_on_facts_is_told(self, memory):
        fill(memory, 300, "walks far", entity="kim")
        recall = memory.recall(entities=["kim"], k=500, token_budget=None)
        assert (len(recall.facts), recall.truncated) == (256, True)


class TestTemporal:
    def test_a_named_date_lifts_the_facts_of_that_time(self, memory):
        memory.remember("went hiking up north", valid_from="2023-05-20")
        fill(memory, 300, "went hiking", valid_from="2025-05-20")
        best = memory.recall("hiking in May 2023").facts[0]
        assert (best.id, best.sources) == (0, ("lexical", "temporal"))

    def test_a_date_alone_finds_facts_ahead_of_those_that_share_its_words(self, memory):
        memory.remember("came last in the race", valid_from="2020-01-01")
        memory.remember("painted the shed", valid_from="2026-03-04")
        memory.remember("fixed the roof", valid_from="2026-03-10")
        memory.remember("sold the car", valid_from="2026-02-01")
        found = texts(memory.recall("what happened last week?"))
        assert found[0] == "painted the shed"
        assert "sold the car" not in found

    def test_a_date_does_not_bury_the_match(self, memory):
        memory.remember("the dentist is on Elm Street", valid_from="2020-01-01")
        fill(memory, 20, "had lunch")
        assert ids(memory.recall("which dentist do I see today?"))[0] == 0


class TestSemantic:
    @staticmethod
    def store(memory, cosines):
        for number, cosine in enumerate(cosines):
            memory.remember(f"fact{number}", vector=[cosine, np.sqrt(1 - cosine**2)])

    def test_the_nearest_comes_first(self, memory):
        self.store(memory, [0.5, 0.9, -0.9, 0.1, 0.7])
        recall = memory.recall(vector=[1, 0])
        assert ids(recall) == [1, 4, 0]
        assert recall.facts[0].sources == ("semantic",)

    def test_far_facts_do_not_fill_the_block(self, memory):
        self.store(memory, [0.1, 0.16, 0.12, 0.11, 0.1, 0.02])
        assert ids(memory.recall("unrelated", vector=[1, 0])) == [1, 2]
        assert ids(memory.recall("unrelated", vector=[-1, 0])) == []

    def test_a_clear_match_brings_no_guess(self, memory):
        self.store(memory, [0.15, 0.8])
        assert ids(memory.recall(vector=[1, 0])) == [1]

    def test_a_name_in_the_query_discounts_the_facts_of_strangers(self, open_memory):
        memory = open_memory(w_lex=0, w_graph=0.01)
        memory.remember("thanks Kim", entity="bob", vector=[1, 0])
        memory.remember("plays the cello", entity="kim", vector=[1, 1])
        assert ids(memory.recall("Kim's hobby", vector=[1, 0])) == [1, 0]
        assert ids(memory.recall("a hobby", entities=["kim"], vector=[1, 0])) == [0, 1]


class TestThreads:
    LINES = ("hello", "nice day", "lovely", "what is your dog called?", "Biscuit", "sweet", "bye", "later")

    def test_a_question_finds_its_answer(self, memory):
        for line in self.LINES:
            memory.remember(line, thread="walk")
            memory.remember("elsewhere", thread="work")
        found = texts(memory.recall("dog"))
        assert set(found[:2]) == {"what is your dog called?", "Biscuit"}
        assert set(found) == set(self.LINES[1:6])

    def test_facts_with_no_thread_never_pull_each_other_in(self, memory):
        memory.remember_many({"text": line} for line in self.LINES)
        memory.remember("a dog", thread="walk")
        assert set(ids(memory.recall("dog"))) == {3, 8}

    def test_neighbours_pass_the_filters_and_skip_what_is_forgotten(self, memory):
        memory.remember_many({"text": line, "thread": "walk", "tags": [line[-1]]} for line in self.LINES)
        assert ids(memory.recall("dog", tags=["?"])) == [3]
        memory.forget(4)
        assert set(ids(memory.recall("dog"))) == {1, 2, 3, 5, 6}


@pytest.mark.parametrize(
    ("name", "query", "anchors"),
    [
        ("Will", "when will the invoice be paid?", False),
        ("Will", "Will the invoice be paid?", False),
        ("IT", "It was paid, was it not?", False),
        ("A", "A paid invoice", False),
        ("Will", "has Will paid?", True),
        ("Will", "Will's invoice", True),
        ("Will", "will", True),
        ("IT", "IT invoice", True),
    ],
)
def test_a_word_of_grammar_is_no_anchor(memory, name, query, anchors):
    memory.link(name, "owes", "Ann")
    assert bool(memory.recall(query).edges) == anchors
