import pytest

import heedful
from tests.support.vectors import MINILM, needs

TOKIO = "the user prefers the tokio async executor"
OTHERS = [
    "has a cat named Miso",
    "lives in Berlin",
    "is allergic to peanuts",
    "the quarterly report is due on Friday",
    "drinks oat milk lattes",
    "plays the cello",
    "the office wifi password was changed",
    "her birthday is in March",
]


@pytest.fixture(scope="module")
def memory():
    needs("onnxruntime")
    config = {"embedder": {"kind": "local", "model": MINILM}}
    with heedful.open("memory://", config=config) as memory:
        memory.remember_many({"text": text} for text in [*OTHERS, TOKIO])
        yield memory


@pytest.mark.parametrize(("query", "text"), [("which runtime?", TOKIO), ("any pets?", OTHERS[0])])
def test_a_fact_that_shares_no_word_is_found(memory, query, text):
    best = memory.recall(query).facts[0]
    assert (best.text, best.sources) == (text, ("semantic",))


@pytest.mark.parametrize("query", ["what is the capital of Mongolia", "how do volcanoes form?", "quarks"])
def test_an_unrelated_query_does_not_fill_the_block(memory, query):
    assert len(memory.recall(query).facts) <= 2
