"""The products that a Python user would choose from, behind one interface, with their telemetry off.

Each gets a folder, and a function from a text to its vector, or None to go without. It stores texts under
numbers, and finds the numbers again. Each imports its own product alone, since start-up is timed.
"""

import os
import sys
from functools import partial
from types import SimpleNamespace

DIM = 384


class Heedful:
    def __init__(self, folder, embed, fusion="learned"):
        import heedful

        self._embed = embed or (lambda text: None)
        self._memory = heedful.open(folder / "memory.db", config={"recall": {"fusion": fusion}})
        self.close = self._memory.close

    def load(self, facts):
        self._memory.remember_many({**fact, "vector": self._embed(fact["text"])} for fact in facts)

    def write(self, number, fact):
        self._memory.remember(**fact, vector=self._embed(fact["text"]))

    def search(self, query, k):
        found = self._memory.recall(query, vector=self._embed(query), k=k, token_budget=None)
        return [hit.id for hit in found.facts]


class Peer:
    """The others have no field that is searched as an entity is, so its name goes in front of the text."""

    def load(self, facts):
        for number, fact in enumerate(facts):
            self.write(number, fact)

    def close(self):
        pass


def text_of(fact):
    return f"{fact['entity']}: {fact['text']}"


class Plugmem(Peer):
    def __init__(self, folder, embed):
        import plugmem

        self._embed = (lambda text: embed(text).tolist()) if embed else (lambda text: None)
        self._memory = plugmem.Plugmem.open(str(folder / "memory"), dim=DIM if embed else 0)
        self.close = self._memory.close

    def load(self, facts):
        self._memory.remember_many([self._arguments(fact) for fact in facts])
        self._memory.checkpoint()

    def write(self, number, fact):
        self._memory.remember(**self._arguments(fact))

    def search(self, query, k):
        found = self._memory.recall(query, vector=self._embed(query), k=k, token_budget=1_000_000)
        return [hit.id for hit in found.facts]

    def _arguments(self, fact):
        return {"text": text_of(fact), "entity": fact["entity"], "vector": self._embed(text_of(fact))}


class Chroma(Peer):
    def __init__(self, folder, embed):
        import chromadb

        self._embed = embed
        client = chromadb.PersistentClient(str(folder), chromadb.Settings(anonymized_telemetry=False))
        self._items = client.get_or_create_collection("facts", embedding_function=None)
        self.close = client.close

    def load(self, facts):
        for start in range(0, len(facts), 1000):
            self._add(start, facts[start : start + 1000])

    def write(self, number, fact):
        self._add(number, [fact])

    def search(self, query, k):
        return list(map(int, self._items.query(query_embeddings=[self._embed(query)], n_results=k)["ids"][0]))

    def _add(self, first, facts):
        texts = list(map(text_of, facts))
        ids = [str(first + number) for number in range(len(texts))]
        self._items.add(ids=ids, documents=texts, embeddings=list(map(self._embed, texts)))


class LangGraph(Peer):
    def __init__(self, folder, embed):
        # Not every build of Python's own sqlite3 can load the extension that searches vectors.
        import pysqlite3

        sys.modules.setdefault("sqlite3", pysqlite3)
        from langgraph.store.sqlite import SqliteStore

        connection = pysqlite3.connect(folder / "store.db", check_same_thread=False, isolation_level=None)
        index = {
            "dims": DIM,
            "text_fields": ["text"],
            "embed": lambda texts: [embed(t).tolist() for t in texts],
        }
        self._store = SqliteStore(connection, index=index)
        self._store.setup()
        self.close = connection.close

    def write(self, number, fact):
        self._store.put(("facts",), str(number), {"text": text_of(fact)})

    def search(self, query, k):
        return [int(item.key) for item in self._store.search(("facts",), query=query, limit=k)]


class Mem0(Peer):
    """As `pip install mem0ai` gives it, with its local Qdrant, and with no LLM."""

    def __init__(self, folder, embed):
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        from mem0.memory import main

        embedder = SimpleNamespace(embed=lambda text, *_: embed(text).tolist())
        main.EmbedderFactory = SimpleNamespace(create=lambda *_: embedder)
        main.LlmFactory = SimpleNamespace(create=lambda *_: None)
        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": DIM, "on_disk": True}
        self._memory = main.Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": str(folder / "history.db"),
            }
        )
        self.close = self._memory.vector_store.client.close

    def write(self, number, fact):
        self._memory.add(text_of(fact), user_id="user", metadata={"number": number}, infer=False)

    def search(self, query, k):
        found = self._memory.search(query, filters={"user_id": "user"}, top_k=k, threshold=0)
        return [result["metadata"]["number"] for result in found["results"]]


PEERS = {
    "heedful": Heedful,
    "heedful, sum": partial(Heedful, fusion="sum"),
    "plugmem": Plugmem,
    "chromadb": Chroma,
    "LangGraph": LangGraph,
    "mem0": Mem0,
}
