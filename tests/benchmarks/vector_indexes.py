"""The flat index beside the hnsw one: time a search, and share of exact cosine's top 10.

    python -m tests.benchmarks.vector_indexes [SIZE ...] [--texts FILE]

The vectors are synthetic clusters, or with --texts MiniLM's for each line of a file. Queries are held out.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from heedful.settings import EmbedderSettings
from heedful_adapters.embedders.local.embedder import LocalEmbedder
from heedful_adapters.indexes.flat.index import FlatIndex
from heedful_adapters.indexes.hnsw.index import HnswIndex
from tests.support.vectors import MINILM, clustered, stored, top_ten_found

QUERIES = 200
ROUNDS = 5


def median_microseconds(indexes, queries, mask):
    """The indexes take turns, so that a busy machine slows them alike."""
    times = {index: [] for index in indexes}
    for _ in range(ROUNDS):
        for index in indexes:
            for query in queries:
                start = time.thread_time()
                index.search(query, mask, 128)
                times[index].append(time.thread_time() - start)
    return [np.median(times[index]) * 1e6 for index in indexes]


def report(vectors):
    queries, vectors = np.split(vectors, [QUERIES])
    size, dim = vectors.shape
    indexes = FlatIndex(dim), HnswIndex(dim, takes_over_at=1000)
    for index in indexes:
        index.add(range(size), stored(vectors))
        start = time.process_time()
        index.optimize()
    build = time.process_time() - start
    for share in (1, 0.01):
        mask = np.random.default_rng(0).random(size) < share
        flat, hnsw = median_microseconds(indexes, queries, mask)
        found = " | ".join(f"{top_ten_found(index, vectors, queries, mask):.3f}" for index in indexes)
        print(f"| {size:,} | {share:.0%} | {flat:,.0f} | {hnsw:,.0f} | {found} | {build:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000, 200_000])
    parser.add_argument("--texts", type=Path)
    arguments = parser.parse_args()
    print("| vectors | allowed | flat µs | hnsw µs | flat top 10 | hnsw top 10 | hnsw build, CPU s |")
    print("|---" * 7 + "|")
    if arguments.texts:
        lines = sorted(set(arguments.texts.read_text(encoding="utf-8").splitlines()))
        report(
            np.random.default_rng(0).permutation(LocalEmbedder(EmbedderSettings(model=MINILM)).embed(lines))
        )
    else:
        for size in arguments.sizes:
            report(clustered(size + QUERIES, 384))


if __name__ == "__main__":
    main()
