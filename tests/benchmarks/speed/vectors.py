"""Loading vectors, and recall by text, entity and vector at once."""

import json
import time
from contextlib import ExitStack
from functools import partial

from tests.benchmarks import workload
from tests.benchmarks.speed import by_meaning, engines, timing

DIM = 384


def measure(data, contestants, cache, spare):
    """*spare* is an empty heedful, for the ranker that needs no vectors."""
    vectors = workload.vectors(len(data.facts), DIM)
    loads = {}
    for name, engine in contestants.items():
        if name == engines.THEIRS and cache:
            contestants[name], loads[name] = cached(cache, data, vectors)
        else:
            loads[name] = load(engine, data, vectors)
    near = data.blurred(vectors)
    with ExitStack() as stack:
        calls, plain = {}, {}
        for name, engine in contestants.items():
            memory = stack.enter_context(engine.open(dim=DIM))
            plain[name] = [
                partial(memory.recall, query, vector=engine.vector(vector), k=8)
                for (query, _), vector in zip(data.queries, near, strict=True)
            ]
            calls[name] = [
                partial(call, entities=[data.facts[target]["entity"]])
                for call, (_, target) in zip(plain[name], data.queries, strict=True)
            ]
        rows = {"vector_load": loads, "hybrid": timing.medians(timing.interleaved(calls, warm=True))}
        return rows | by_meaning.measure(data, spare, plain[engines.THEIRS])


def load(engine, data, vectors, clock=time.perf_counter):
    """Seconds from the first fact with a vector to a memory that has answered at full speed, and closed."""
    data.link(engine, dim=DIM)
    items = [{**fact, "vector": engine.vector(row)} for fact, row in zip(data.facts, vectors, strict=True)]
    began = clock()
    with engine.open(dim=DIM) as memory:
        memory.remember_many(items)
        engine.index_vectors(memory, len(items))
        assert memory.recall(vector=items[0]["vector"], k=8).facts
    return clock() - began


def cached(cache, data, vectors):
    """plugmem with its graph, built once. Its one thread's CPU time stands for a build on a quiet machine."""
    engine = engines.Plugmem(cache / f"plugmem-{len(vectors)}")
    note = engine.folder / "seconds.json"
    if not note.exists():
        for unfinished in engine.folder.glob("memory*"):
            unfinished.unlink()
        note.write_text(json.dumps(load(engine, data, vectors, time.thread_time)))
    return engine, json.loads(note.read_text())
