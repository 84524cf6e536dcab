"""What heedful is measured on against itself. Each row is a pair: a cost, and the cost that it is held to."""

import gc
import json
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from tests.benchmarks.speed import timing

_WRITER = """{script}
import json, sys
for line in sys.stdin:
    print(memory.remember(**json.loads(line)).id, flush=True)
"""
_BATCH = 100
_REMARKS = (
    "Met with {name} last week. They just raised a Series A, and we need to follow up on their runway.",
    "Thanks, that works for me. See you at {number}!",
    "I moved to {name} in March, and I prefer morning calls.",
    "Pushed the fix for build {number}; the tests pass now.",
)


def after_writes(data, engine):
    queries = [query for query, _ in data.queries[: len(data.queries) // 4]]
    facts = iter(data.more_facts(2 * len(queries)))
    command = [sys.executable, "-c", _WRITER.format(script=engine.script)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with engine.open() as memory, subprocess.Popen(command, **pipes) as other:

        def write_elsewhere():
            print(json.dumps(next(facts)), file=other.stdin, flush=True)
            assert other.stdout.readline()

        before = {
            "quiet": lambda: None,
            "own": lambda: memory.remember(**next(facts)),
            "other": write_elsewhere,
        }
        times = {name: [] for name in before}
        for start in range(0, len(queries), timing.TURN):
            for offset, (name, write) in enumerate(before.items()):
                # Other queries for each, or the later ones would find their words stemmed and in cache.
                first = start + offset * len(queries)
                for query, _ in data.queries[first : first + min(timing.TURN, len(queries) - start)]:
                    write()
                    times[name].append(timing.seconds(partial(memory.recall, query)))
    cost = timing.medians(times)
    return {"after_own": (cost["own"], cost["quiet"]), "after_other": (cost["other"], cost["quiet"])}


def in_the_past(data, engine):
    """Each query asks about another moment of a history in which a thousand facts were revised."""
    with engine.open() as memory:
        began = datetime.now(UTC)
        for number, fact in enumerate(data.more_facts(1000)):
            memory.revise(number * len(data.facts) // 1000, fact["text"])
        step = (datetime.now(UTC) - began) / len(data.queries)
        asked = [(query, began + step * number) for number, (query, _) in enumerate(data.queries)]
        calls = {
            "plain": [partial(memory.recall, query) for query, _ in asked],
            "known_at": [partial(memory.recall, query, known_at=at) for query, at in asked[::-1]],
            "valid_at": [
                partial(memory.recall, query, valid_at=at) for query, at in asked[500:] + asked[:500]
            ],
        }
        cost = timing.medians(timing.interleaved(calls, warm=True))
    return {clock: (cost[clock], cost["plain"]) for clock in ("known_at", "valid_at")}


def from_the_shell(data, engine):
    commands = {
        "heedful": [
            Path(sys.executable).with_name("heedful"),
            "--db",
            engine.url,
            "recall",
            data.queries[0][0],
        ],
        "numpy": [sys.executable, "-c", "import numpy"],
    }
    calls = {
        name: [partial(subprocess.run, command, capture_output=True, check=True)] * 15
        for name, command in commands.items()
    }
    cost = timing.medians(timing.interleaved(calls, turn=1))
    return {"shell": (cost["heedful"], cost["numpy"])}


def slowest_write(data, engine):
    """Write on until a snapshot has been saved unasked, and hold the slowest to a whole snapshot's time."""
    [snapshot] = engine.folder.rglob("*.snapshot")
    facts, times = data.more_facts(20_000), []
    with engine.open() as memory, _frozen_heap():
        saved = snapshot.stat().st_mtime
        while snapshot.stat().st_mtime == saved:
            times.append(timing.seconds(partial(memory.remember, **facts[len(times) % len(facts)])))
        return {"slowest_write": (max(times), timing.seconds(memory.checkpoint))}


def noticing(data, contestants):
    """Seconds a message, in memories that hold the facts too. The clock runs fast, so that no quota binds."""
    remarks = [
        _REMARKS[number % len(_REMARKS)].format(name=fact["entity"].title(), number=number)
        for number, fact in enumerate(data.facts[: len(data.queries) // 2])
    ]
    rows = {"observe": {}, "notice": {}, "notice_turns": {}}
    for name, engine in contestants.items():
        clock = _fast_clock()
        with engine.open(clock=clock) as memory:
            for verb in ("notice", "observe"):
                calls = [partial(getattr(memory, verb), remark, actor="ann") for remark in remarks]
                rows[verb][name] = statistics.mean(timing.interleaved({name: calls}, warm=True)[name])
        with engine.open(clock=clock, reviewer="rules") as memory:
            turns = [{"role": "user", "content": remark} for remark in remarks]
            calls = [
                partial(
                    memory.notice_turns, turns[start : start + _BATCH], user="kim", thread=f"chat {start}"
                )
                for start in range(0, len(turns) - _BATCH + 1, _BATCH)
            ]
            times = timing.interleaved({name: calls}, warm=True)[name]
            rows["notice_turns"][name] = statistics.mean(times) / _BATCH
    return rows


@contextmanager
def _frozen_heap():
    """Or the slowest write would be the one in which the collector walks this benchmark's own data."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _fast_clock():
    now, began = datetime.now(UTC), time.perf_counter()
    return lambda: now + timedelta(seconds=100_000 * (time.perf_counter() - began))
