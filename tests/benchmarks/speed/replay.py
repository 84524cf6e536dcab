"""One contestant of `tests.benchmarks.turns`, in a process of its own so that its threads are its own.

Each line of input names a job and a life. The answer is a line of the seconds that one call took on average.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import heedful
from tests.benchmarks.speed import lives, peers

RESENT = 4000
_spent = Counter()


@contextmanager
def timed(name, calls=1):
    began, cpu = time.perf_counter(), time.process_time()
    yield
    _spent[name] += (time.perf_counter() - began) / calls
    _spent[f"{name}, CPU"] += (time.process_time() - cpu) / calls


def turns(folder, life, copy_of=None, *, keep=True):
    if copy_of:
        shutil.copytree(copy_of, folder, dirs_exist_ok=True)
    now, costs = life[0].at, []
    with heedful.open(folder / "memory.db", reviewer="rules", clock=lambda: now, config={}) as memory:
        memory.context("Hello", user=life[0].user)
        _spent.clear()
        with timed("turn", len(life)):
            for exchange in life:
                now, began = exchange.at, time.perf_counter()
                with timed("context", len(life)):
                    memory.context(exchange.asked, user=exchange.user)
                memory.notice_turns(exchange.turns, user=exchange.user, thread=exchange.thread, keep=keep)
                costs.append(time.perf_counter() - began)
    _spent["median turn"] = median(costs)
    _spent["turn less the encoder, CPU"] = _spent["turn, CPU"] - _spent["encoder, CPU"] / len(life)


def unkept(folder, life):
    turns(folder, life, keep=False)
    for row in set(_spent) - {"encoder", "encoder, CPU"}:
        _spent[f"not kept: {row}"] = _spent.pop(row)


def peer(folder, life, name):
    """The exchange is stored as one text, which takes the fewest embeddings."""
    store = peers.PEERS[name](folder, _minilm())
    store.write(len(life), {"entity": life[0].user, "text": "Hello"})
    with timed("turn", len(life)):
        for number, exchange in enumerate(life):
            store.search(exchange.asked, 10)
            store.write(number, {"entity": exchange.user, "text": f"{exchange.asked}\n{exchange.answer}"})
    store.close()


def resend(folder, life):
    """A long history comes again, with nothing new. To save time, the first reading finds nothing in it."""
    history, extractor = lives.turns(life, RESENT), SimpleNamespace(extract=lambda _: [])
    with heedful.open(folder / "memory.db", config={}, extractor=extractor) as memory:
        memory.notice_turns(history, user="kim", thread="chat")
        with timed("resend", 5):
            for _ in range(5):
                assert memory.notice_turns(history, user="kim", thread="chat") == []


def logs(folder, life):
    """Old chats are read a thread at a time, with their dates."""
    threads = {}
    for exchange in life:
        threads.setdefault(exchange.thread, []).extend(turn | {"at": exchange.at} for turn in exchange.turns)
    with heedful.open(folder / "memory.db", reviewer="rules", config={}) as memory, timed("log", len(life)):
        for thread, said in threads.items():
            memory.notice_turns(said, user=life[0].user, thread=thread, keep=True)


@cache
def _minilm():
    from tests.benchmarks.speed.by_meaning import minilm

    return minilm()


def _time_the_encoder():
    from heedful_adapters.encoders.minilm.encoder import MiniLM

    for method in "vectors", "tag":
        setattr(MiniLM, method, timed("encoder")(getattr(MiniLM, method)))


def main(chats):
    if has_encoder := hasattr(heedful.ports, "Encoder"):  # An older checkout has none.
        _time_the_encoder()
    everyone = lives.read(chats)
    for line in sys.stdin:
        job, number, *more = json.loads(line)
        _spent.clear()
        if has_encoder:  # Another job may have played the same life.
            import_module("heedful.text.caches").clear_all()
        with tempfile.TemporaryDirectory(prefix="heedful-turns-") as folder:
            globals()[job](Path(folder), everyone[-1][:20] if number is None else everyone[number], *more)
        print(json.dumps(_spent), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
