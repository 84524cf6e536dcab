"""Running the rivals as threads or as processes, and what must hold afterwards."""

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from queue import SimpleQueue
from typing import NoReturn

import heedful
from heedful_conformance import racer
from heedful_conformance.racer import MOST_WRITES, RIVALS, ROUNDS
from heedful_conformance.store_scope import race


def among_threads(handles: Sequence[heedful.Memory]) -> list[list[int]]:
    stop, finished = threading.Event(), []

    def done() -> None:
        finished.append(True)
        if len(finished) == RIVALS:
            stop.set()

    def compete(me: int) -> list[int]:
        try:
            return racer.compete(handles[me % len(handles)], me, done, stop)
        finally:
            stop.set()

    return race(*(partial(compete, me) for me in range(RIVALS)))


def among_processes(url: str, name: str) -> list[list[int]]:
    with ExitStack() as stack:
        rivals = [_start(stack) for _ in range(RIVALS)]
        for me, rival in enumerate(rivals):
            _tell(rival, json.dumps([url, name, me]))  # Not as an argument: it may hold a password.
        _await(rivals, "ready")
        for rival in rivals:
            _tell(rival, "go")
        _await(rivals, "done")
        for rival in rivals:
            assert rival.stdin
            rival.stdin.close()
        written = [_hear(rival) for rival in rivals]
        for rival, line in zip(rivals, written, strict=True):
            if rival.wait():
                _fail(line)
        return list(map(json.loads, written))


def check(memory: heedful.Memory, written: Sequence[list[int]]) -> None:
    assert max(map(len, written)) < MOST_WRITES, "a rival starved"
    for me, ids in enumerate(written):
        stored = [(fact.id, fact.text) for fact in memory.facts(entity=f"rival {me}")]
        assert stored == [(id, f"write {number}") for number, id in enumerate(ids)], "a write was lost"
    assert len(memory.facts(entity="once")) == ROUNDS, "a request was carried out twice"

    (holder,) = memory.facts(entity="baton")
    handovers = memory.history(holder.id)
    assert len(handovers) == RIVALS * ROUNDS
    assert all(old.valid_to == new.valid_from for old, new in pairwise(handovers))

    suggested = [suggestion.entity for suggestion in memory.inbox()]
    assert len(suggested) == len(set(suggested)), "a suggestion is there twice"
    assert len(suggested) == memory.policy().max_suggestions_per_hour
    assert len(memory.outcomes()) == 2 * RIVALS * ROUNDS
    memory.verify()


def _start(stack: ExitStack) -> "subprocess.Popen[str]":
    command = [sys.executable, "-P", racer.__file__]
    rival = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )
    stack.callback(rival.kill)
    return rival


def _tell(rival: "subprocess.Popen[str]", line: str) -> None:
    print(line, file=rival.stdin, flush=True)


def _hear(rival: "subprocess.Popen[str]") -> str:
    assert rival.stdout
    return rival.stdout.readline().strip()


def _await(rivals: Sequence["subprocess.Popen[str]"], word: str) -> None:
    """Listen to all at once, so that the first to fail ends the race."""
    lines: SimpleQueue[str] = SimpleQueue()
    for rival in rivals:
        threading.Thread(target=lambda it: lines.put(_hear(it)), args=[rival], daemon=True).start()
    for _ in rivals:
        if (line := lines.get()) != word:
            _fail(line)


def _fail(last_words: str) -> NoReturn:
    raise AssertionError(f"one of {RIVALS} racing processes failed with {last_words or 'a crash'}")
