"""What every contestant is measured on: loading, starting, size, recall and single writes."""

import gc
import json
import statistics
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

from tests.benchmarks.speed import floors, timing
from tests.benchmarks.speed.engines import OURS, THEIRS

STARTS = 15
_FIRST_ANSWER = "{script}; print(len(memory.recall({query!r}, k=8).facts), flush=True)"
_RESIDENT = """{script}
import json, sys
for query in json.load(sys.stdin):
    memory.recall(query, k=8)
print(*[line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")])
"""


def loading(data, new_contestants, rounds):
    """Return the rows, and the last round's contestants, which hold the facts and the edges."""
    times = {}
    for _ in range(rounds):
        contestants = new_contestants()
        for name, engine in contestants.items():
            gc.collect()
            times.setdefault(name, []).append(timing.seconds(partial(_load, engine, data)))
    for engine in contestants.values():
        data.link(engine)
    return {"load": timing.medians(times)}, contestants


def starting(data, contestants):
    queries = [query for query, _ in data.queries]
    times = {name: [] for name in contestants}
    for query in queries[:STARTS]:
        for name, engine in contestants.items():
            times[name].append(
                timing.until_first_line(_FIRST_ANSWER.format(script=engine.script, query=query))
            )
    return {
        "first_answer": {name: statistics.median(found) for name, found in times.items()},
        "resident": {name: _resident_bytes(engine, queries) for name, engine in contestants.items()},
        "disk": {name: engine.stored_bytes() for name, engine in contestants.items()},
    }


def calling(data, contestants):
    with ExitStack() as stack:
        memories = {name: stack.enter_context(engine.open()) for name, engine in contestants.items()}

        def times(verb, arguments):
            calls = {
                name: [partial(getattr(memory, verb), **each) for each in arguments]
                for name, memory in memories.items()
            }
            return timing.interleaved(calls, warm=True)

        text = times("recall", [{"query": query, "k": 8} for query, _ in data.queries])
        tagged = times("recall", [{"query": query, "tags": ["tag0"], "k": 8} for query, _ in data.queries])
        anchors = [data.facts[target]["entity"] for _, target in data.queries]
        entity = times("recall", [{"entities": [name], "graph_depth": 2, "k": 8} for name in anchors])
        found = {
            name: statistics.mean(
                target in [fact.id for fact in memory.recall(query, k=8).facts]
                for query, target in data.queries[:500]
            )
            for name, memory in memories.items()
        }
        least = floors.recalling(data, memories[OURS], memories[THEIRS])
        writes = times("remember", data.more_facts(len(data.queries) // 2))
        least |= floors.writing(data, memories[OURS], memories[THEIRS])
    return least | {
        "text": timing.medians(text),
        "text_p99": timing.percentiles(text, 99),
        "found": found,
        "tagged": timing.medians(tagged),
        "entity": timing.medians(entity),
        "remember": timing.medians(writes),
    }


def _load(engine, data):
    """Up to the first answer and the close, so that no work is left for later."""
    with engine.open() as memory:
        memory.remember_many(data.facts)
        assert memory.recall(data.queries[0][0], k=8).facts


def _resident_bytes(engine, queries):
    command = [sys.executable, "-c", _RESIDENT.format(script=engine.script)]
    return 1024 * int(subprocess.check_output(command, input=json.dumps(queries), text=True))
