"""The cost of a whole turn, `context` and then `notice_turns`, on SQLite with the turns kept.

The contestants take turns, a life each, and a figure is the median over the lives. A few turns
are played beforehand, untimed. `speed/lives.py` gives the form of the chats.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import numpy as np

import heedful
from heedful_adapters.encoders.minilm.encoder import MiniLM
from tests.benchmarks.speed import lives
from tests.benchmarks.speed.data import Data

PEERS = "chromadb", "LangGraph", "mem0"


@contextmanager
def contestant(chats, checkout=None):
    """Yield a function that has a new process do a job of `speed/replay.py`."""
    paths = [str(checkout / part) for part in ("core", "adapters", "contrib")] if checkout else []
    with subprocess.Popen(
        [sys.executable, "-m", "tests.benchmarks.speed.replay", chats],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def do(*job):
            print(json.dumps(job), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield do


class StandIn:
    """Encoding a large memory takes minutes. So its rows get blurred copies of a few of their encodings."""

    def __init__(self, texts):
        self._real, self._chance = MiniLM().vectors(texts), np.random.default_rng(0)

    @heedful.hookimpl
    def heedful_encoders(self):
        return {"minilm": lambda: self}

    def vectors(self, texts):
        rows = self._chance.choice(self._real, len(texts))
        rows += self._chance.standard_normal(rows.shape, np.float32) / 40
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def cache_clear(self):
        pass


def fill(folder, count, *, encoded, filed):
    data, long_ago = Data(count, 1), datetime(2020, 1, 1, tzinfo=UTC)
    facts = data.in_english(data.facts if filed else [{"text": fact["text"]} for fact in data.facts])
    plugins = [StandIn([fact["text"] for fact in facts[:200]])] if encoded else []
    with heedful.open(
        Path(folder, "memory.db"), config={}, clock=lambda: long_ago, plugins=plugins
    ) as memory:
        memory.remember_many(facts)
        memory.maintain("encode" if encoded else "auto")


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("chats", type=Path, help="a folder with a file of chats for each person")
    add("--against", type=Path, help="a checkout of another version, to run beside this one")
    add("--peers", action="store_true", help="also run the peers, which `nox -s bench` installs")
    add("--facts", type=int, default=0, help="also run in a memory that holds so many facts")
    add("--unencoded", action="store_true", help="leave those facts as `remember_many` does")
    add("--unfiled", action="store_true", help="give those facts no entity, so that they are everybody's")
    add("--lives", type=int, help="play only so many")
    add(
        "--jobs",
        nargs="+",
        choices=["turns", "unkept", "resend", "logs"],
        default=["turns", "resend", "logs"],
    )
    return parser.parse_args()


def main():
    options, found = parse(), defaultdict(list)
    with ExitStack() as stack:

        def new(checkout=None):
            return stack.enter_context(contestant(options.chats, checkout))

        ours = {"heedful": new()} | ({"the other checkout": new(options.against)} if options.against else {})
        runs = [(name, do, job) for job in options.jobs for name, do in ours.items()]
        runs += [(name, new(), "peer", name) for name in PEERS if options.peers]
        if options.facts:
            large = stack.enter_context(tempfile.TemporaryDirectory())
            fill(large, options.facts, encoded=not options.unencoded, filed=not options.unfiled)
            runs.append((f"heedful, {options.facts:,} facts", new(), "turns", large))
        for _, do, job, *more in runs:
            do(job, None, *more)
        for life in range(options.lives or len(lives.read(options.chats))):
            for name, do, job, *more in runs:
                for row, seconds in do(job, life, *more).items():
                    if not row.startswith("encoder"):
                        found[row, name].append(seconds)
    print(f"Load average {os.getloadavg()[0]:.1f}\n\n| | | ms | heedful's over this |\n|---|---|---|---|")
    for (row, name), seconds in sorted(found.items()):
        ratio = median(a / b for a, b in zip(found[row, "heedful"], seconds, strict=True))
        print(f"| {row} | {name} | {median(seconds) * 1000:.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
