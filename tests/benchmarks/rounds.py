"""What a worker's round costs when ten memories of many changed: python -m tests.benchmarks.rounds

A round is `scan` and then `maintain`. Before each, another handle writes a fact to each of ten memories.
The sizes take turns, so that they share the machine's noise.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing

import heedful
from tests.support import postgres

CHANGED, ROUNDS = 10, 30
HURRIED = {"database": {"fsync": "on_snapshot"}}


def fill(url, count):
    """Copy the log of one small memory under *count* names."""
    with heedful.open(url, name="m0", config=HURRIED) as memory:
        memory.remember("likes tea", entity="kim")
    with closing(heedful.open_store(url, config=HURRIED)) as store:
        entries = store.read("m0", 0, 100)
        for number in range(1, count):
            store.append(f"m{number}", None, entries)


def seconds_of_round(worker):
    began = time.perf_counter()
    worker.scan()
    worker.maintain()
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000], help="in memories")
    parser.add_argument("--store", choices=["sqlite", "journal", "postgres"], default="sqlite")
    options, chance = parser.parse_args(), random.Random(0)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="heedful-rounds-"))
        server = stack.enter_context(postgres.postgres()) if options.store == "postgres" else None
        pairs, first = {}, {}
        for size in options.sizes:
            url = postgres.new_database(server) if server else f"{options.store}://{folder}/{size}"
            fill(url, size)
            pairs[size] = [stack.enter_context(heedful.Workspace(url, config=HURRIED)) for _ in range(2)]
            first[size] = seconds_of_round(pairs[size][0])
        times = {size: [] for size in pairs}
        for _ in range(ROUNDS):
            for size, (worker, writer) in pairs.items():
                for number in chance.sample(range(size), CHANGED):
                    writer.open(f"m{number}").remember("likes coffee too")
                times[size].append(seconds_of_round(worker))
    least = statistics.median(times[min(times)])
    print("| memories | the first round, s | a later round, ms | over the least size |\n|---|---|---|---|")
    for size, found in times.items():
        median = statistics.median(found)
        print(f"| {size:,} | {first[size]:.1f} | {median * 1000:.1f} | {median / least:.2f} |")


if __name__ == "__main__":
    main()
