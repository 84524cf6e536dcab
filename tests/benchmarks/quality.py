"""Evidence recall@10 on conversations, beside plugmem, and with each feature off in turn.

    python tests/benchmarks/quality.py DATA

DATA is a folder with JSON files, at any depth, each of which is loaded into an empty memory:

    {"facts": [{"key": "D1:3", "text": ..., "entity": ..., "at": ISO 8601}],
     "questions": [{"query": ..., "evidence": ["D1:3"]}]}

A key's part before the colon names its sitting. The figure is the mean, over all questions, of the
share of a question's evidence among the first ten facts.
"""

import argparse
import json
import tempfile
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from plugmem import Plugmem

import heedful
from heedful.settings import EmbedderSettings
from heedful.text import words
from heedful_adapters.embedders.local import heedful_embedders

K = 10
MODEL = "Xenova/all-MiniLM-L6-v2"
document = words.Analyzer.document

# What each row passes to `evaluate`. The words have no switch, so those rows replace a function.
ROWS = {
    "heedful": {},
    "within the default budget of 512 tokens": {"token_budget": 512},
    "the named speaker passed in `entities`": {"pass_entities": True},
    '`fusion = "rrf"`': {"settings": {"fusion": "rrf"}},
    "`k1 = 1.2`, `b = 0.75`": {"settings": {"k1": 1.2, "b": 0.75}},
    "no stemming": {"change": patch.object(words.Analyzer, "_stems", lambda self, word: [word])},
    "no stop words": {"change": patch.object(words, "stop_words_among", lambda found: frozenset())},
    "entity's name not indexed": {
        "change": patch.object(words.Analyzer, "document", lambda self, text, entity: document(self, text))
    },
    **{
        f"`{weight} = 0`": {"settings": {weight: 0}}
        for weight in ("w_lex", "w_graph", "w_time", "w_thread", "w_when", "w_recency")
    },
}


class CachedEmbedder:
    """The local embedder, asked once for each text."""

    def __init__(self, model, cache):
        self._embedder = heedful_embedders()["local"](EmbedderSettings(kind="local", model=model))
        self._cache = cache
        self._vectors = {}
        self.model, self.dim = model, None
        if cache and cache.exists():
            saved = np.load(cache)
            if saved["model"] == model:
                self._vectors = dict(zip(json.loads(saved["texts"].item()), saved["vectors"], strict=True))

    def embed(self, texts):
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, np.asarray(self._embedder.embed(new)), strict=True))
        return np.array([self._vectors[text] for text in texts])

    def save(self):
        if self._cache:
            with self._cache.open("wb") as file:
                texts, vectors = json.dumps(list(self._vectors)), list(self._vectors.values())
                np.savez(file, model=self.model, texts=texts, vectors=vectors)


def share_found(conversation, question, ids):
    evidence = set(question["evidence"])
    return len(evidence & {conversation["facts"][id]["key"] for id in ids[:K]}) / len(evidence)


def evaluate(
    conversations, embedder, threads, settings=None, change=None, token_budget=None, pass_entities=False
):
    shares = []
    config = {"recall": settings or {}}
    for conversation in conversations:
        speakers = sorted({fact["entity"] for fact in conversation["facts"]})
        with change or nullcontext(), heedful.open("memory://", config=config, embedder=embedder) as memory:
            memory.remember_many(
                {
                    "text": fact["text"],
                    "entity": fact["entity"],
                    "valid_from": fact["at"],
                    "thread": fact["key"].partition(":")[0] if threads else None,
                }
                for fact in conversation["facts"]
            )
            for question in conversation["questions"]:
                query = question["query"]
                named = [name for name in speakers if pass_entities and name in query]
                hits = memory.recall(query, entities=named, k=K, token_budget=token_budget).facts
                shares.append(share_found(conversation, question, [hit.id for hit in hits]))
    return mean(shares)


def evaluate_plugmem(conversations, embedder, name_in_text):
    def vector(text):
        return embedder.embed([text])[0].tolist() if embedder else None

    shares = []
    for conversation in conversations:
        with tempfile.TemporaryDirectory() as folder:
            memory = Plugmem.open(f"{folder}/memory", dim=len(vector("text") or ()))
            for fact in conversation["facts"]:
                text = f"{fact['entity']}: {fact['text']}" if name_in_text else fact["text"]
                began = int(datetime.fromisoformat(fact["at"]).timestamp() * 1000)
                memory.remember(text, entity=fact["entity"], valid_from=began, vector=vector(text))
            for question in conversation["questions"]:
                query = question["query"]
                hits = memory.recall(query, k=K, token_budget=1_000_000, vector=vector(query)).facts
                shares.append(share_found(conversation, question, [hit.id for hit in hits]))
            memory.close()
    return mean(shares)


def print_row(label, figures):
    cells = [f"{figure:.3f}" if isinstance(figure, float) else figure for figure in figures]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--model", default=MODEL, help="an ONNX model's name or folder")
    parser.add_argument("--cache", type=Path, help="a file in which to keep the vectors between runs")
    arguments = parser.parse_args()
    conversations = [json.loads(path.read_bytes()) for path in sorted(arguments.data.rglob("*.json"))]
    if not conversations:
        parser.error(f"there is no JSON file under {arguments.data}")

    embedder = CachedEmbedder(arguments.model, arguments.cache)
    questions = sum(len(conversation["questions"]) for conversation in conversations)
    print(
        f"Evidence recall@{K}: {len(conversations)} conversations, {questions} questions, {embedder.model}\n"
    )
    print_row("", ["no model", "model", "threads, no model", "threads, model"])
    print("|---" * 5 + "|")
    for label, name_in_text in ("plugmem", False), ("plugmem, the speaker's name in the text", True):
        print_row(
            label,
            [evaluate_plugmem(conversations, each, name_in_text) for each in (None, embedder)] + [""] * 2,
        )
    for label, options in ROWS.items():
        cells = [(each, threads) for threads in (False, True) for each in (None, embedder)]
        print_row(label, [evaluate(conversations, *cell, **options) for cell in cells])
    embedder.save()


if __name__ == "__main__":
    main()
