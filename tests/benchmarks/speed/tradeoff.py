"""Recall quality against the time of a query, for each peer and each of heedful's modes."""

import json
import statistics
import tempfile
import time
from functools import cache
from pathlib import Path

from tests.benchmarks.speed import peers
from tests.benchmarks.speed.by_meaning import minilm

K = 10
# Each contestant's kind, whether it uses MiniLM, and whether it is told the thread of each turn.
CONTESTANTS = {
    "heedful, sum": (peers.PEERS["heedful, sum"], False, False),
    "heedful": (peers.Heedful, False, False),
    "heedful, threads": (peers.Heedful, False, True),
    "heedful + MiniLM": (peers.Heedful, True, False),
    "heedful + MiniLM, threads": (peers.Heedful, True, True),
    "plugmem": (peers.Plugmem, False, False),
    "plugmem + MiniLM": (peers.Plugmem, True, False),
    "chromadb + MiniLM": (peers.Chroma, True, False),
    "LangGraph + MiniLM": (peers.LangGraph, True, False),
    "mem0 + MiniLM": (peers.Mem0, True, False),
}

# A label stands to the left of its point, unless another point is there.
_LABELS = {
    "plugmem": ((8, -3), "left"),
    "heedful + MiniLM": ((0, -16), "center"),
    "heedful + MiniLM, threads": ((0, 9), "center"),
    "LangGraph + MiniLM": ((0, -16), "center"),
    "mem0 + MiniLM": ((0, 9), "center"),
}


def measure(folder):
    """Each contestant's evidence recall@10, and its median seconds a query, with the query's embedding."""
    shares, times = ({name: [] for name in CONTESTANTS} for _ in range(2))
    fresh = minilm()
    stored = cache(fresh)
    for path in sorted(folder.rglob("*.json")):
        conversation = json.loads(path.read_bytes())
        asked = {question["query"] for question in conversation["questions"]}

        def embed(text, asked=asked):
            return fresh(text) if text in asked else stored(text)

        for name, (kind, has_model, threads) in CONTESTANTS.items():
            with tempfile.TemporaryDirectory() as scratch:
                peer = kind(Path(scratch), embed if has_model else None)
                peer.load([_fact(turn, threads) for turn in conversation["facts"]])
                for question in conversation["questions"]:
                    began = time.perf_counter()
                    found = peer.search(question["query"], K)
                    times[name].append(time.perf_counter() - began)
                    keys, evidence = (
                        {conversation["facts"][n]["key"] for n in found},
                        set(question["evidence"]),
                    )
                    shares[name].append(len(keys & evidence) / len(evidence))
                peer.close()
    return {name: (statistics.mean(shares[name]), statistics.median(times[name])) for name in CONTESTANTS}


def chart(figures, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speed", "font.size": 10})
    figure, axes = plt.subplots(figsize=(8.5, 5), layout="constrained")
    for name, (share, seconds) in figures.items():
        colour = "C0" if name.startswith("heedful") else "grey"
        axes.scatter(seconds * 1000, share, 50, colour, zorder=3)
        offset, side = _LABELS.get(name, ((-8, -3), "right"))
        axes.annotate(name, (seconds * 1000, share), offset, textcoords="offset points", ha=side)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    axes.set_xlabel("milliseconds a query, its embedding included (left is better)")
    axes.set_ylabel(f"evidence recall@{K} (up is better)")
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def _fact(turn, threads):
    thread = turn["key"].partition(":")[0] if threads else None
    return {"text": turn["text"], "entity": turn["entity"], "valid_from": turn["at"], "thread": thread}
