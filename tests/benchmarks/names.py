"""What distinct names cost at opening: `python -m tests.benchmarks.names [COUNT]`.

Two memories hold the same number of facts. In one they share 100 entities, tags, keys and threads; in the
other every fact has its own. Each figure is the least CPU time of five new processes.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import heedful


def fill(path, count, distinct):
    with heedful.open(path) as memory:
        memory.remember_many(
            {
                "text": f"note {number % 1000} about the garden",
                "entity": f"Name{number % distinct} Smith",
                "tags": [f"tag{number % distinct}"],
                "key": f"key{number % distinct}",
                "thread": f"thread{number % distinct}",
            }
            for number in range(count)
        )
        memory.checkpoint()


def measure(path):
    with heedful.open("memory://") as warm:  # It loads the code and tables that any first recall needs.
        warm.remember("a note", entity="Ann")
        warm.recall("what of Ann?")
    steps = {
        "open": lambda _: heedful.open(path),
        "first recall": lambda memory: memory.recall("what of Name7 Smith's garden?", tags=["tag7"]),
        "first write": lambda memory: memory.remember("a note", entity="Someone New", tags=["new"]),
        "held_about": lambda memory: memory.held_about("Name7 Smith"),
    }
    memory, spent = None, {}
    for name, step in steps.items():
        start = time.process_time()
        result = step(memory)
        spent[name], memory = time.process_time() - start, memory or result
    print(json.dumps(spent))


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        for distinct in 100, count:
            fill(path := Path(folder, f"{distinct}.db"), count, distinct)
            command = [sys.executable, "-c", f"from {__spec__.name} import measure; measure({str(path)!r})"]
            runs = [json.loads(subprocess.check_output(command)) for _ in range(5)]
            least = (f"{step} {1000 * min(run[step] for run in runs):.1f} ms" for step in runs[0])
            print(f"{count:,} facts, {distinct:,} names:", ", ".join(least))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
