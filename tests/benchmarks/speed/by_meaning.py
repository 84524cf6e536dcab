"""The default ranker and `context`, beside plugmem with the MiniLM embedding that it needs for meaning."""

from functools import partial

from heedful.settings import EmbedderSettings
from heedful_adapters.embedders.local import heedful_embedders
from tests.benchmarks.speed import timing

MODEL = "Xenova/all-MiniLM-L6-v2"


def minilm():
    embedder = heedful_embedders()["local"](EmbedderSettings(kind="local", model=MODEL))
    return lambda text: embedder.embed([text])[0]


def measure(data, ours, their_recalls):
    """*ours* is empty. plugmem's recalls run on its own facts and vectors, each after an embedding."""
    embed, queries = minilm(), data.english_queries[: len(data.queries) // 3]
    with ours.open(durable=False) as memory:
        memory.remember_many(data.in_english(data.facts))
    data.link(ours)

    def theirs(query, recall):
        embed(query)
        recall()

    with ours.open(fusion="learned") as memory:
        calls = {
            "learned": [partial(memory.recall, query, k=8) for query, _ in queries],
            "context": [
                partial(memory.context, query, user=data.facts[target]["entity"])
                for query, target in data.english_queries[-len(queries) :]
            ],
            "theirs": [
                partial(theirs, query, recall)
                for (query, _), recall in zip(queries, their_recalls, strict=False)
            ],
        }
        cost = timing.medians(timing.interleaved(calls, warm=True))
    return {row: (cost[row], cost["theirs"]) for row in ("learned", "context")}
