"""Evidence recall@10 beside plugmem, with and without a model, and with each feature off in turn.

    python -m tests.benchmarks.quality DATA

DATA has a folder for each data set, or is one. Each JSON file in it is loaded into an empty memory:

    {"facts": [{"key": "D1:3", "text": ..., "entity": ..., "at": ISO 8601}],
     "questions": [{"query": ..., "evidence": ["D1:3"]}]}

A key's part before the colon names its sitting. A set whose sittings have one fact each is no
conversation, and is asked with `fill`. The figure is the mean, over all questions, of the share of a
question's evidence among the first ten facts.
"""

import argparse
import json
import tempfile
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from statistics import mean

import attrs
import numpy as np

import heedful
from heedful.settings import EmbedderSettings
from heedful_adapters.embedders.local import heedful_embedders

K = 10
MODEL = "Xenova/all-MiniLM-L6-v2"

# What each row passes to `evaluate`.
MODES = {"heedful": {}, '`fusion = "sum"`': {"settings": {"fusion": "sum"}}}
VARIANTS = {
    '`fusion = "rrf"`': {"settings": {"fusion": "rrf"}},
    "within the default budget of 512 tokens": {"token_budget": 512},
    **{
        f"`{weight} = 0`": {"settings": {weight: 0}}
        for weight in ("w_vec", "w_graph", "w_time", "w_thread", "w_when", "w_recency")
    },
}


@attrs.frozen(kw_only=True)
class Case:
    """A column of the table: a data set, and how it is stored and asked."""

    data_set: str
    conversations: list
    threads: bool = False
    fill: bool = False

    @property
    def title(self):
        return self.data_set + (", `fill`" if self.fill else ", threads" if self.threads else ", no threads")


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


def sitting(fact):
    return fact["key"].partition(":")[0]


@contextmanager
def loaded(conversation, threads, embedder, settings=None):
    with heedful.open(
        "memory://", config={"recall": settings or {}}, embedder=embedder, timezone="UTC"
    ) as memory:
        memory.remember_many(
            {
                "text": fact["text"],
                "entity": fact["entity"],
                "valid_from": fact["at"],
                "thread": sitting(fact) if threads else None,
            }
            for fact in conversation["facts"]
        )
        yield memory


def evaluate(case, embedder, settings=None, token_budget=None):
    shares = []
    for conversation in case.conversations:
        with loaded(conversation, case.threads, embedder, settings) as memory:
            for question in conversation["questions"]:
                hits = memory.recall(question["query"], k=K, token_budget=token_budget, fill=case.fill).facts
                shares.append(share_found(conversation, question, [hit.id for hit in hits]))
    return mean(shares)


def evaluate_plugmem(case, embedder):
    """It does best with the speaker's name in the text."""
    from plugmem import Plugmem

    def vector(text):
        return embedder.embed([text])[0].tolist() if embedder else None

    shares = []
    for conversation in case.conversations:
        with tempfile.TemporaryDirectory() as folder:
            memory = Plugmem.open(f"{folder}/memory", dim=len(vector("text") or ()))
            for fact in conversation["facts"]:
                text = f"{fact['entity']}: {fact['text']}"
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


def cases_in(data):
    for folder in sorted({path.parent for path in data.rglob("*.json")}):
        conversations = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
        facts = conversations[0]["facts"]
        if len(set(map(sitting, facts))) == len(facts):
            yield Case(data_set=folder.name, conversations=conversations, fill=True)
        else:
            for threads in True, False:
                yield Case(data_set=folder.name, conversations=conversations, threads=threads)


def read_arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--model", default=MODEL, help="an ONNX model's name or folder")
    parser.add_argument("--cache", type=Path, help="a file in which to keep the vectors between runs")
    arguments = parser.parse_args()
    cases = list(cases_in(arguments.data))
    if not cases:
        parser.error(f"there is no JSON file under {arguments.data}")
    return cases, CachedEmbedder(arguments.model, arguments.cache)


def main():
    cases, embedder = read_arguments(__doc__)
    print(f"Evidence recall@{K}. The model is {embedder.model}.\n")
    print_row("", [case.title for case in cases])
    print("|---" * (1 + len(cases)) + "|")
    for suffix, model in ("", None), (", with the model", embedder):
        for label, options in MODES.items():
            print_row(label + suffix, [evaluate(case, model, **options) for case in cases])
        print_row(
            "plugmem" + suffix, ["" if case.threads else evaluate_plugmem(case, model) for case in cases]
        )
    embedder.save()
    for label, options in VARIANTS.items():
        print_row(label, [evaluate(case, None, **options) for case in cases])


if __name__ == "__main__":
    main()
